/* Gives files that have the same names in different orders one order: that of the first of them. */
#pragma once

#include "base/names.h"

/* All zeros is an empty one. */
typedef struct {
    fc_words sets;    /* each is a header's names: lowered, sorted and joined */
    fc_buffer firsts; /* for each set, a pointer to its first header's positions in that sorting */
    fc_arena arena;
} fc_cell_orders;

/* Sets order[k] to where `header` has the cell that is k-th in the first header with its names.
 * Returns false if memory ran out. */
bool fc_cell_order(fc_cell_orders *orders, fc_names header, uint32_t *order) FC_CHECKED;
void fc_cell_orders_free(fc_cell_orders *orders);
