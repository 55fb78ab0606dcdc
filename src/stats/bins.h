/* Keys with their counts, in rising order. Every step walks memory from front to back, so it is
 * as quick for hundreds of columns as for one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint64_t key;
    uint64_t count;
} fc_bin;

/* All zeros has none. The owner frees `items`. */
typedef struct {
    fc_bin *items;
    size_t count;
} fc_bins;

/* Those that return a bool return false if memory ran out. */

/* Counts at least one key, and leaves the keys in any state. */
bool fc_bins_of_keys(uint64_t *keys, size_t count, fc_bins *bins) FC_CHECKED;
bool fc_bins_add(fc_bins *bins, fc_bins more) FC_CHECKED;
/* Takes the last bits off each key. */
void fc_bins_drop_bits(fc_bins *bins, int bits);
