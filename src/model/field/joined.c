#include "model/field/joined.h"

#include <inttypes.h>

/* Parses `cells`, which hold an array for each of the field's. The batch's own are not read. */
static bool parse_cells(fc_field *field, const fc_text **cells, fc_batch *batch, fc_value *value) {
    size_t *numbers = fc_batch_alloc(batch, field->from_count, sizeof *numbers);
    uint32_t *slots = fc_batch_alloc(batch, field->from_count, sizeof *slots);
    if (numbers == NULL || slots == NULL)
        return false;
    for (size_t i = 0; i < field->from_count; i++)
        numbers[i] = slots[i] = (uint32_t)i;
    field->join = NULL;
    field->node.options = field;
    field->node.cells = numbers;
    batch->slots.of_cells = slots;
    batch->cells = cells;
    batch->typed = NULL;
    batch->lacks_odd_ends = false;
    return fc_field_evaluate(&field->node, batch, value);
}

/* The row is bad, but it is the table that needs mending. */
static void pass_faults_on(const fc_join *join, const fc_batch *of_keys, fc_batch *batch) {
    const fc_value *rows = fc_value_of(&join->node, batch);
    for (size_t i = 0; i < rows->count; i++) {
        const fc_fault *fault = of_keys->faults[i];
        if (fault == NULL)
            continue;
        uint64_t line = rows->integers[i] >= 0
                            ? fc_side_table_line(&join->table, (size_t)rows->integers[i])
                            : 0;
        fc_batch_reject_item(batch, rows, i, fault->code, "at %s:%" PRIu64 ", " FC_CAUSE,
                             FC_PATH(join->path), line,
                             FC_CAUSE_ARGS(fault->reason, fault->cause_size));
    }
}

bool fc_joined_value(const fc_field *field, fc_batch *batch, fc_value *value) {
    const fc_join *join = field->join;
    const fc_value *rows = fc_value_of(&join->node, batch);
    const fc_text **cells = fc_batch_alloc(batch, field->from_count, sizeof(fc_text *));
    for (size_t i = 0; cells != NULL && i < field->from_count; i++)
        if ((cells[i] = fc_joined_cells(join, field->table_cells[i], batch)) == NULL)
            return false;
    fc_field of_cell = *field;
    fc_batch of_keys = *batch;
    of_keys.rows = rows->count;
    of_keys.is_ascii = join->is_ascii;
    of_keys.fault_count = 0;
    of_keys.faults = fc_batch_zeroed(batch, rows->count, sizeof(fc_fault *));
    if (fc_join_is_of_list(join))
        of_cell.node.shape = (fc_shape){0};
    if (cells == NULL || of_keys.faults == NULL || !parse_cells(&of_cell, cells, &of_keys, value))
        return false;
    if (of_keys.fault_count > 0)
        pass_faults_on(join, &of_keys, batch);
    if (fc_join_is_of_list(join)) {
        value->offsets = rows->offsets;
        value->stride = rows->stride;
    }
    return true;
}

bool fc_read_table_key(const fc_join *join, size_t part, const fc_text *cells, fc_batch *batch,
                       fc_value *value) {
    fc_text *known = fc_batch_alloc(batch, batch->rows, sizeof *known);
    for (size_t row = 0; known != NULL && row < batch->rows; row++) {
        known[row] = cells[row];
        known[row].size *= fc_words_find(&join->na_values, cells[row]) < 0;
    }
    fc_field key = *fc_field_of(join->node.inputs[part]);
    key.node =
        (fc_node){key.node.name, .type = key.node.type, .uses = FC_USE_WORD, .kind = key.node.kind};
    key.dialect = &join->dialect;
    key.from_count = 1;
    key.default_count = 0;
    key.stated_separator = NULL;
    key.is_split = key.is_printed = false;
    fc_batch of_keys = *batch;
    of_keys.slots.of_nodes = &(uint32_t){0};
    return known != NULL && parse_cells(&key, &(const fc_text *){known}, &of_keys, value);
}
