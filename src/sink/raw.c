/* Packed records: each output's row, and after a sequence its length. */
#include "sink/stream.h"
#include "tensor/cast.h"

static size_t row_bytes(const fc_row_part *part) {
    return part->stride * fc_dtype_size(part->dtype);
}

static void write_raw_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    const fc_row_part *parts = stream->request->parts, *end = parts + stream->request->part_count;
    size_t record_bytes = 0;
    for (const fc_row_part *part = parts; part < end; part++)
        record_bytes += row_bytes(part);
    char *at = fc_buffer_extend(out, rows->batch.rows * record_bytes);
    for (const fc_row_part *part = parts; at != NULL && part < end; at += row_bytes(part++))
        fc_spread(fc_row_part_items(part, rows), rows->batch.rows, row_bytes(part), at,
                  record_bytes);
}

const fc_format FC_RAW = {
    .name = "raw",
    .endings = FC_LIST(".bin"),
    .check = fc_check_fixed_width,
    FC_STREAM_OF(.write_rows = write_raw_rows),
};
