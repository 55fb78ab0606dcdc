#include "source/csv/shard.h"

enum { SEARCH_BYTES = 4096 };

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
