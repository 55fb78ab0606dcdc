/* A stretch of a plain file that a worker reads by itself, ahead of its turn. Only joining it to
 * the unfinished record before it is left to be done in order. */
#pragma once

#include "base/cpu.h"
#include "source/csv/stream.h"

/* Set the first five members, and zero the rest. */
typedef struct {
    const fc_input *source;
    const fc_syntax *syntax;
    fc_simd simd;
    uint64_t offset; /* in the file */
    size_t size;

    size_t first_line; /* its size, up to a line feed; 0 if there is none */
    size_t whole;      /* where the whole records end, provided that one ends with that line */
    fc_error failure;
} fc_ahead;

/* On any thread. It replaces what `room` holds. */
void fc_ahead_read(fc_ahead *ahead, fc_buffer *room);

/* In order: the stream's text and the stretch become whole `records` in `room`, perhaps none, and
 * the stream keeps the rest. */
fc_status fc_ahead_join(const fc_ahead *ahead, fc_stream *stream, fc_buffer *room, fc_text *records,
                        fc_error *error) FC_CHECKED;
