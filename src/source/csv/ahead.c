#include "source/csv/ahead.h"

#include "source/csv/scan.h"

/* Left free before the stretch, for the start of its first record. */
static size_t headroom(const fc_ahead *ahead) {
    return ahead->size / 4;
}

void fc_ahead_read(fc_ahead *ahead, fc_buffer *room) {
    room->size = 0;
    if (fc_buffer_extend(room, headroom(ahead) + ahead->size) == NULL) {
        (void)fc_fail_memory(&ahead->failure);
        return;
    }
    char *bytes = room->data + headroom(ahead);
    if (fc_input_peek(ahead->source, ahead->offset, bytes, ahead->size, &ahead->failure) != FC_OK)
        return;
    memset(bytes + ahead->size, 0, FC_SLACK);
    const char *feed = memchr(bytes, '\n', ahead->size);
    if (feed == NULL)
        return;
    ahead->first_line = (size_t)(feed + 1 - bytes);
    fc_text rest = fc_text_after((fc_text){bytes, ahead->size}, ahead->first_line);
    ahead->whole = ahead->first_line + fc_scan_whole_records(ahead->simd, ahead->syntax, rest);
}

/* The text ends with the stretch. */
static size_t find_whole(const fc_ahead *ahead, fc_text text) {
    size_t before = text.size - ahead->size;
    fc_text start = {text.data, before + ahead->first_line};
    bool has_guessed_right = ahead->first_line > 0 &&
                             fc_scan_whole_records(ahead->simd, ahead->syntax, start) == start.size;
    return has_guessed_right ? before + ahead->whole
                             : fc_scan_whole_records(ahead->simd, ahead->syntax, text);
}

/* A record may take many stretches. It is scanned again only when it has doubled. */
static fc_status join_long_record(const fc_ahead *ahead, fc_stream *stream, fc_buffer *room,
                                  fc_text *records, fc_error *error) {
    const size_t before = stream->text.size;
    fc_buffer_append(&stream->text, room->data + headroom(ahead), ahead->size);
    FC_TRY(fc_buffer_status(&stream->text, error));
    const fc_text text = fc_buffer_text(&stream->text);
    const bool is_too_long = text.size > FC_LONGEST_RECORD_TEXT;
    const bool has_doubled = __builtin_clzll(text.size) < __builtin_clzll(before);
    size_t whole = has_doubled || is_too_long || before < ahead->size ? find_whole(ahead, text) : 0;
    if (whole == 0)
        return is_too_long ? fc_fail_long_record(text, error) : FC_OK;
    return fc_stream_hand_over(stream, whole, room, records, error);
}

fc_status fc_ahead_join(const fc_ahead *ahead, fc_stream *stream, fc_buffer *room, fc_text *records,
                        fc_error *error) {
    if (ahead->failure.status != FC_OK)
        return (*error = ahead->failure).status;
    char *bytes = room->data + headroom(ahead);
    FC_TRY(fc_input_accept(stream->source, (fc_text){bytes, ahead->size}, error));
    const fc_text before = fc_buffer_text(&stream->text);
    if (before.size > headroom(ahead))
        return join_long_record(ahead, stream, room, records, error);
    char *text = memcpy(bytes - before.size, before.data, before.size);
    size_t whole = find_whole(ahead, (fc_text){text, before.size + ahead->size});
    stream->text.size = 0;
    fc_buffer_append(&stream->text, text + whole, before.size + ahead->size - whole);
    FC_TRY(fc_buffer_status(&stream->text, error));
    memset(text + whole, 0, FC_SLACK);
    *records = (fc_text){text, whole};
    return FC_OK;
}
