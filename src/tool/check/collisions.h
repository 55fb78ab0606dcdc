/* How many of a hashed column's distinct values share ids, in bounded memory. Pairs of id and value
 * are ranked by a hash of the id, and the first are kept: a sample of whole buckets, which does not
 * depend on the order in which the pairs come. */
#pragma once

#include "base/error.h"

typedef struct {
    uint64_t bucket; /* the id's hash */
    uint64_t value;  /* less FC_NO_ID */
} fc_hashed_pair;

/* Set `capacity`, and zero the rest. */
typedef struct {
    size_t capacity;       /* of the sample; twice as many pairs are held between cuts */
    fc_hashed_pair *slots; /* a hash table; a free slot's value is 0 */
    size_t slot_count;     /* 0 or a power of two */
    size_t count;
    bool is_cut;
    fc_hashed_pair last; /* once cut: no later pair is kept */
} fc_collision_sample;

typedef struct {
    uint64_t values; /* distinct ones */
    uint64_t ids;    /* that those have */
    bool is_exact;   /* else both counts are of a sample */
} fc_collisions;

/* Returns false if memory ran out. A value of FC_NO_ID is passed over. */
bool fc_collisions_add(fc_collision_sample *sample, const int64_t *ids, const int64_t *values,
                       size_t count) FC_CHECKED;
/* After this, the sample can only be freed. */
fc_collisions fc_collisions_count(fc_collision_sample *sample);
void fc_collisions_free(fc_collision_sample *sample);
