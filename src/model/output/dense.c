/* Columns side by side: TensorFlow's input_layer. */
#include "model/output/entries.h"

static void bind_dense(fc_output *output, fc_scope *scope) {
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_node *column = output->columns[i].column;
        fc_output_expect_width(scope, column);
        if (column->type->role == FC_ROLE_CATEGORICAL && !column->type->is_dense)
            fc_output_refuse(scope, column,
                             "yields ids, not numbers; wrap it in an indicator or embedding "
                             "column, or use an ids or sparse output");
    }
    fc_output_read_dtype(output, scope);
    if (fc_output_place(output, scope))
        fc_output_fit_shape(output, scope);
    fc_output_add_part(output, FC_PART_VALUES, "", output->dtype);
}

static bool evaluate_dense(const fc_output *output, fc_batch *batch, fc_block *block) {
    bool has_one_hot = false;
    for (size_t i = 0; i < output->column_count; i++)
        has_one_hot |= fc_column_is_one_hot(output->columns[i].column);
    size_t count = batch->rows * (size_t)output->width;
    char *rows = (has_one_hot ? fc_batch_zeroed : fc_batch_alloc)(batch, count,
                                                                  fc_dtype_size(output->dtype));
    if (rows == NULL)
        return false;
    for (const fc_placement *at = output->columns; at < output->columns + output->column_count;
         at++)
        if (!fc_write_dense(output, at, fc_value_of(at->column, batch), batch, rows))
            return false;
    *block = (fc_block){.values = rows, .count = count};
    return true;
}

const fc_output_type FC_DENSE = {
    "dense", "Columns side by side, as TensorFlow's input_layer gives them.",
    (const fc_member_row[]){FC_OUTPUT_MEMBERS, FC_SHAPE_MEMBER, FC_ORDER_MEMBER, {0}}, bind_dense,
    evaluate_dense};
