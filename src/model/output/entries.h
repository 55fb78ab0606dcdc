/* A column's value as what dense and sparse outputs store: numbers of the output's dtype. */
#pragma once

#include "model/output/output.h"

typedef struct {
    /* The rows. If `integers` is set it gives each entry's slot within the column: rising in a row,
     * and negative where there is no entry. If not, every row has an entry for every slot. */
    fc_value slots;
    const char *elements; /* one for each entry; NULL if each row has just one, which is 1 */
} fc_entries;

/* `value` is the column's, or that of the steps of a sequence. A missing number is marked in
 * `slots.missing`; if `stores_missing` it is NaN, and a bad row where the dtype has none. */
bool fc_column_entries(const fc_output *output, const fc_node *column, const fc_value *value,
                       bool stores_missing, fc_batch *batch, fc_entries *entries) FC_CHECKED;

/* The ids in the output's dtype; they may be the value's own. A misfit marks its row as bad, and an
 * unknown word's -1 must stay what it is. NULL if the arena gives no memory. */
const void *fc_output_cast_ids(const fc_output *output, const fc_node *column, const fc_value *ids,
                               fc_batch *batch);

/* Writes the column's slots in each of the batch's rows. Rows are the output's width apart, and
 * zeroed beforehand if the column is one-hot. */
bool fc_write_dense(const fc_output *output, const fc_placement *placement, const fc_value *value,
                    fc_batch *batch, char *rows) FC_CHECKED;

static inline bool fc_column_is_one_hot(const fc_node *column) {
    return column->type->role != FC_ROLE_NUMERIC && column->type->expand == NULL;
}

/* One element of any size, with a move instead of a call where the size is the usual one. */
static inline void fc_copy_element(void *to, const void *from, size_t size) {
    if (size == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, size);
}
