/* Fields whose cells are a table's. They are parsed as any others, in a batch of their own. */
#pragma once

#include "model/field/field.h"

/* The value of a field that has a `join`. */
bool fc_joined_value(const fc_field *field, fc_batch *batch, fc_value *value) FC_CHECKED;

/* Reads a table's cells as the join's field for that part of the key would, but each as one item
 * and without a default. `batch` needs only its rows, arena, `is_ascii`, faults and one tally. */
bool fc_read_table_key(const fc_join *join, size_t part, const fc_text *cells, fc_batch *batch,
                       fc_value *value) FC_CHECKED;
