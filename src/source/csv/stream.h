/* An open input and the text that has been read from it but not yet used. */
#pragma once

#include <stdatomic.h>

#include "base/limits.h"
#include "source/csv/grammar.h"
#include "source/csv/input.h"

typedef struct {
    fc_input *source;
    fc_buffer text;
    const atomic_bool *stop; /* if set by another thread, waiting ends as if the input had */
    bool is_eager;           /* see fc_inputs */
    /* A failure is held back until the good text before it has been used, so that what is
     * reported first does not depend on how much was read at a time. */
    fc_error failure;
} fc_stream;

/* The most text that one record can take: its limit, a byte-order mark and CRLF. */
#define FC_LONGEST_RECORD_TEXT (FC_MAX_RECORD_BYTES + 5)

/* Whether the text will get no longer: the input has ended or failed. */
bool fc_stream_is_done(const fc_stream *stream);
/* Reads until the text has `size` bytes or the stream is done, or until a slow pipe has given
 * something and a moment has passed. FC_SLACK zeros follow the text. */
void fc_stream_fill(fc_stream *stream, size_t size);
/* Reads on until the stream is done, or holds more than `limit` bytes. */
void fc_read_past(fc_stream *stream, size_t limit);
/* Gives the first `size` bytes of the text as `taken`, with FC_SLACK zeros after them, in `room`.
 */
fc_status fc_stream_hand_over(fc_stream *stream, size_t size, fc_buffer *room, fc_text *taken,
                              fc_error *error) FC_CHECKED;
/* The held failure, if any. */
fc_status fc_stream_status(const fc_stream *stream, fc_error *error) FC_CHECKED;
void fc_stream_close(fc_stream *stream);

/* The failures that end a run whatever is done with bad rows. Neither names the place. */
fc_status fc_fail_long_record(fc_text record, fc_error *error);
fc_status fc_fail_unclosed_quote(fc_error *error);
