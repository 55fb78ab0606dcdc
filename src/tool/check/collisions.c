#include "tool/check/collisions.h"

#include <stdlib.h>

#include "base/hash.h"
#include "tensor/value.h"

enum { FIRST_SLOT_COUNT = 64, GROUP = 256 };

static int compare_pairs(const void *left, const void *right) {
    const fc_hashed_pair *a = left;
    const fc_hashed_pair *b = right;
    if (a->bucket != b->bucket)
        return a->bucket < b->bucket ? -1 : 1;
    /* As the values themselves sort. */
    uint64_t one = a->value + (uint64_t)FC_NO_ID;
    uint64_t other = b->value + (uint64_t)FC_NO_ID;
    return (one > other) - (one < other);
}

static inline size_t home_of(const fc_collision_sample *sample, fc_hashed_pair pair) {
    return fc_fold(pair.value, FC_GOLDEN_RATIO) & (sample->slot_count - 1);
}

static inline bool is_same(fc_hashed_pair a, fc_hashed_pair b) {
    return (a.value == b.value) & (a.bucket == b.bucket);
}

/* There must be room. */
static inline void hold(fc_collision_sample *sample, fc_hashed_pair pair) {
    size_t at = home_of(sample, pair);
    while (sample->slots[at].value != 0 && !is_same(sample->slots[at], pair))
        at = (at + 1) & (sample->slot_count - 1);
    sample->count += sample->slots[at].value == 0;
    sample->slots[at] = pair;
}

/* Moves the pairs to the front of the slots, which are then no table. */
static void pack(fc_collision_sample *sample) {
    for (size_t i = 0, count = 0; i < sample->slot_count; i++) {
        sample->slots[count] = sample->slots[i];
        count += sample->slots[i].value != 0;
    }
}

/* Packs the pairs in order, and keeps the first `capacity`. */
static void cut(fc_collision_sample *sample) {
    pack(sample);
    if (sample->count > 0)
        qsort(sample->slots, sample->count, sizeof *sample->slots, compare_pairs);
    if (sample->count > sample->capacity) {
        sample->count = sample->capacity;
        sample->is_cut = true;
        sample->last = sample->slots[sample->count - 1];
    }
}

static bool make_room(fc_collision_sample *sample, size_t extra) {
    bool is_due = sample->count >= 2 * sample->capacity;
    if (!is_due && sample->count + extra <= sample->slot_count / 2)
        return true;
    (is_due ? cut : pack)(sample);
    fc_collision_sample earlier = *sample;
    sample->slot_count = FC_MAX(sample->slot_count, FIRST_SLOT_COUNT);
    while (sample->count + extra > sample->slot_count / 2)
        sample->slot_count *= 2;
    sample->slots = calloc(sample->slot_count, sizeof *sample->slots);
    sample->count = 0;
    if (sample->slots == NULL)
        sample->slot_count = 0;
    for (size_t i = 0; sample->slots != NULL && i < earlier.count; i++)
        hold(sample, earlier.slots[i]);
    free(earlier.slots);
    return sample->slots != NULL;
}

/* Nearly all pairs are either beyond the sample, or in it already and at home. Neither test is a
 * branch, since they come out at random. */
static bool add_group(fc_collision_sample *sample, const int64_t *ids, const int64_t *values,
                      size_t count) {
    const uint64_t last = sample->is_cut ? sample->last.bucket : UINT64_MAX;
    fc_hashed_pair pairs[GROUP];
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++) {
        /* Each step of this mix can be undone, so different ids stay different. */
        fc_hashed_pair pair = {fc_fingerprint_cat(FC_TENSORFLOW_SEED, (uint64_t)ids[i]),
                               (uint64_t)values[i] - (uint64_t)FC_NO_ID};
        pairs[wanted] = pair;
        wanted += ((pair.value != 0) & (pair.bucket <= last)) ? 1 : 0;
    }
    for (size_t i = 0; i < wanted; i++)
        __builtin_prefetch(&sample->slots[home_of(sample, pairs[i])]);
    size_t strange = 0;
    for (size_t i = 0; i < wanted; i++) {
        pairs[strange] = pairs[i];
        strange += is_same(sample->slots[home_of(sample, pairs[i])], pairs[i]) ? 0 : 1;
    }
    if (!make_room(sample, strange))
        return false;
    for (size_t i = 0; i < strange; i++)
        if (!sample->is_cut || compare_pairs(&pairs[i], &sample->last) <= 0)
            hold(sample, pairs[i]);
    return true;
}

bool fc_collisions_add(fc_collision_sample *sample, const int64_t *ids, const int64_t *values,
                       size_t count) {
    bool ok = make_room(sample, 1);
    for (size_t done = 0; ok && done < count; done += GROUP)
        ok = add_group(sample, ids + done, values + done, FC_MIN(count - done, GROUP));
    return ok;
}

fc_collisions fc_collisions_count(fc_collision_sample *sample) {
    cut(sample);
    fc_collisions counts = {sample->count, 0, !sample->is_cut};
    for (size_t i = 0; i < sample->count; i++)
        counts.ids += i == 0 || sample->slots[i].bucket != sample->slots[i - 1].bucket;
    return counts;
}

void fc_collisions_free(fc_collision_sample *sample) {
    free(sample->slots);
}
