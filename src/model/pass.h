/* The evaluator's inner half, for those that make batches of their own. */
#pragma once

#include "model/evaluate.h"

typedef struct {
    const fc_program *program;
    const fc_frame *frame;
    const uint32_t *row_numbers;
    fc_rows *rows;
    fc_outcome *outcomes; /* NULL unless it is a trace */
} fc_pass;

/* Each returns false if the arena gives no memory. */

/* Takes `count` rows through the program, into the window's values. */
bool fc_run_pass(fc_window *window, const fc_pass *pass, size_t count) FC_CHECKED;
/* A batch with room for the program's cells and values, and none of them yet. */
bool fc_start_batch(const fc_program *program, size_t rows, fc_arena *arena,
                    fc_batch *batch) FC_CHECKED;
/* Gives a node its value, once its cells and inputs are in the batch. */
bool fc_run_kernel(const fc_node *node, fc_batch *batch) FC_CHECKED;
