/* The copied cells and then the outputs, under a header that names each slot. Every cell is written
 * with a comma after it, and a row's last comma becomes its line end. */
#include <csv.h>

#include "format/numbers.h"
#include "format/slots.h"
#include "format/stream.h"

/* A line that is empty, or blanks at a cell's edge, would be dropped by many readers. */
static bool needs_quotes(fc_text cell) {
    bool has_syntax = false;
    for (const char *at = cell.data; at < cell.data + cell.size; at++)
        has_syntax |= *at == ',' || *at == '"' || *at == '\n' || *at == '\r';
    return has_syntax || cell.size == 0 || fc_text_trim(cell).size < cell.size;
}

static void add_cell(fc_buffer *out, fc_text cell) {
    size_t most = 2 * cell.size + strlen("\"\",");
    char *at = fc_buffer_reserve(out, most);
    if (at == NULL)
        return;
    at = needs_quotes(cell) ? at + csv_write(at, most, cell.data, cell.size)
                            : mempcpy(at, cell.data, cell.size);
    *at++ = ',';
    fc_buffer_end_at(out, at);
}

static void end_line(fc_buffer *out) {
    if (!out->failed)
        out->data[out->size - 1] = '\n';
}

static fc_status add_slot_names(fc_stream_sink *stream, const fc_output *output, fc_buffer *name,
                                fc_buffer *text, fc_error *error) {
    for (size_t slot = 0; slot < fc_block_row_size(output); slot++) {
        name->size = 0;
        fc_slot_name(output, (int64_t)slot, name);
        FC_TRY(fc_buffer_status(name, error));
        FC_TRY(fc_stream_spill(stream, text, error));
        add_cell(text, fc_buffer_text(name));
    }
    if (output->type == &FC_SEQUENCE)
        fc_buffer_format(text, "%s.length,", output->name);
    return FC_OK;
}

/* Of the outputs, only the first `output_count` are written. */
static fc_status write_header(fc_stream_sink *stream, size_t output_count, fc_buffer *text,
                              fc_error *error) {
    const fc_request *request = stream->request;
    for (size_t i = 0; i < request->passthrough_count; i++)
        add_cell(text, request->passthrough[i].name);
    fc_buffer name = {0};
    fc_status status = FC_OK;
    for (size_t i = 0; i < output_count && status == FC_OK; i++)
        status = add_slot_names(stream, request->plan->selection.outputs[i], &name, text, error);
    fc_buffer_free(&name);
    if (status == FC_OK)
        end_line(text);
    return status;
}

static void add_output(const fc_output *output, const fc_block *block, size_t row, fc_buffer *out) {
    size_t size = fc_block_row_size(output);
    char *at = fc_buffer_reserve(out, size * fc_longest_text(output->dtype) + FC_DIGITS_BYTES);
    if (at == NULL)
        return;
    at = fc_put_elements(at, output->dtype, block->values, row * size, (row + 1) * size, false);
    if (block->lengths != NULL) {
        at = fc_put_integer(at, block->lengths[row]);
        *at++ = ',';
    }
    fc_buffer_end_at(out, at);
}

static void write_rows(const fc_request *request, size_t output_count, const fc_rows *rows,
                       fc_buffer *out) {
    for (size_t row = 0; row < rows->batch.rows; row++) {
        for (size_t i = 0; i < request->passthrough_count; i++)
            add_cell(out, rows->batch.cells[request->passthrough[i].cell][row]);
        for (size_t i = 0; i < output_count; i++)
            add_output(request->plan->selection.outputs[i], &rows->blocks[i], row, out);
        end_line(out);
    }
}

static fc_status write_csv_header(fc_stream_sink *stream, fc_buffer *text, fc_error *error) {
    return write_header(stream, stream->request->plan->selection.output_count, text, error);
}

static void write_csv_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    write_rows(stream->request, stream->request->plan->selection.output_count, rows, out);
}

const fc_format FC_CSV = {
    .name = "csv",
    .endings = FC_LIST(".csv"),
    .is_text = true,
    .holds_passthrough = true,
    .check = fc_check_fixed_width,
    FC_STREAM_OF(.write_header = write_csv_header, .write_rows = write_csv_rows),
};

static fc_status write_copied_header(fc_stream_sink *stream, fc_buffer *text, fc_error *error) {
    return write_header(stream, 0, text, error);
}

static void write_copied_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    write_rows(stream->request, 0, rows, out);
}

const fc_format FC_PASSTHROUGH = {
    .name = "passthrough",
    .is_text = true,
    FC_STREAM_OF(.write_header = write_copied_header, .write_rows = write_copied_rows),
};
