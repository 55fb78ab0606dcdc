/* Names for the slots of an output's row, as the header of the csv format gives them:
 *
 *   deep.age, deep.position[1]     a number, and an element of a vector or of an embedding
 *   deep.education=Masters         one id of a column that is one-hot
 *   ids.city                       a column's id
 *   history[3].genre=Drama         the same in a step of a sequence
 *
 * They hold the user's own bytes, unescaped. */
#pragma once

#include "model/output/output.h"

/* Appends the name of a slot, counted over the flattened row. Not for ragged outputs. */
void fc_slot_name(const fc_output *output, int64_t slot, fc_buffer *out);
/* Appends only what follows the output's name, for a slot counted from the column's first. */
void fc_slot_name_in_column(const fc_output *output, const fc_node *column, int64_t slot,
                            fc_buffer *out);
