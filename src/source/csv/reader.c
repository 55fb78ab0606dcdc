#include "source/csv/reader.h"

#include <stdlib.h>

#include "base/settings.h"
#include "source/csv/scan.h"

/* Chunks in flight point to their file's binding, so bindings are kept until the end. Files that
 * are laid out alike share one. */
typedef struct fc_kept_binding {
    struct fc_kept_binding *earlier;
    fc_arena arena;
    fc_binding binding;
} kept_binding;

static void drop_newest_binding(fc_reader *reader) {
    kept_binding *newest = reader->bindings;
    reader->bindings = newest->earlier;
    fc_arena_free(&newest->arena);
    free(newest);
}

static bool same_layout(const fc_binding *a, const fc_binding *b) {
    return a->syntax.delimiter == b->syntax.delimiter && a->cell_count == b->cell_count &&
           fc_names_equal(a->header, b->header);
}

static fc_status open_file(const fc_reader *reader, size_t file, fc_stream *stream,
                           fc_error *error) {
    stream->stop = reader->request.stop;
    stream->is_eager = reader->request.inputs->is_eager;
    FC_TRY(fc_input_take(&reader->request, file, &stream->source, error));
    return fc_input_convert(stream->source, reader->judge.dialect->encoding, error);
}

static fc_status order_cells(fc_reader *reader, fc_binding *binding, fc_arena *arena,
                             fc_error *error) {
    uint32_t *order = fc_arena_alloc(arena, binding->header.count, sizeof *order);
    binding->order = order;
    return order != NULL && fc_cell_order(&reader->orders, binding->header, order)
               ? FC_OK
               : fc_fail_memory(error);
}

/* A shard must know the orders of the files before its own. Their faults are other shards' to tell.
 */
static fc_status order_other_file(fc_reader *reader, size_t file, fc_error *error) {
    fc_stream stream = {0};
    fc_arena arena = {0};
    fc_binding binding;
    fc_status status = open_file(reader, file, &stream, error);
    if (status == FC_OK)
        status =
            fc_read_header(&stream, &reader->judge, &arena, &binding, &(fc_preamble){0}, error);
    if (status == FC_OK)
        status = order_cells(reader, &binding, &arena, error);
    fc_stream_close(&stream);
    fc_arena_free(&arena);
    return status == FC_BAD_DATA ? FC_OK : status;
}

static fc_status order_file(fc_reader *reader, size_t file, fc_error *error) {
    while (reader->files_ordered < file)
        FC_TRY(order_other_file(reader, reader->files_ordered++, error));
    reader->files_ordered = FC_MAX(reader->files_ordered, file + 1);
    return order_cells(reader, &reader->bindings->binding, &reader->bindings->arena, error);
}

static fc_status bind_file(fc_reader *reader, fc_chunk *chunk, fc_error *error) {
    kept_binding *kept = calloc(1, sizeof *kept);
    if (kept == NULL)
        return fc_fail_memory(error);
    kept->earlier = reader->bindings;
    reader->bindings = kept;
    FC_TRY(fc_read_header(&reader->stream, &reader->judge, &kept->arena, &kept->binding,
                          &chunk->preamble, error));
    if (kept->binding.cell_count > 0)
        FC_TRY(fc_check_fallbacks(reader->request.program, kept->binding.fell_back,
                                  &reader->first_fallbacks, error));
    bool was_sought = reader->judge.dialect->name_count == 0 && kept->binding.header.count > 0;
    bool lacks_names = kept->binding.known_count < reader->judge.wanted.known->lowered.count;
    reader->records_to_watch = was_sought && lacks_names ? FC_SEARCHED_RECORDS - 1 : 0;
    if (reader->tour.begun >
        reader->request.inputs->path_count) /* the first epoch has told of it */
        chunk->preamble.doubtful_line = 0;
    if (reader->request.hashes_whole_rows && was_sought)
        FC_TRY(order_file(reader, reader->tour.path, error));
    if (kept->earlier != NULL && same_layout(&kept->binding, &kept->earlier->binding))
        drop_newest_binding(reader);
    return FC_OK;
}

static void close_file(fc_reader *reader) {
    fc_input_close(reader->stream.source);
    reader->stream.source = NULL;
    reader->has_offset = reader->is_cut = false;
}

/* Leaves no file open if the shard has no part of this one. */
static fc_status open_portion(fc_reader *reader, fc_chunk *chunk, fc_error *error) {
    fc_stream *stream = &reader->stream;
    const fc_portion *portion = &reader->tour.portion;
    if (fc_portion_is_empty(portion))
        return FC_OK;
    FC_TRY(open_file(reader, reader->tour.path, stream, error));
    bool can_cut = false;
    FC_TRY(fc_input_can_cut(stream->source, &can_cut, error));
    /* A size of 0 may be one that the file system does not know. */
    bool goes_whole = !can_cut || portion->file_size == 0;
    if (goes_whole && !portion->has_middle) {
        close_file(reader);
        return FC_OK;
    }
    FC_TRY(bind_file(reader, chunk, error));
    if (goes_whole)
        return FC_OK;
    if (portion->from > 0) /* the file's first shard tells of the lines passed over */
        chunk->preamble = (fc_preamble){chunk->preamble.lines, chunk->preamble.bytes};
    reader->has_offset = true;
    reader->offset = chunk->preamble.bytes;
    return fc_shard_select(stream, portion, &reader->offset, &reader->is_cut, error);
}

static fc_status open_next_file(fc_reader *reader, fc_chunk *chunk, fc_error *error) {
    const fc_inputs *inputs = reader->request.inputs;
    chunk->name = reader->name = fc_input_name(inputs->paths[reader->tour.path]);
    chunk->starts_file = true;
    if (inputs->shard_count > 0)
        return open_portion(reader, chunk, error);
    FC_TRY(open_file(reader, reader->tour.path, &reader->stream, error));
    return bind_file(reader, chunk, error);
}

static fc_status fail_cut_in_quotes(const fc_syntax *syntax, fc_error *error) {
    return fc_fail(error, FC_BAD_DATA,
                   "the shard ends inside %s of this record, so the next shard is wrong too; close "
                   "the quote if it is a stray one, or else read the file without %s, or compress "
                   "it so that it goes whole to one shard",
                   syntax->escape != 0 ? "a quoted or escaped cell" : "a quoted cell",
                   FC_SETTINGS.shard);
}

/* Reads until the stream's text begins with at least one whole record, and gives their size: 0 at
 * the end of the file. */
static fc_status read_whole_records(fc_reader *reader, bool after_header, size_t size,
                                    size_t *whole, fc_error *error) {
    fc_stream *stream = &reader->stream;
    const fc_syntax *syntax = &reader->bindings->binding.syntax;
    /* What the search for the header left is used first, so a slow pipe's first row is not held. */
    for (size_t wanted = after_header ? 0 : size;;) {
        fc_stream_fill(stream, wanted);
        fc_text text = fc_buffer_text(&stream->text);
        bool ended = fc_stream_is_done(stream) && stream->failure.status == FC_OK;
        if (ended && (!reader->is_cut || text.size == 0)) {
            *whole = text.size;
            return FC_OK;
        }
        /* No cut parts a CRLF. The scanner cannot know that, and would wait for the next byte. */
        if (ended && text.data[text.size - 1] == '\r' &&
            !fc_ends_in_escape(syntax, (fc_text){text.data, text.size - 1})) {
            fc_buffer_add(&stream->text, "\n");
            FC_TRY(fc_buffer_status(&stream->text, error));
            continue;
        }
        *whole = text.size > 0 ? fc_scan_whole_records(reader->request.simd, syntax, text) : 0;
        if (*whole > 0)
            return FC_OK;
        if (text.size > FC_LONGEST_RECORD_TEXT)
            return fc_fail_long_record(text, error);
        if (ended)
            return fail_cut_in_quotes(syntax, error);
        FC_TRY(fc_stream_status(stream, error));
        wanted = FC_MIN(FC_MAX(2 * text.size, size), FC_LONGEST_RECORD_TEXT + 1);
    }
}

/* Cuts `whole` before a rival of the header, so that the next chunk fails at its line. */
static fc_status watch_for_rival(fc_reader *reader, size_t *whole, fc_error *error) {
    const fc_binding *binding = &reader->bindings->binding;
    fc_text text = {reader->stream.text.data, *whole};
    for (size_t at = 0; at < text.size && reader->records_to_watch > 0;
         reader->records_to_watch--) {
        size_t start = at;
        char delimiter = 0;
        (void)fc_parse_record(&binding->syntax, text, &at, NULL);
        FC_TRY(fc_judge_rival(&reader->judge, (fc_text){text.data + start, at - start},
                              binding->known_count, &delimiter, error));
        if (delimiter == 0)
            continue;
        *whole = start;
        return start > 0 ? FC_OK
                         : fc_fail(error, FC_BAD_DATA,
                                   "this looks like a second header, with more of the spec's names "
                                   "than the first; give "
                                   "each table a file of its own, or set \"skip_lines\" to pass "
                                   "over the lines above it");
    }
    return FC_OK;
}

bool fc_reader_set_aside(fc_reader *reader, size_t size, fc_ahead *ahead) {
    const fc_stream *stream = &reader->stream;
    uint64_t offset = 0;
    if (stream->source == NULL || fc_stream_is_done(stream) || reader->records_to_watch > 0 ||
        !fc_input_set_aside(stream->source, size, &offset))
        return false;
    *ahead = (fc_ahead){stream->source, &reader->bindings->binding.syntax, reader->request.simd,
                        offset, size};
    return true;
}

static fc_status read_chunk(fc_reader *reader, size_t size, fc_chunk *chunk, fc_error *error) {
    size_t whole = 0;
    FC_TRY(read_whole_records(reader, chunk->starts_file, size, &whole, error));
    FC_TRY(watch_for_rival(reader, &whole, error));
    return whole > 0
               ? fc_stream_hand_over(&reader->stream, whole, &chunk->room, &chunk->text, error)
               : FC_OK;
}

fc_status fc_reader_next(fc_reader *reader, size_t size, const fc_ahead *ahead, fc_chunk *chunk,
                         fc_claim *claim, fc_error *error) {
    fc_stream *stream = &reader->stream;
    *chunk = (fc_chunk){chunk->room, {"", 0}, .name = reader->name};
    *claim = (fc_claim){.bytes_read = reader->bytes_of_closed_files};
    if (stream->source == NULL) {
        fc_tour_next(&reader->tour, reader->request.inputs, claim);
        if (claim->ends_input)
            return FC_OK;
        FC_TRY(open_next_file(reader, chunk, error));
        if (stream->source == NULL)
            return FC_OK;
    }
    chunk->binding = &reader->bindings->binding;
    chunk->has_offset = reader->has_offset;
    chunk->offset = reader->offset;
    FC_TRY(ahead != NULL ? fc_ahead_join(ahead, stream, &chunk->room, &chunk->text, error)
                         : read_chunk(reader, size, chunk, error));
    claim->bytes = chunk->text.size;
    claim->bytes_read += fc_input_position(stream->source);
    if (reader->has_offset)
        reader->offset += fc_size_in_file(chunk->text, reader->judge.dialect->encoding != NULL);
    if (chunk->text.size > 0 || ahead != NULL)
        return FC_OK;
    reader->bytes_of_closed_files = claim->bytes_read;
    close_file(reader);
    return FC_OK;
}

void fc_reader_close(fc_reader *reader) {
    fc_stream_close(&reader->stream);
    fc_buffer_free(&reader->first_fallbacks);
    fc_judge_free(&reader->judge);
    fc_cell_orders_free(&reader->orders);
    while (reader->bindings != NULL)
        drop_newest_binding(reader);
}
