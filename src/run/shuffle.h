/* Rows in a random order. They are evaluated once, as in any run, and then sorted by keys that
 * follow from the seed, the epoch, the share and the row's number in it. */
#pragma once

#include "run/engine.h"

/* All zeros is the order of the input. */
typedef struct {
    bool is_shuffled;
    uint64_t seed;
    uint64_t memory; /* for rows that wait, before the disk is used; 0 for the usual amount */
} fc_order;

/* Who takes the rows. When they are shuffled, it is given only what it says here that it reads. */
typedef struct {
    const fc_consumer *consumer;
    const fc_request *request;
    fc_stage *stage;          /* for the scratch file */
    bool reads_fields;        /* in place of the outputs */
    const size_t *only_share; /* NULL for all */
} fc_taker;

/* As fc_engine_run, but the consumer commits the rows in that order. */
fc_status fc_run_in_order(const fc_job *job, const fc_order *order, const fc_taker *taker,
                          fc_report *report, fc_error *error) FC_CHECKED;
