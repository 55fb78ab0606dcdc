#include "csv/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "csv/scan.h"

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
    if (a->syntax.delimiter != b->syntax.delimiter || a->cell_count != b->cell_count ||
        a->header.count != b->header.count)
        return false;
    for (size_t i = 0; i < a->header.count; i++)
        if (!fc_text_equal(a->header.names[i], b->header.names[i]))
            return false;
    return true;
}

static fc_status open_next_file(fc_reader *reader, fc_chunk *chunk, fc_error *error) {
    const char *path = reader->inputs.paths[reader->files_opened++ % reader->inputs.path_count];
    chunk->name = reader->name = fc_source_name(path);
    chunk->starts_file = true;
    reader->stream.stop = reader->stop;
    FC_TRY(fc_source_open(path, reader->dialect->encoding, &reader->stream.source, error));

    kept_binding *kept = calloc(1, sizeof *kept);
    if (kept == NULL)
        return fc_fail_memory(error);
    kept->earlier = reader->bindings;
    reader->bindings = kept;
    FC_TRY(fc_read_header(&reader->stream, reader->dialect, reader->wanted, &kept->arena,
                          &kept->binding, &chunk->preamble, error));
    if (kept->earlier != NULL && same_layout(&kept->binding, &kept->earlier->binding))
        drop_newest_binding(reader);
    return FC_OK;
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
        if (fc_stream_is_done(stream) && stream->failure.status == FC_OK) {
            *whole = text.size;
            return FC_OK;
        }
        *whole = text.size > 0 ? fc_scan_whole_records(reader->simd, syntax, text) : 0;
        if (*whole > 0)
            return FC_OK;
        if (text.size > FC_LONGEST_RECORD_TEXT)
            return fc_fail_long_record(text, error);
        FC_TRY(fc_stream_status(stream, error));
        wanted = FC_MIN(FC_MAX(2 * text.size, size), FC_LONGEST_RECORD_TEXT + 1);
    }
}

/* The chunk takes the stream's buffer, so the bytes are parsed where they were read. Only the
 * unfinished record at their end is copied, into the chunk's old buffer. */
static fc_status hand_over(fc_stream *stream, size_t whole, fc_chunk *chunk, fc_error *error) {
    fc_buffer rest = chunk->text;
    chunk->text = stream->text;
    stream->text = rest;
    fc_buffer_append(&stream->text, chunk->text.data + whole, chunk->text.size - whole);
    chunk->text.size = stream->text.failed ? 0 : whole;
    memset(chunk->text.data + whole, 0, FC_SLACK);
    return fc_buffer_status(&stream->text, error);
}

fc_status fc_reader_next(fc_reader *reader, size_t size, fc_chunk *chunk, fc_error *error) {
    fc_stream *stream = &reader->stream;
    *chunk = (fc_chunk){.text = chunk->text, .name = reader->name};
    chunk->text.size = 0;
    chunk->bytes_read = reader->bytes_of_closed_files;
    if (stream->source == NULL) {
        chunk->ends_input =
            reader->files_opened / reader->inputs.path_count >= reader->inputs.epochs;
        if (chunk->ends_input)
            return FC_OK;
        FC_TRY(open_next_file(reader, chunk, error));
    }
    chunk->binding = &reader->bindings->binding;
    size_t whole = 0;
    FC_TRY(read_whole_records(reader, chunk->starts_file, size, &whole, error));
    chunk->bytes_read += fc_source_position(stream->source);
    if (whole > 0)
        return hand_over(stream, whole, chunk, error);
    reader->bytes_of_closed_files = chunk->bytes_read;
    fc_source_close(stream->source);
    stream->source = NULL;
    return FC_OK;
}

void fc_reader_close(fc_reader *reader) {
    fc_stream_close(&reader->stream);
    while (reader->bindings != NULL)
        drop_newest_binding(reader);
}

fc_status fc_inputs_measure(const fc_inputs *inputs, uint64_t *bytes, const char **pipe,
                            fc_error *error) {
    *bytes = 0;
    *pipe = NULL;
    for (size_t i = 0; i < inputs->path_count; i++) {
        const char *path = inputs->paths[i];
        bool is_stdin = strcmp(path, "-") == 0;
        struct stat status;
        if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
            return fc_fail_errno(error, errno, "read", fc_source_name(path));
        if (S_ISDIR(status.st_mode))
            return fc_fail_errno(error, EISDIR, "read", fc_source_name(path));
        if (is_stdin || !S_ISREG(status.st_mode))
            *pipe = fc_source_name(path);
        *bytes += (uint64_t)status.st_size;
    }
    if (*pipe != NULL)
        *bytes = 0;
    return FC_OK;
}
