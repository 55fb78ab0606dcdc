/* A Count-Min sketch: counts of any number of keys in fixed memory. Each key adds to one counter in
 * each row, so the counters depend only on how often each key came. State files hold them: neither
 * the sizes nor the hash may change. */
#ifndef FEATCOL_FIT_SKETCH_H
#define FEATCOL_FIT_SKETCH_H

#include "fit/blocks.h"

enum { FC_SKETCH_ROWS = 5, FC_SKETCH_BITS = 15, FC_SKETCH_WIDTH = 1 << FC_SKETCH_BITS };

/* All zeros is an empty one. */
typedef struct {
    uint64_t counters[FC_SKETCH_ROWS][FC_SKETCH_WIDTH];
} fc_sketch;

/* SplitMix64's output function. */
static inline uint64_t fc_scramble(uint64_t bits) {
    bits += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

void fc_sketch_add(fc_sketch *sketch, uint64_t key, uint64_t count);
/* Never too low. It is too high by a share s of all counts with a chance of at most
 * (s * FC_SKETCH_WIDTH)^-FC_SKETCH_ROWS, whatever the other keys are. */
uint64_t fc_sketch_count(const fc_sketch *sketch, uint64_t key);

void fc_sketch_save(const fc_sketch *sketch, fc_block_writer *writer);
/* Adds the counts of a saved sketch. */
void fc_sketch_merge(fc_sketch *sketch, fc_block_reader *reader);

#endif
