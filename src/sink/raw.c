/* Packed records: each output's row, and after a sequence its length. */
#include "sink/stream.h"
#include "tensor/cast.h"

static size_t length_bytes(const fc_block *block) {
    return block->lengths != NULL ? sizeof *block->lengths : 0;
}

static void write_raw_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    const fc_program *program = stream->request->program;
    const size_t count = rows->batch.rows;
    size_t record_bytes = 0;
    for (size_t i = 0; i < program->output_count; i++)
        record_bytes += fc_output_row_bytes(program->outputs[i]) + length_bytes(&rows->blocks[i]);
    char *at = fc_buffer_extend(out, count * record_bytes);
    for (size_t i = 0; at != NULL && i < program->output_count; i++) {
        const fc_block *block = &rows->blocks[i];
        size_t row_bytes = fc_output_row_bytes(program->outputs[i]);
        fc_spread(block->values, count, row_bytes, at, record_bytes);
        if (block->lengths != NULL)
            fc_spread(block->lengths, count, length_bytes(block), at + row_bytes, record_bytes);
        at += row_bytes + length_bytes(block);
    }
}

const fc_format FC_RAW = {
    .name = "raw",
    .endings = FC_LIST(".bin"),
    .check = fc_check_fixed_width,
    FC_STREAM_OF(.write_rows = write_raw_rows),
};
