#include "tool/common/layout.h"

#include <inttypes.h>

#include "base/digits.h"
#include "model/output/entries.h"

bool fc_awaits_fit(const fc_model *model) {
    for (size_t i = 0; i < model->column_count; i++)
        if (model->columns[i]->awaits_fit)
            return true;
    return false;
}

int64_t fc_known_ids(const fc_node *column) {
    if (column->type->role == FC_ROLE_NUMERIC)
        return 0;
    /* A cross is provisional when one of its keys is, but states its own size. */
    const fc_node *source = fc_id_source(column);
    bool is_unknown = source->awaits_fit || (source->is_provisional && source->joins_lender);
    return is_unknown ? FC_UNFITTED : column->num_ids;
}

int64_t fc_known_width(const fc_output *output, const fc_placement *placement) {
    bool is_unknown = !output->holds_ids && fc_column_is_one_hot(placement->column) &&
                      fc_known_ids(placement->column) == FC_UNFITTED;
    return is_unknown ? FC_UNFITTED : placement->width;
}

int64_t fc_known_end(const fc_output *output, const fc_placement *placement, int64_t offset) {
    int64_t width = fc_known_width(output, placement);
    return offset == FC_UNFITTED || width == FC_UNFITTED ? FC_UNFITTED : offset + width;
}

int64_t fc_known_output_width(const fc_output *output) {
    int64_t width = 0;
    for (size_t i = 0; i < output->column_count; i++)
        width = fc_known_end(output, &output->columns[i], width);
    return width;
}

int64_t fc_bytes_per_row(const fc_output *output) {
    if (output->is_fixed && fc_known_output_width(output) == FC_UNFITTED)
        return FC_UNFITTED;
    uint64_t bytes = fc_output_row_bytes(output);
    for (const fc_part *part = output->parts; part < output->parts + output->part_count; part++)
        if (part->role == FC_PART_LENGTHS || part->role == FC_PART_OFFSETS)
            bytes += fc_dtype_size(part->dtype);
    return (int64_t)bytes;
}

int64_t fc_bytes_per_entry(const fc_output *output) {
    size_t bytes = 0;
    for (size_t i = 0; !output->is_fixed && i < output->part_count; i++) {
        const fc_part *part = &output->parts[i];
        if (part->role != FC_PART_OFFSETS && part->role != FC_PART_SHAPE)
            bytes += fc_dtype_size(part->dtype) * (part->role == FC_PART_COORDINATES ? 2 : 1);
    }
    return (int64_t)bytes;
}

int64_t fc_raw_record_bytes(const fc_model *model) {
    int64_t total = 0;
    for (size_t i = 0; i < model->output_count; i++) {
        int64_t bytes = model->outputs[i].is_fixed ? fc_bytes_per_row(&model->outputs[i]) : 0;
        if (bytes == FC_UNFITTED)
            return FC_UNFITTED;
        total += bytes;
    }
    return total;
}

static void write_row_dimensions(const fc_output *output, const char *unfitted, fc_buffer *out) {
    const fc_shape *shape = &output->shape;
    if (fc_known_output_width(output) != FC_UNFITTED) {
        for (int i = 0; i < shape->rank; i++)
            fc_buffer_format(out, ", %" PRId64, shape->dims[i]);
        return;
    }
    if (fc_output_is_sequence(output)) {
        fc_buffer_format(out, ", %" PRId64 ", %s", output->sequence.length, unfitted);
        return;
    }
    /* The model's shape is of a guessed width, so only the spec's own can be trusted. */
    const fc_json *stated = fc_json_member(output->declaration, "shape");
    if (stated == NULL)
        fc_buffer_format(out, ", %s", unfitted);
    for (const fc_json *size = stated != NULL ? stated->child : NULL; size != NULL;
         size = size->next)
        if (fc_json_number(size) > 0)
            fc_buffer_format(out, ", %.0f", fc_json_number(size));
        else
            fc_buffer_format(out, ", %s", unfitted);
}

void fc_write_tensor_shape(const fc_output *output, const fc_part *part, const fc_size_words *words,
                           fc_buffer *out) {
    fc_buffer_format(out, "[%s",
                     output->is_fixed                ? words->rows
                     : part->role == FC_PART_OFFSETS ? words->rows_and_one
                     : part->role == FC_PART_SHAPE   ? "2"
                                                     : words->entries);
    if (output->is_fixed && part->role == FC_PART_VALUES)
        write_row_dimensions(output, words->unfitted, out);
    fc_buffer_add(out, part->role == FC_PART_COORDINATES ? ", 2]" : "]");
}

void fc_write_tuple(const fc_shape *shape, fc_buffer *out) {
    fc_buffer_add(out, "(");
    for (int i = 0; i < shape->rank; i++)
        fc_buffer_format(out, "%s%" PRId64, i > 0 ? ", " : "", shape->dims[i]);
    fc_buffer_add(out, shape->rank == 1 ? ",)" : ")");
}

void fc_write_slots(int64_t offset, int64_t width, fc_buffer *out) {
    if (offset == FC_UNFITTED)
        fc_buffer_add(out, "?");
    else if (width == FC_UNFITTED)
        fc_buffer_format(out, "%" PRId64 ":?", offset);
    else if (width == 1)
        fc_buffer_format(out, "%" PRId64, offset);
    else
        fc_buffer_format(out, "%" PRId64 ":%" PRId64, offset, offset + width);
}

void fc_write_id_name(const fc_node *column, int64_t id, const char *prefix, fc_buffer *out) {
    fc_buffer name = {0};
    char number[FC_DIGITS_BYTES];
    fc_text plain = {number, (size_t)(fc_print_int64(number, id) - number)};
    fc_column_name_id(column, id, &name);
    if (fc_id_source(column)->type->names_ids || !fc_text_equal(fc_buffer_text(&name), plain))
        fc_buffer_format(out, "%s%s", prefix,
                         fc_text_show(fc_buffer_text(&name), false, (char[96]){0}, 96));
    out->failed |= name.failed;
    fc_buffer_free(&name);
}

void fc_write_inputs(const fc_node *column, fc_buffer *out) {
    enum { MOST_SHOWN = 4 };
    for (size_t i = 0; i < FC_MIN(column->input_count, MOST_SHOWN + 1); i++)
        fc_buffer_format(out, "%s%s", i > 0 ? ", " : "",
                         i < MOST_SHOWN ? FC_PATH(column->inputs[i]->name) : "...");
}
