/* One id a row from each column. */
#include "model/output/entries.h"
#include "tensor/cast.h"

static void bind_ids(fc_output *output, fc_scope *scope) {
    output->holds_ids = true;
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_node *column = output->columns[i].column;
        if (column->type->role != FC_ROLE_CATEGORICAL)
            fc_output_refuse(scope, column, "yields numbers, not ids; use a dense output");
        else if (!fc_shape_is_single(&column->shape))
            fc_output_refuse(scope, column,
                             "can have several ids a row; use a ragged, sequence or sparse output");
        else if (column->is_weighted)
            fc_output_refuse(scope, column,
                             "would lose its weights; use a ragged or sparse output");
    }
    fc_output_read_dtype(output, scope);
    fc_output_read_pad(output, scope);
    if (fc_output_place(output, scope))
        fc_output_fit_shape(output, scope);
    fc_output_add_part(output, FC_PART_VALUES, "", output->dtype);
}

__attribute__((cold)) static void reject_absent(const fc_output *output, const fc_node *column,
                                                fc_batch *batch, size_t row) {
    bool is_unknown = fc_value_of(column, batch)->integers[row] == FC_UNKNOWN_ID;
    fc_batch_reject(
        batch, row, "no-id",
        "column %s: %s%s, so it has no id; give output %s a \"pad_value\", or the column "
        "\"missing\" (for missing values) or \"num_oov_buckets\" (for unknown words)",
        FC_NAME(column->name),
        is_unknown ? FC_ITEM(fc_value_of(column->inputs[0], batch), row) : "",
        is_unknown ? " is not in the vocabulary" : "the value is missing", FC_NAME(output->name));
}

/* The column's ids, with the pad where there is none. NULL if the arena gives no memory. */
static const int64_t *padded_ids(const fc_output *output, const fc_node *column, fc_batch *batch) {
    const int64_t *ids = fc_value_of(column, batch)->integers;
    const size_t rows = batch->rows;
    int64_t signs = 0;
    for (size_t row = 0; row < rows; row++)
        signs |= ids[row];
    if (signs >= 0)
        return ids;
    int64_t *padded = fc_batch_alloc(batch, rows, sizeof *padded);
    for (size_t row = 0; padded != NULL && row < rows; row++)
        padded[row] = ids[row] >= 0 ? ids[row] : output->pad_id;
    for (size_t row = 0; !output->has_pad && row < rows; row++)
        if (ids[row] < 0)
            reject_absent(output, column, batch, row);
    return padded;
}

/* The usual case in one pass: stores the ids as int32, and returns whether the row of each has one.
 */
static bool store_as_int32(const int64_t *ids, size_t rows, int32_t *out, size_t width) {
    int64_t signs = 0;
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++) {
        signs |= ids[row];
        out[row * width] = (int32_t)ids[row];
    }
    return signs >= 0;
}

static bool evaluate_ids(const fc_output *output, fc_batch *batch, fc_block *block) {
    const size_t size = fc_dtype_size(output->dtype);
    const size_t width = output->column_count;
    char *rows = fc_batch_alloc(batch, batch->rows * width, size);
    void *elements = fc_batch_alloc(batch, batch->rows, size);
    if (rows == NULL || elements == NULL)
        return false;
    for (size_t i = 0; i < width; i++) {
        const fc_node *column = output->columns[i].column;
        if (output->dtype == FC_INT32 && store_as_int32(fc_value_of(column, batch)->integers,
                                                        batch->rows, (int32_t *)rows + i, width))
            continue;
        const int64_t *ids = padded_ids(output, column, batch);
        if (ids == NULL)
            return false;
        /* Binding has made sure that the ids and the pad fit. */
        (void)fc_cast(FC_KIND_INT64, ids, batch->rows, output->dtype, elements);
        fc_spread(elements, batch->rows, size, rows + i * size, width * size);
    }
    *block = (fc_block){.values = rows, .count = batch->rows * width};
    return true;
}

static const fc_member_row MEMBERS[] = {
    FC_OUTPUT_MEMBERS,
    FC_SHAPE_MEMBER,
    {"pad_value", "Stands for no id and for an unknown word's -1. Without it, those are bad rows.",
     .schema = FC_SCHEMA_OF("integer")},
    {0},
};

const fc_output_type FC_IDS = {"ids", "One id a row from each categorical column: [N, columns].",
                               MEMBERS, bind_ids, evaluate_ids};
