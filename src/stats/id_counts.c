#include "stats/id_counts.h"

#include <stdlib.h>

#include "base/hash.h"

/* Where no id leads, the bits' majorities spell some id all the same. Its hash gives that away. */
enum { CHECK_BITS = 6 };

fc_id_counts fc_id_counts_for(uint64_t id_count, bool is_exact) {
    if (is_exact || id_count <= FC_MOST_EXACT_IDS)
        return (fc_id_counts){id_count};
    const int high_bits = 64 - __builtin_clzll((id_count - 1) / FC_SHARED_COUNTERS);
    return (fc_id_counts){FC_SHARED_COUNTERS, (size_t)high_bits + CHECK_BITS};
}

/* Ids that are all multiples of some number still spread over the counters. */
static inline uint64_t turn_of(uint64_t high) {
    return fc_scramble(high) % FC_SHARED_COUNTERS;
}

static inline uint64_t tag_of(uint64_t id) {
    const uint64_t high = id / FC_SHARED_COUNTERS;
    return high << CHECK_BITS | fc_scramble(high) >> (64 - CHECK_BITS);
}

size_t fc_counter_of(const fc_id_counts *counts, uint64_t id) {
    return counts->tag_bits == 0 ? id
                                 : (id + turn_of(id / FC_SHARED_COUNTERS)) % FC_SHARED_COUNTERS;
}

FC_VECTORISED static void add_shared(fc_id_counts counts, const uint64_t *restrict ids,
                                     size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t *words = counts.words + fc_counter_of(&counts, ids[i]) * (1 + counts.tag_bits);
        const uint64_t bits = tag_of(ids[i]) << 1 | 1;
        for (uint64_t bit = 0; bit <= counts.tag_bits; bit++)
            words[bit] += bits >> bit & 1;
    }
}

bool fc_id_counts_add(fc_id_counts *counts, const uint64_t *ids, size_t count) {
    if (counts->words == NULL)
        counts->words = calloc(counts->counter_count + 1, (1 + counts->tag_bits) * sizeof *ids);
    if (counts->words == NULL)
        return false;
    if (counts->tag_bits > 0)
        add_shared(*counts, ids, count);
    for (size_t i = 0; counts->tag_bits == 0 && i < count; i++)
        counts->words[ids[i]]++;
    return true;
}

void fc_id_counts_free(fc_id_counts *counts) {
    free(counts->words);
    counts->words = NULL;
}

uint64_t fc_id_count(const fc_id_counts *counts, uint64_t id) {
    const uint64_t *words = counts->words + fc_counter_of(counts, id) * (1 + counts->tag_bits);
    uint64_t most = words[0];
    for (size_t bit = 0; bit < counts->tag_bits; bit++)
        most = FC_MIN(most, tag_of(id) >> bit & 1 ? words[1 + bit] : words[0] - words[1 + bit]);
    return most;
}

bool fc_leading_id(const fc_id_counts *counts, size_t counter, uint64_t *id) {
    const uint64_t *words = counts->words + counter * (1 + counts->tag_bits);
    *id = counter;
    if (counts->tag_bits == 0 || words[0] == 0)
        return words[0] > 0;
    uint64_t high = 0;
    for (size_t bit = CHECK_BITS; bit < counts->tag_bits; bit++)
        high |= (uint64_t)(words[1 + bit] > words[0] / 2) << (bit - CHECK_BITS);
    *id = high * FC_SHARED_COUNTERS + (counter - turn_of(high)) % FC_SHARED_COUNTERS;
    return fc_id_count(counts, *id) > words[0] / 2;
}
