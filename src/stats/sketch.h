/* A Count-Min sketch: counts of any number of keys in fixed memory. Each key adds to one counter in
 * each row, so the counters depend only on how often each key came. State files hold them: neither
 * the sizes nor the hash may change. */
#pragma once

#include "base/hash.h"
#include "stats/bins.h"
#include "stats/blocks.h"

enum { FC_SKETCH_ROWS = 5, FC_SKETCH_BITS = 15, FC_SKETCH_WIDTH = 1 << FC_SKETCH_BITS };

/* All zeros is an empty one. */
typedef struct {
    uint64_t counters[FC_SKETCH_ROWS][FC_SKETCH_WIDTH];
} fc_sketch;

void fc_sketch_add(fc_sketch *sketch, fc_bins bins);
/* Never too low. It is too high by a fraction s of all counts with a chance of at most
 * (s * FC_SKETCH_WIDTH)^-FC_SKETCH_ROWS, whatever the other keys are. */
uint64_t fc_sketch_count(const fc_sketch *sketch, uint64_t key);

void fc_sketch_save(const fc_sketch *sketch, fc_block_writer *writer);
/* Adds the counts of a saved sketch. */
void fc_sketch_merge(fc_sketch *sketch, fc_block_reader *reader);
