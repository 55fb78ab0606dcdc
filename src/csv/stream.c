#include "csv/stream.h"

#include <time.h>

/* How long a pipe is given to fill a chunk, and how often a waiting reader looks at `stop`. */
enum { PATIENCE_MS = 20 };

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool fc_stream_is_done(const fc_stream *stream) {
    return stream->failure.status != FC_OK || fc_source_ended(stream->source) ||
           (stream->stop != NULL && atomic_load(stream->stop));
}

void fc_stream_fill(fc_stream *stream, size_t size) {
    fc_buffer *text = &stream->text;
    size_t size_before = text->size;
    int64_t deadline = now_ms() + PATIENCE_MS;
    while (text->size < size && !fc_stream_is_done(stream)) {
        int patience = stream->is_eager && text->size > size_before ? 0 : PATIENCE_MS;
        if (fc_source_read(stream->source, size - text->size, patience, text, &stream->failure) !=
            FC_OK)
            break;
        bool is_partly_filled = text->size > size_before && text->size < size;
        if (is_partly_filled && (fc_source_is_quiet(stream->source) || now_ms() >= deadline))
            break;
    }
    if (text->data != NULL)
        memset(text->data + text->size, 0, FC_SLACK);
}

fc_status fc_stream_status(const fc_stream *stream, fc_error *error) {
    if (stream->failure.status != FC_OK)
        *error = stream->failure;
    return stream->failure.status;
}

void fc_stream_close(fc_stream *stream) {
    fc_source_close(stream->source);
    stream->source = NULL;
    fc_buffer_free(&stream->text);
}

fc_status fc_fail_long_record(fc_text record, fc_error *error) {
    bool has_quote = memchr(record.data, '"', FC_MIN(record.size, FC_MAX_RECORD_BYTES)) != NULL;
    return fc_fail(error, FC_BAD_DATA, "the record is longer than the limit of 16 MiB; %s",
                   has_quote ? "look for a quote that is never closed"
                             : "check that the file is CSV and has line ends");
}

fc_status fc_fail_unclosed_quote(fc_error *error) {
    return fc_fail(error, FC_BAD_DATA,
                   "a quote is never closed; close it, or set \"quote\": false in \"input\" if "
                   "quotes are ordinary text in this file");
}
