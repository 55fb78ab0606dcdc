/* What depends on a small table's row alone is computed once for each, when the model is compiled.
 * Evaluating such a node is then a copy. */
#pragma once

#include "model/program.h"

/* Gives a memo to each node for which that pays. */
fc_status fc_make_memos(fc_model *model, fc_error *error) FC_CHECKED;
void fc_free_memos(fc_model *model);

/* For a node with a memo: whether that serves all of the batch's rows. */
bool fc_memo_serves(const fc_node *node, const fc_batch *batch);
/* Then this gives the value and the tally that the node's own kernel would. */
fc_kernel fc_memo_recall;
/* The join whose rows its memo is of; NULL if it has none. */
const fc_node *fc_memo_join(const fc_node *node);

/* For a finished program to run, whose consumer reads no field: has it leave out the values of the
 * fields that only nodes with memos read. */
fc_status fc_spare_joined_fields(fc_program *program, fc_error *error) FC_CHECKED;
