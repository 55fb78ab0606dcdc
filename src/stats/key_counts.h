/* Exact counts of keys in a few thousand cells. A cell is the keys that differ only in their last
 * bits, of which as few are dropped as keep the cells within their number. So the cells depend only
 * on which keys came, and not on their order. */
#pragma once

#include "stats/bins.h"

enum { FC_MOST_CELLS = 4096 };

/* All zeros is an empty one. */
typedef struct {
    uint64_t count;
    uint64_t lowest, highest;
    fc_bins cells; /* of the keys without their last `dropped` bits */
    int dropped;
} fc_key_counts;

/* Leaves the keys in any state. Returns false if memory ran out. */
bool fc_key_counts_add(fc_key_counts *counts, uint64_t *keys, size_t count) FC_CHECKED;
/* The first and the last key that a cell may hold. */
uint64_t fc_cell_start(const fc_key_counts *counts, size_t cell);
uint64_t fc_cell_end(const fc_key_counts *counts, size_t cell);
/* The cell of the key at that position, which is below the count. */
size_t fc_cell_at(const fc_key_counts *counts, uint64_t position);
void fc_key_counts_free(fc_key_counts *counts);
