/* What the formats that write row after row share: one file, a header, and compression. */
#pragma once

#include "sink/format.h"

typedef struct {
    const fc_request *request;
    fc_arena arena;
    const void *layout; /* the format's own, in the arena */

    fc_file file;
    fc_packer packer;
    fc_buffer packed;
    bool has_header;
    bool has_bytes;
} fc_stream_sink;

typedef struct fc_row_writer {
    /* Optional: works out what every row needs, and returns it; NULL if memory ran out. */
    const void *(*lay_out)(const fc_request *request, fc_arena *arena);
    /* Optional: appends the header to `text`. A long one calls fc_stream_spill on the way. */
    fc_status (*write_header)(fc_stream_sink *stream, fc_buffer *text, fc_error *error);
    /* On any worker, at any time. */
    void (*write_rows)(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out);
} fc_row_writer;

/* Writes the text and empties it, if it has grown long. */
fc_status fc_stream_spill(fc_stream_sink *stream, fc_buffer *text, fc_error *error) FC_CHECKED;

fc_status fc_stream_sink_open(fc_sink *sink, fc_error *error);
void fc_stream_sink_encode(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel);
fc_status fc_stream_sink_commit(fc_sink *sink, fc_parcel *parcel, fc_error *error);
fc_status fc_stream_sink_finish(fc_sink *sink, const fc_totals *totals, fc_error *error);
void fc_stream_sink_close(fc_sink *sink);

/* The members of a format's row that make it a stream. The arguments are its fc_row_writer's. */
#define FC_STREAM_OF(...)                                                                          \
    .state_size = sizeof(fc_stream_sink), .open = fc_stream_sink_open,                             \
    .encode = fc_stream_sink_encode, .commit = fc_stream_sink_commit,                              \
    .finish = fc_stream_sink_finish, .close = fc_stream_sink_close,                                \
    .stream = &(const fc_row_writer) {                                                             \
        __VA_ARGS__                                                                                \
    }
