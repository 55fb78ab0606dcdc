/* The copied cells and then the outputs, under a header that names each slot. Every cell is written
 * with a comma after it, and a row's last comma becomes its line end. */
#include <csv.h>

#include "base/digits.h"
#include "base/settings.h"
#include "sink/numbers.h"
#include "sink/slots.h"
#include "sink/stream.h"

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

/* What follows a sign in a number, with the marks of any country. */
static bool is_unsigned_number(fc_text text) {
    size_t plain = 0;
    while (plain < text.size &&
           (fc_is_digit(text.data[plain]) || text.data[plain] == '.' || text.data[plain] == ','))
        plain++;
    return plain == text.size ||
           (plain > 0 &&
            fc_read_float64(text.data, text.size, &(double){0}) != FC_DIGITS_MALFORMED);
}

bool fc_is_formula(fc_text cell) {
    while (cell.size > 0 && (fc_is_blank(cell.data[0]) || fc_is_line_end(cell.data[0])))
        cell = fc_text_after(cell, 1);
    if (cell.size == 0)
        return false;
    bool is_signed = cell.data[0] == '+' || cell.data[0] == '-';
    return is_signed ? !is_unsigned_number(fc_text_after(cell, 1))
                     : cell.data[0] == '=' || cell.data[0] == '@';
}

/* Only these begin with the user's own text: a slot's name begins with its output's. */
static void add_copied_cell(const fc_request *request, fc_buffer *out, fc_text cell) {
    if (!request->escapes_formulas || !fc_is_formula(cell)) {
        add_cell(out, cell);
        return;
    }
    fc_buffer escaped = {0};
    fc_buffer_add(&escaped, "'");
    fc_buffer_append(&escaped, cell.data, cell.size);
    add_cell(out, fc_buffer_text(&escaped));
    out->failed |= escaped.failed;
    fc_buffer_free(&escaped);
}

static uint64_t count_formulas(const fc_request *request, const fc_rows *rows) {
    uint64_t count = 0;
    for (size_t i = 0; !request->escapes_formulas && i < request->passthrough_count; i++)
        for (size_t row = 0; row < rows->batch.rows; row++)
            count += fc_is_formula(rows->batch.cells[request->passthrough[i].cell][row]);
    return count;
}

static void end_line(fc_buffer *out) {
    if (!out->failed)
        out->data[out->size - 1] = '\n';
}

static fc_status add_names(fc_stream_sink *stream, const fc_row_part *part, fc_buffer *name,
                           fc_buffer *text, fc_error *error) {
    for (size_t slot = 0; slot < part->stride; slot++) {
        name->size = 0;
        if (part->role == FC_PART_VALUES)
            fc_slot_name(part->output, (int64_t)slot, name);
        else
            fc_buffer_format(name, "%s%s", part->output->name, part->suffix);
        FC_TRY(fc_buffer_status(name, error));
        FC_TRY(fc_stream_spill(stream, text, error));
        add_cell(text, fc_buffer_text(name));
    }
    return FC_OK;
}

static fc_status write_header(fc_stream_sink *stream, fc_buffer *text, fc_error *error) {
    const fc_request *request = stream->request;
    for (size_t i = 0; i < request->passthrough_count; i++)
        add_copied_cell(request, text, request->passthrough[i].name);
    fc_buffer name = {0};
    fc_status status = FC_OK;
    for (size_t i = 0; i < request->part_count && status == FC_OK; i++)
        status = add_names(stream, &request->parts[i], &name, text, error);
    fc_buffer_free(&name);
    if (status == FC_OK)
        end_line(text);
    return status;
}

static void add_part(const fc_row_part *part, const fc_rows *rows, size_t row, fc_buffer *out) {
    const size_t size = part->stride;
    char *at = fc_buffer_reserve(out, size * fc_longest_text(part->dtype) + FC_DIGITS_BYTES);
    if (at != NULL)
        fc_buffer_end_at(out, fc_put_elements(at, part->dtype, fc_row_part_items(part, rows),
                                              row * size, (row + 1) * size, false));
}

static void write_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    const fc_request *request = stream->request;
    for (size_t row = 0; row < rows->batch.rows; row++) {
        for (size_t i = 0; i < request->passthrough_count; i++)
            add_copied_cell(request, out, rows->batch.cells[request->passthrough[i].cell][row]);
        for (size_t i = 0; i < request->part_count; i++)
            add_part(&request->parts[i], rows, row, out);
        end_line(out);
    }
}

const fc_format FC_CSV = {
    .name = "csv",
    .endings = FC_LIST(".csv"),
    .is_text = true,
    .holds_passthrough = true,
    .check = fc_check_fixed_width,
    .count_hazards = count_formulas,
    .hazard = "copied cell(s) begin with =, +, - or @, so a spreadsheet would run them as "
              "formulas; if one will open the file, add ",
    .hazard_setting = &FC_SETTINGS.escape_formulas,
    FC_STREAM_OF(.write_header = write_header, .write_rows = write_rows),
};
