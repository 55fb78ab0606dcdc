/* What the workers of one run share, and what each has to itself. */
#pragma once

#include "run/engine.h"
#include "run/turns.h"

/* Smaller chunks spend more on taking turns, and larger ones fall out of the L2 cache. */
#define FC_CHUNK_BYTES (256 * FC_KIB)
/* The most, for rows of thousands of cells. */
#define FC_WIDE_CHUNK_BYTES (4 * FC_MIB)

typedef struct {
    const fc_job *job;
    const fc_consumer *consumer;
    atomic_size_t chunk_bytes; /* it follows the size of the rows, in and out */
    atomic_size_t threads_begun;

    pthread_mutex_t reading; /* guards the next five */
    pthread_cond_t claimed;
    void *source;
    uint64_t chunks_begun;
    uint64_t chunks_claimed; /* the others are being fetched */
    bool reader_ended;

    fc_turns turns; /* whose turn it is may touch the rest */
    fc_report *report;

    bool has_stopped_itself;
    fc_error failure;
} fc_pipeline;

/* What a worker has done since it last committed. */
typedef struct {
    uint64_t rows;
    uint64_t left_out[FC_LEFT_OUT_KINDS];
    fc_totals *shares;
    fc_buffer bad_rows;
    fc_arena faults; /* theirs */
    bool is_fatal;   /* the last fault ends the run */
    size_t waiting;  /* bytes that the consumer holds */
} fc_progress;

/* All that one chunk needs on its way. One thread at a time runs it, but not always the same. */
typedef struct fc_worker {
    fc_pipeline *pipeline;
    void *local; /* the consumer's */
    void *part;  /* the source's */
    fc_claim claim;
    fc_frame frame;
    fc_window *window; /* that of the thread which runs it now */
    fc_progress progress;

    bool is_laden;     /* it has committed, and has yet to deliver */
    fc_error delivery; /* of the first that failed */
    fc_status status;  /* of reading and preparing the chunk */
    fc_error error;
    size_t next;      /* the first row that is not yet taken */
    fc_budget budget; /* the whole run's until the worker has the turn; then exact */
} fc_worker;

/* Takes chunks until there are none or the run stops. The context is an fc_pipeline. */
void *fc_pipeline_work(void *context);
/* Delivers what the worker has committed, if anything. A failure stops the run. */
fc_status fc_worker_deliver(fc_worker *self) FC_CHECKED;
void fc_worker_free(fc_worker *worker);

/* Zeroed totals for each share of the job; NULL if memory ran out. */
fc_totals *fc_new_shares(const fc_job *job, fc_arena *arena);
void fc_add_totals(const fc_job *job, fc_totals *totals, uint64_t rows, const fc_tally *tallies);
void fc_add_passed(uint64_t *counts, const uint64_t *more);
