/* The values at given ranks, from a summary of bounded size that depends only on how often each
 * value came: not on their order, nor on how they were split among summaries that were merged.
 *
 * A value becomes a key that sorts as it does. Keys are counted exactly while at most 65,536 are
 * distinct. Beyond that the table drops its keys' last byte, as often as it must, and each length
 * of key that it gives up is counted in a sketch. To find a rank, the table gives the leading bytes
 * exactly, and each sketch then chooses the next byte. */
#pragma once

#include "base/buffer.h"
#include "stats/bins.h"
#include "stats/sketch.h"
#include "tensor/value.h"

/* Six dropped bytes leave two, and so at most 65,536 keys. */
enum { FC_EXACT_KEYS = 65536, FC_MOST_SKETCHES = 6 };

/* All zeros holds no values. */
typedef struct {
    uint64_t count;
    /* Exact. `second` is the next distinct key above `lowest`, unless all are equal. */
    uint64_t lowest, second, highest;
    fc_buffer waiting; /* keys that are not yet in the table */
    fc_bins table;     /* of the keys without their last `dropped` bytes */
    size_t dropped;
    fc_sketch *sketches[FC_MOST_SKETCHES]; /* [n] counts the keys without their last n bytes */
} fc_quantiles;

/* The key of a finite number of a kind that is a float, and back. -0 counts as 0. */
uint64_t fc_key_of_number(fc_kind kind, double number);
double fc_number_of_key(fc_kind kind, uint64_t key);
/* The double with the fewest digits that has that key, for writing. */
double fc_short_number_of_key(fc_kind kind, uint64_t key);

static inline uint64_t fc_key_of_integer(int64_t integer) {
    return (uint64_t)integer ^ UINT64_C(1) << 63;
}

static inline int64_t fc_integer_of_key(uint64_t key) {
    return (int64_t)(key ^ UINT64_C(1) << 63);
}

/* The keys, in that kind, of every `step`th item from `first` on that is not missing. Returns how
 * many they are. */
size_t fc_keys_of(const fc_value *values, fc_kind kind, size_t first, size_t step, uint64_t *keys);

/* Those that return a bool return false if memory ran out. */
bool fc_quantiles_add(fc_quantiles *summary, const uint64_t *keys, size_t count) FC_CHECKED;
/* The key at each of the positions, which do not fall and are below the summary's count. */
bool fc_quantiles_find(fc_quantiles *summary, const uint64_t *positions, size_t count,
                       uint64_t *keys) FC_CHECKED;

bool fc_quantiles_save(fc_quantiles *summary, fc_block_writer *writer) FC_CHECKED;
/* Adds the values of a saved summary. */
void fc_quantiles_merge(fc_quantiles *summary, fc_block_reader *reader);
void fc_quantiles_free(fc_quantiles *summary);
