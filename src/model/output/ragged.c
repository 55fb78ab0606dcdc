/* One column's ids as they come, however many a row has. */
#include "model/output/entries.h"

static const fc_member_row MEMBERS[] = {
    {"columns", "The one column.", .schema = FC_SCHEMA_OF_STRINGS ", 'minItems': 1, 'maxItems': 1",
     .is_required = true},
    FC_DTYPE_MEMBER,
    {"layout", "offsets gives row offsets and values; coo a tf.SparseTensor's parts.",
     FC_CHOICE_IN(fc_output, layout, "offsets", "coo"), .is_unstated = true},
    {0},
};

static void bind_ragged(fc_output *output, fc_scope *scope) {
    const fc_node *column = output->columns[0].column;
    output->holds_ids = true;
    if (output->column_count > 1)
        fc_output_refuse(scope, output->columns[1].column,
                         "is one too many; give each column a ragged output of its own");
    else if (column->type->role != FC_ROLE_CATEGORICAL)
        fc_output_refuse(scope, column, "yields numbers, not ids; use a sequence output");
    fc_output_read_dtype(output, scope);
    fc_output_place(output, scope);
    if (output->layout == FC_COO) {
        fc_output_add_coo_parts(output);
    } else {
        fc_output_add_part(output, FC_PART_OFFSETS, ".offsets", FC_INT64);
        fc_output_add_part(output, FC_PART_VALUES, ".values", output->dtype);
    }
    if (column->is_weighted)
        fc_output_add_part(output, FC_PART_WEIGHTS, ".weights", FC_FLOAT32);
}

static bool evaluate_ragged(const fc_output *output, fc_batch *batch, fc_block *block) {
    const fc_node *column = output->columns[0].column;
    const fc_value all = *fc_value_of(column, batch);
    uint32_t *offsets = fc_batch_zeroed(batch, batch->rows + 1, sizeof *offsets);
    int64_t *ids = fc_batch_alloc(batch, all.count, sizeof *ids);
    float *weights = fc_batch_alloc(batch, all.weights != NULL ? all.count : 0, sizeof *weights);
    if (offsets == NULL || ids == NULL || weights == NULL)
        return false;
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t i = fc_value_start(&all, row); i < fc_value_start(&all, row + 1); i++) {
            ids[count] = all.integers[i];
            if (all.weights != NULL)
                weights[count] = all.weights[i];
            count += all.integers[i] != FC_NO_ID;
        }
        offsets[row + 1] = (uint32_t)count;
    }
    fc_value kept = {FC_KIND_INT64, count, .integers = ids, .offsets = offsets};
    *block = (fc_block){fc_output_cast_ids(output, column, &kept, batch), count, offsets,
                        .weights = all.weights != NULL ? weights : NULL};
    return block->values != NULL;
}

const fc_output_type FC_RAGGED = {"ragged", "One categorical column's ids, however many a row has.",
                                  MEMBERS, bind_ragged, evaluate_ragged};
