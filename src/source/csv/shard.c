#include "source/csv/shard.h"

#include <stdlib.h>

enum { SEARCH_BYTES = 4096 };

/* Where `position` in all the inputs lies in a file that takes `size` bytes from `start`. */
static uint64_t within(uint64_t position, uint64_t start, uint64_t size) {
    return position > start ? FC_MIN(position - start, size) : 0;
}

fc_portion *fc_shard_deal(const fc_inputs *inputs) {
    const uint64_t index = inputs->shard_index;
    const uint64_t count = inputs->shard_count;
    const size_t file_count = inputs->path_count;
    fc_portion *portions = calloc(file_count, sizeof *portions);
    if (portions == NULL)
        return NULL;
    uint64_t total = 0;
    for (size_t i = 0; i < file_count; i++)
        total += portions[i].file_size = inputs->sizes[i];
    uint64_t from = fc_shard_start(total, index, count);
    uint64_t to = fc_shard_start(total, index + 1, count);
    uint64_t start = 0;
    for (fc_portion *portion = portions; portion < portions + file_count; portion++) {
        uint64_t size = portion->file_size;
        /* By their middles, N files of about one size go to N different shards. */
        uint64_t middle = start + size / 2;
        portion->from = within(from, start, size);
        portion->to = within(to, start, size);
        portion->has_middle = middle >= from && (middle < to || index + 1 == count);
        start += size;
    }
    return portions;
}

/* Moves `*at`, which is not 0, forward to where a line begins, but no further than `limit`. */
static fc_status find_line_start(const fc_input *source, uint64_t limit, uint64_t *at,
                                 fc_error *error) {
    while (*at < limit) {
        /* With the byte before, so that each pair is seen: no line begins inside a CRLF. */
        char bytes[1 + SEARCH_BYTES];
        size_t count = (size_t)FC_MIN(limit - *at, SEARCH_BYTES);
        FC_TRY(fc_input_peek(source, *at - 1, bytes, 1 + count, error));
        for (size_t i = 0; i < count; i++, ++*at)
            if (bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n'))
                return FC_OK;
    }
    return FC_OK;
}

fc_status fc_shard_select(fc_stream *stream, const fc_portion *portion, uint64_t *start,
                          bool *is_cut, fc_error *error) {
    if (portion->from > *start) {
        *start = portion->from;
        FC_TRY(find_line_start(stream->source, portion->to, start, error));
    }
    uint64_t end = FC_MAX(portion->to, *start);
    /* A line that outlasts this search is refused as too long, wherever it is cut. */
    uint64_t limit = FC_MIN(end + FC_LONGEST_RECORD_TEXT + 1, portion->file_size);
    if (*start < end)
        FC_TRY(find_line_start(stream->source, limit, &end, error));
    *is_cut = end < portion->file_size;
    /* The search for the header may have read on, and failed, in another shard's bytes. */
    stream->text.size = 0;
    stream->failure.status = FC_OK;
    return fc_input_select(stream->source, *start, end, error);
}
