#include "sink/slots.h"

#include <inttypes.h>

#include "model/output/entries.h"

/* An indicator goes by the name of what it encodes, unless weights come between the two. */
static const char *one_hot_name(const fc_node *column) {
    return column->is_weighted ? column->name : fc_id_source(column)->name;
}

void fc_slot_name_in_column(const fc_output *output, const fc_node *column, int64_t slot,
                            fc_buffer *out) {
    if (!output->holds_ids && fc_column_is_one_hot(column)) {
        fc_buffer_format(out, "%s=", one_hot_name(column));
        fc_column_name_id(column, slot, out);
        return;
    }
    fc_buffer_add(out, column->name);
    bool has_one_slot = output->holds_ids || column->width == 1 ||
                        (fc_output_is_sequence(output) && column->type->role == FC_ROLE_NUMERIC);
    if (!has_one_slot)
        fc_buffer_format(out, "[%" PRId64 "]", slot);
}

static const fc_placement *placement_of(const fc_output *output, int64_t slot) {
    size_t low = 0;
    for (size_t high = output->column_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (output->columns[middle].offset <= slot)
            low = middle;
        else
            high = middle;
    }
    return &output->columns[low];
}

void fc_slot_name(const fc_output *output, int64_t slot, fc_buffer *out) {
    fc_buffer_add(out, output->name);
    if (fc_output_is_sequence(output)) {
        fc_buffer_format(out, "[%" PRId64 "]", slot / output->width);
        slot %= output->width;
    }
    const fc_placement *placement = placement_of(output, slot);
    fc_buffer_add(out, ".");
    fc_slot_name_in_column(output, placement->column, slot - placement->offset, out);
}
