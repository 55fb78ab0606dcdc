/* How often ids came, in memory that does not grow with the data, and whatever their order.
 *
 * A few ids have a counter each. Many share 2,048, and a shared counter also counts how often each
 * bit was set in its ids' tags. A tag is what tells an id from the others of its counter, and a
 * short hash of that. So an id that has most of a counter's count can be read off bit by bit.
 * Baselines hold counters' numbers: how an id finds its counter may not change. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { FC_MOST_EXACT_IDS = 16384, FC_SHARED_COUNTERS = 2048 };

typedef struct {
    size_t counter_count;
    size_t tag_bits; /* 0 if each id has its own counter */
    uint64_t *words; /* for each counter: its count, then one for each bit */
} fc_id_counts;

/* For ids below `id_count`. It takes no memory yet. With `is_exact`, no number of them shares. */
fc_id_counts fc_id_counts_for(uint64_t id_count, bool is_exact);
/* Call it at least once, if only with no ids. Returns false if memory ran out. */
bool fc_id_counts_add(fc_id_counts *counts, const uint64_t *ids, size_t count) FC_CHECKED;
void fc_id_counts_free(fc_id_counts *counts);

size_t fc_counter_of(const fc_id_counts *counts, uint64_t id);
/* Of all the counter's ids. */
static inline uint64_t fc_counter_total(const fc_id_counts *counts, size_t counter) {
    return counts->words[counter * (1 + counts->tag_bits)];
}
/* Never too low, and never above its counter's total. */
uint64_t fc_id_count(const fc_id_counts *counts, uint64_t id);
/* The id that has more than half of the counter's total. Returns false if none seems to. */
bool fc_leading_id(const fc_id_counts *counts, size_t counter, uint64_t *id) FC_CHECKED;
