#include "tool/check/collisions.h"

#include <stdlib.h>

#include "base/hash.h"

static int compare_pairs(const void *left, const void *right) {
    const fc_hashed_pair *a = left;
    const fc_hashed_pair *b = right;
    if (a->bucket != b->bucket)
        return a->bucket < b->bucket ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static bool hold(fc_collision_sample *sample, const fc_hashed_pair *pair) {
    return fc_words_add(&sample->pairs, (fc_text){(const char *)pair, sizeof *pair}) >= 0;
}

/* Keeps the first `capacity` pairs, in order. */
static bool cut(fc_collision_sample *sample) {
    size_t count = sample->pairs.count;
    fc_hashed_pair *sorted = calloc(count + 1, sizeof *sorted);
    if (sorted == NULL)
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(&sorted[i], fc_words_at(&sample->pairs, i).data, sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_pairs);
    if (count > sample->capacity) {
        count = sample->capacity;
        sample->is_cut = true;
        sample->last = sorted[count - 1];
    }
    fc_words_free(&sample->pairs);
    sample->pairs = (fc_words){0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = hold(sample, &sorted[i]);
    free(sorted);
    return ok;
}

bool fc_collisions_add(fc_collision_sample *sample, int64_t id, uint64_t value) {
    /* Each step of this mix can be undone, so different ids stay different. */
    fc_hashed_pair pair = {fc_fingerprint_cat(FC_TENSORFLOW_SEED, (uint64_t)id), value};
    if (sample->is_cut && compare_pairs(&pair, &sample->last) > 0)
        return true;
    return hold(sample, &pair) && (sample->pairs.count < 2 * sample->capacity || cut(sample));
}

bool fc_collisions_count(fc_collision_sample *sample, fc_collisions *counts) {
    if (!cut(sample))
        return false;
    *counts = (fc_collisions){sample->pairs.count, 0, !sample->is_cut};
    uint64_t previous = 0;
    for (size_t i = 0; i < sample->pairs.count; i++) {
        uint64_t bucket = fc_load64(fc_words_at(&sample->pairs, i).data);
        counts->ids += i == 0 || bucket != previous;
        previous = bucket;
    }
    return true;
}

void fc_collisions_free(fc_collision_sample *sample) {
    fc_words_free(&sample->pairs);
}
