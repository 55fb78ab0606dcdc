/* From the fields of a key to the table's rows. */
#include <stdio.h>

#include "model/join/join.h"

static fc_text key_of_parts(const fc_value *parts, size_t part_count, size_t item,
                            fc_arena *arena) {
    size_t size = 0;
    for (size_t i = 0; i < part_count; i++) {
        if (fc_value_is_missing(&parts[i], item))
            return (fc_text){fc_arena_alloc(arena, 1, 1), 0};
        size += fc_item_bytes(&parts[i], item).size + sizeof(uint32_t);
    }
    char *key = fc_arena_alloc(arena, size, 1);
    char *end = key;
    /* Sizes keep ("ab", "c") from ("a", "bc"). The last text needs none, and nor does an integer.
     */
    for (size_t i = 0; key != NULL && i < part_count; i++) {
        fc_text bytes = fc_item_bytes(&parts[i], item);
        if (parts[i].kind == FC_KIND_TEXT && i + 1 < part_count)
            end = mempcpy(end, &(uint32_t){(uint32_t)bytes.size}, sizeof(uint32_t));
        end = mempcpy(end, bytes.data, bytes.size);
    }
    return (fc_text){key, key != NULL ? (size_t)(end - key) : 0};
}

const fc_text *fc_join_keys(const fc_value *parts, size_t part_count, fc_arena *arena) {
    if (part_count == 1 && parts->kind == FC_KIND_TEXT)
        return parts->texts;
    fc_text *keys = fc_arena_alloc(arena, parts->count, sizeof *keys);
    for (size_t i = 0; keys != NULL && i < parts->count; i++) {
        if (part_count == 1)
            keys[i] = (fc_text){(const char *)&parts->integers[i],
                                fc_value_is_missing(parts, i) ? 0 : sizeof(int64_t)};
        else if ((keys[i] = key_of_parts(parts, part_count, i, arena)).data == NULL)
            return NULL;
    }
    return keys;
}

const char *fc_show_key(const fc_value *parts, size_t part_count, size_t item,
                        char out[FC_SHOWN_KEY_BYTES]) {
    *out = '\0';
    for (size_t i = 0, size = 0; i < part_count; i++, size = strlen(out))
        (void)snprintf(out + size, FC_SHOWN_KEY_BYTES - size, "%s%s", i > 0 ? ", " : "",
                       fc_value_is_missing(&parts[i], item) ? "(missing)"
                                                            : FC_ITEM(&parts[i], item));
    return out;
}

int64_t fc_match_of_item(const fc_node *node, const fc_value *value, const fc_batch *batch,
                         size_t row, size_t item) {
    const fc_value *matches = node->list_join != NULL ? fc_value_of(node->list_join, batch) : NULL;
    if (matches == NULL || fc_value_length(matches, row) != fc_value_length(value, row))
        return 0;
    return matches->integers[fc_value_start(matches, row) + item - fc_value_start(value, row)];
}

/* Gives a part the key's layout: a single value serves each item, and a list must already fit. */
static bool conform(const fc_node *join, const fc_node *field, const fc_value *layout,
                    fc_batch *batch, fc_value *part) {
    const bool is_single = fc_shape_is_scalar(&field->shape);
    for (size_t row = 0; !is_single && row < batch->rows; row++)
        if (fc_value_length(part, row) != fc_value_length(layout, row))
            fc_batch_reject(batch, row, "wrong-length",
                            "join %s: its key combines lists of %zu and %zu items; make them "
                            "equally long",
                            FC_NAME(join->name), fc_value_length(layout, row),
                            fc_value_length(part, row));
    return fc_batch_spread(batch, layout, is_single, part);
}

/* The input whose items the keys follow. */
static const fc_node *leader_of(const fc_node *join) {
    size_t i = 0;
    while (!fc_shape_equal(&join->inputs[i]->shape, &join->shape))
        i++;
    return join->inputs[i];
}

static const fc_value *gather_parts(const fc_node *join, fc_batch *batch) {
    const fc_node *leader = leader_of(join);
    fc_value *parts = fc_batch_alloc(batch, join->input_count, sizeof *parts);
    for (size_t i = 0; parts != NULL && i < join->input_count; i++) {
        parts[i] = *fc_value_of(join->inputs[i], batch);
        if (join->inputs[i] != leader && fc_join_is_of_list(fc_join_of(join)) &&
            !conform(join, join->inputs[i], fc_value_of(leader, batch), batch, &parts[i]))
            return NULL;
    }
    return parts;
}

/* Such an item has no step in a sequence of the keys themselves, so it must have none in another.
 * A key that is missing only for want of an earlier join's cell has one. */
static bool is_dropped(const fc_node *leader, const fc_batch *batch, size_t row, size_t item) {
    const fc_value *keys = fc_value_of(leader, batch);
    if (leader->list_join != NULL)
        return fc_match_of_item(leader, keys, batch, row, item) == FC_NO_ID;
    return fc_value_is_missing(keys, item) ||
           (keys->kind == FC_KIND_INT64 && keys->integers[item] == -1);
}

static void note_unmatched(const fc_node *node, const fc_value *parts, fc_batch *batch,
                           int64_t *rows, size_t item) {
    const fc_join *join = fc_join_of(node);
    size_t row = fc_value_row_of(parts, batch->rows, item);
    fc_tally_of(node, batch)->oov++;
    if (is_dropped(leader_of(node), batch, row, item))
        rows[item] = FC_NO_ID;
    if (join->unmatched == FC_UNMATCHED_ERROR)
        fc_batch_reject(batch, row, "unmatched",
                        "join %s: %s has no row with the key %s; add one, or do without "
                        "\"unmatched\": \"error\"",
                        FC_NAME(node->name), FC_PATH(join->path),
                        FC_KEY(parts, node->input_count, item));
}

static bool find_rows(const fc_node *node, const fc_value *parts, fc_arena *arena, int64_t *rows) {
    const fc_side_table *table = &fc_join_of(node)->table;
    if (table->is_direct) {
        fc_side_table_index(table, parts->integers, parts->count, rows);
        for (size_t i = 0; parts->missing != NULL && i < parts->count; i++)
            rows[i] = parts->missing[i] ? -1 : rows[i];
        return true;
    }
    const fc_text *keys = fc_join_keys(parts, node->input_count, arena);
    if (keys != NULL)
        fc_side_table_find(table, keys, parts->count, rows);
    return keys != NULL;
}

bool fc_join_evaluate(const fc_node *node, fc_batch *batch, fc_value *value) {
    const fc_value *parts = gather_parts(node, batch);
    int64_t *rows = parts != NULL ? fc_batch_alloc(batch, parts->count, sizeof *rows) : NULL;
    if (rows == NULL || !find_rows(node, parts, batch->arena, rows))
        return false;
    int64_t signs = 0;
    for (size_t i = 0, count = parts->count; i < count; i++)
        signs |= rows[i];
    for (size_t i = 0; signs < 0 && i < parts->count; i++)
        if (rows[i] < 0)
            note_unmatched(node, parts, batch, rows, i);
    fc_tally_of(node, batch)->values += parts->count;
    *value = fc_value_like(parts, FC_KIND_INT64, rows);
    return true;
}

void fc_join_explain_faults(const fc_node *join, fc_batch *batch) {
    const fc_value *parts = fc_join_is_of_list(fc_join_of(join)) ? NULL : gather_parts(join, batch);
    const char *evaluated = batch->node;
    for (size_t row = 0; parts != NULL && row < batch->rows; row++) {
        const fc_fault *fault = batch->faults[row];
        if (fault == NULL || fc_value_of(join, batch)->integers[row] >= 0 ||
            (strcmp(fault->code, "missing-value") != 0 && strcmp(fault->code, "no-id") != 0))
            continue;
        batch->faults[row] = NULL;
        batch->fault_count--;
        batch->node = fault->node;
        fc_batch_reject(batch, row, fault->code, "%.*s (join %s has no row with the key %s); %s",
                        (int)fault->cause_size, fault->reason, FC_NAME(join->name),
                        FC_KEY(parts, join->input_count, row),
                        fc_hint_after(fault->reason + fault->cause_size));
    }
    batch->node = evaluated;
}

const fc_text *fc_joined_cells(const fc_join *join, size_t cell, const fc_batch *batch) {
    const fc_value *rows = fc_value_of(&join->node, batch);
    fc_text *texts = fc_arena_alloc(batch->arena, rows->count, sizeof *texts);
    if (texts != NULL)
        fc_side_table_cells(&join->table, cell, rows->integers, rows->count, texts);
    return texts;
}
