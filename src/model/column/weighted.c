/* A categorical column's ids, each with a weight. */
#include <math.h>

#include "model/column/column.h"

static void read_weighted(fc_node *column, fc_scope *scope) {
    fc_column_read_source(column, scope);
    const fc_json *key = fc_require(&scope->object, "weight_key");
    fc_node_add_input(column, scope, fc_named_field(scope, key, FC_USE_NUMBER));
}

static void bind_weighted(fc_node *column, fc_scope *scope) {
    const fc_node *source = column->inputs[0];
    const fc_node *weights = column->inputs[1];
    if (!fc_column_bind_source(column, scope) || !fc_expect_numbers(weights, scope, "weight_key"))
        return;
    if (source->is_weighted)
        fc_object_fault(&scope->object, fc_member(&scope->object, "column"), "wrong-source",
                        "%s is weighted already", FC_NAME(source->name));
    column->is_weighted = true;
    column->weights = weights;
    column->tensorflow_name =
        fc_arena_format(scope->arena, "%s_weighted_by_%s", source->tensorflow_name, weights->name);
}

/* A single missing value is no item at all, as an empty list has none. */
static size_t count_in_cell(const fc_value *value, size_t row, bool are_ids) {
    size_t start = fc_value_start(value, row);
    size_t length = fc_value_length(value, row);
    bool is_absent =
        value->offsets == NULL && length == 1 &&
        (are_ids ? value->integers[start] == FC_NO_ID : fc_value_is_missing(value, start));
    return is_absent ? 0 : length;
}

static void weigh_row(const fc_node *column, fc_batch *batch, size_t row, float *weights) {
    const fc_value *ids = fc_value_of(column->inputs[0], batch);
    const fc_value *given = fc_value_of(column->inputs[1], batch);
    const char *field = column->inputs[1]->name;
    size_t length = fc_value_length(ids, row);
    if (length != fc_value_length(given, row)) {
        size_t id_count = count_in_cell(ids, row, true);
        size_t weight_count = count_in_cell(given, row, false);
        if (id_count != weight_count)
            fc_batch_reject(batch, row, "wrong-length",
                            "column %s: the row has %zu value(s) but %zu weight(s) in field %s; "
                            "give each value one, and both fields a \"separator\" or \"list\"",
                            FC_NAME(column->name), id_count, weight_count, FC_NAME(field));
        return;
    }
    for (size_t i = 0; i < length; i++) {
        size_t from = fc_value_start(given, row) + i;
        size_t to = fc_value_start(ids, row) + i;
        float weight = (float)fc_value_number(given, from);
        if (ids->integers[to] == FC_NO_ID)
            continue;
        if (fc_value_is_missing(given, from))
            fc_batch_reject(
                batch, row, "missing-value",
                "field %s: a weight of column %s is missing; give the field a \"default\"",
                FC_NAME(field), FC_NAME(column->name));
        else if (!isfinite(weight))
            fc_batch_reject(batch, row, "out-of-range",
                            "field %s: the weight %s does not fit float32", FC_NAME(field),
                            FC_ITEM(given, from));
        else
            weights[to] = weight;
    }
}

static bool evaluate_weighted(const fc_node *column, fc_batch *batch, fc_value *value) {
    *value = *fc_value_of(column->inputs[0], batch);
    float *weights = fc_batch_zeroed(batch, value->count, sizeof *weights);
    for (size_t row = 0; weights != NULL && row < batch->rows; row++)
        weigh_row(column, batch, row, weights);
    value->weights = weights;
    return weights != NULL;
}

const fc_node_type FC_WEIGHTED = {
    .name = "weighted",
    .help = "A categorical column with a weight for each value.",
    .members = (const fc_member_row[]){FC_SOURCE_MEMBER,
                                       {"weight_key", "The field that holds the weights.",
                                        .is_required = true},
                                       {0}},
    .role = FC_ROLE_CATEGORICAL,
    .read = read_weighted,
    .bind = bind_weighted,
    .evaluate = evaluate_weighted,
};
