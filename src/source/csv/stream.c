#include "source/csv/stream.h"

#include "base/threads.h"

bool fc_stream_is_done(const fc_stream *stream) {
    return stream->failure.status != FC_OK || fc_input_ended(stream->source) ||
           (stream->stop != NULL && atomic_load(stream->stop));
}

void fc_stream_fill(fc_stream *stream, size_t size) {
    fc_buffer *text = &stream->text;
    size_t size_before = text->size;
    double deadline = fc_now() + FC_PATIENCE_MS * 1e-3;
    while (text->size < size && !fc_stream_is_done(stream)) {
        int patience = stream->is_eager && text->size > size_before ? 0 : FC_PATIENCE_MS;
        if (fc_input_read(stream->source, size - text->size, patience, text, &stream->failure) !=
            FC_OK)
            break;
        bool is_partly_filled = text->size > size_before && text->size < size;
        if (is_partly_filled && (fc_input_is_quiet(stream->source) || fc_now() >= deadline))
            break;
    }
    if (text->data != NULL)
        memset(text->data + text->size, 0, FC_SLACK);
}

void fc_read_past(fc_stream *stream, size_t limit) {
    /* In steps, so that a small file takes little memory. */
    while (stream->text.size <= limit && !fc_stream_is_done(stream))
        fc_stream_fill(stream, FC_MIN(2 * stream->text.size + 64 * FC_KIB, limit + 1));
}

/* The buffers are swapped, so the bytes are parsed where they were read. Only the unfinished record
 * at their end is copied. */
fc_status fc_stream_hand_over(fc_stream *stream, size_t size, fc_buffer *room, fc_text *taken,
                              fc_error *error) {
    fc_buffer rest = *room;
    *room = stream->text;
    stream->text = rest;
    stream->text.size = 0;
    fc_buffer_append(&stream->text, room->data + size, room->size - size);
    FC_TRY(fc_buffer_status(&stream->text, error));
    memset(room->data + size, 0, FC_SLACK);
    *taken = (fc_text){room->data, size};
    return FC_OK;
}

fc_status fc_stream_status(const fc_stream *stream, fc_error *error) {
    if (stream->failure.status != FC_OK)
        *error = stream->failure;
    return stream->failure.status;
}

void fc_stream_close(fc_stream *stream) {
    fc_input_close(stream->source);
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
