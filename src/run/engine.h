/* The ordered, bounded pipeline. Each worker reads a chunk, takes it all the way through the model,
 * and commits it after the chunks before it. Nothing that comes out depends on how many workers
 * there are or where the chunks are cut. */
#pragma once

#include "sink/format.h"
#include "source/source.h"

/* What is done with the rows. `local` belongs to one worker, and starts as `local_size` zeros. */
typedef struct {
    void *self;
    size_t local_size;
    /* Optional, on any worker: marks the rows that the consumer could not take as bad. */
    void (*vet)(void *self, fc_rows *rows);
    /* On any worker: takes rows, none of them bad, and says how many bytes now wait for `commit`.
     */
    fc_status (*take)(void *self, void *local, size_t share, const fc_rows *rows, size_t *waiting,
                      fc_error *error);
    /* Optional, in input order: passes on what was taken. */
    fc_status (*commit)(void *self, void *local, fc_error *error);
    /* Optional: forgets what was taken since the last commit, because the limit of rows or of
     * errors falls within it. A consumer that cannot forget must not be given a limit of rows. */
    void (*discard)(void *self, void *local);
    /* Optional, once for each worker, after all have stopped; also after a failure. */
    void (*end)(void *self, void *local);
    /* Optional, on any worker, after each commit and before the next take: the part of passing on
     * that needs no order. */
    fc_status (*deliver)(void *self, void *local, fc_error *error);
    /* Optional, in input order: after the last commit of each epoch, or of a job at its limit. */
    fc_status (*end_epoch)(void *self, fc_error *error);
} fc_consumer;

typedef struct {
    fc_location where;
    const fc_fault *fault;
    fc_text record;
} fc_reject;

typedef struct {
    uint64_t rows;
    uint64_t skipped;
    uint64_t bytes; /* read from the inputs, before unpacking */
    fc_passed passed;
    fc_error first_skipped;

    fc_totals *shares; /* each counts all the bad rows: they belong to no share */
    size_t share_count;
    fc_arena arena;
} fc_report;

typedef struct {
    const fc_program *program;
    const fc_source_type *source; /* NULL for the one that the first input's content asks for */
    fc_inputs inputs;
    size_t threads; /* 0 for as many as are of use */
    fc_simd simd;
    size_t chunk_bytes; /* 0 for the usual size */
    size_t memory;      /* if not 0, only so many workers are busy as fit in it, and at least one */
    uint64_t limit;     /* of rows taken; FC_UNLIMITED for none */
    uint64_t max_errors; /* bad rows that may be skipped; 0 fails on the first */
    bool skips_errors;   /* only changes how the failure is worded */
    fc_split split;
    const char *split_key; /* the field or cell that is hashed; NULL for the whole row */

    /* Optional. If another thread sets it, the job soon fails. The job sets it too, when it ends
     * early. */
    atomic_bool *stop;

    /* Both optional, and called in input order. */
    fc_status (*on_reject)(void *context, const fc_reject *reject, fc_error *error);
    void *reject_context;
    void (*on_progress)(void *context, const fc_report *report);
    void *progress_context;
} fc_job;

/* Finds the files in folders, measures the inputs, and settles the number of threads. */
fc_status fc_job_measure(fc_job *job, fc_arena *arena, fc_error *error) FC_CHECKED;
/* For a job whose `stop` was set. */
static inline fc_status fc_fail_stopped(fc_error *error) {
    return fc_fail(error, FC_SYSTEM, "interrupted");
}

/* Makes the program the job's, once the cell that the split hashes is added to it. */
fc_status fc_job_adopt(fc_job *job, fc_program *program, fc_error *error) FC_CHECKED;

/* Free the report whatever the outcome. */
fc_status fc_engine_run(const fc_job *job, const fc_consumer *consumer, fc_report *report,
                        fc_error *error) FC_CHECKED;
void fc_report_free(fc_report *report);
/* The rows that the choices left out. */
static inline uint64_t fc_report_left_out(const fc_report *report) {
    const uint64_t *counts = report->passed.counts + FC_UNCHOSEN;
    return counts[FC_WHERE] + counts[FC_SAMPLE];
}
/* A field's or column's tally over all shares. */
fc_tally fc_report_tally(const fc_report *report, size_t slot);
