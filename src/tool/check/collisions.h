/* How many of a hashed column's distinct values share ids, in bounded memory. Pairs of id and value
 * are ranked by a hash of the id, and the first are kept: a sample of whole buckets, which does not
 * depend on the order in which the pairs come. */
#pragma once

#include "base/words.h"

typedef struct {
    uint64_t bucket; /* the id's hash */
    uint64_t value;
} fc_hashed_pair;

/* Set `capacity`, and zero the rest. */
typedef struct {
    size_t capacity; /* of the sample; twice as many pairs are held between cuts */
    fc_words pairs;
    bool is_cut;
    fc_hashed_pair last; /* once cut: no later pair is kept */
} fc_collision_sample;

typedef struct {
    uint64_t values; /* distinct ones */
    uint64_t ids;    /* that those have */
    bool is_exact;   /* else both counts are of a sample */
} fc_collisions;

/* Each returns false if memory ran out. */
bool fc_collisions_add(fc_collision_sample *sample, int64_t id, uint64_t value) FC_CHECKED;
bool fc_collisions_count(fc_collision_sample *sample, fc_collisions *counts) FC_CHECKED;
void fc_collisions_free(fc_collision_sample *sample);
