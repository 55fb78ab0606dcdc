/* Counts one column's values from any number of threads, for its distributions. */
#pragma once

#include <pthread.h>

#include "tool/check/distribution.h"

/* What was found of a column. */
typedef struct {
    fc_distribution own;
    fc_distribution drawn;     /* the same in bins that show its shape */
    fc_distribution recounted; /* the same in the baseline's bins, if there is one */
} fc_profile;

/* All zeros may be freed. */
typedef struct {
    const fc_node *column;
    const fc_distribution *baseline;
    fc_id_range range;
    uint64_t *edge_keys; /* of the baseline's numbers: the first in each bin, and above the last */

    pthread_mutex_t lock; /* guards the rest */
    uint64_t missing, unknown;
    fc_buffer waiting; /* keys or ids: the tables are visited seldom, and for many at a time */
    fc_key_counts numbers;
    fc_id_counts ids;
    uint64_t *edge_counts; /* the numbers with that many edges at or below them */
} fc_gatherer;

/* Those that return a bool return false if memory ran out. `baseline` may be NULL. */
bool fc_gatherer_start(fc_gatherer *gatherer, const fc_node *column,
                       const fc_distribution *baseline, fc_arena *arena) FC_CHECKED;
bool fc_gatherer_add(fc_gatherer *gatherer, fc_batch *batch) FC_CHECKED;
bool fc_gatherer_finish(fc_gatherer *gatherer, fc_arena *arena, fc_profile *profile) FC_CHECKED;
void fc_gatherer_free(fc_gatherer *gatherer);
