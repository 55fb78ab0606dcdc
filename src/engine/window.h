/* A window is the next few records of a chunk. It is evaluated as a whole, again without its bad
 * rows if it has any, and only then given to the consumer: so all tensors and statistics leave out
 * the same rows, and no kernel needs to know how. */
#ifndef FEATCOL_ENGINE_WINDOW_H
#define FEATCOL_ENGINE_WINDOW_H

#include "csv/table.h"
#include "engine/engine.h"

/* Enough rows to spread a step's overhead, and few enough for their values to stay in cache. */
enum { FC_WINDOW_RECORDS = 256 };

/* How many more rows may be taken, and how many more bad ones skipped. */
typedef struct {
    uint64_t rows;
    uint64_t errors;
} fc_budget;

typedef struct {
    const fc_record *record;
    const char *fault; /* NULL for a good row */
    size_t share;
} fc_window_entry;

/* Set the first three members, and zero the rest. */
typedef struct {
    const fc_job *job;
    const fc_consumer *consumer;
    const fc_table *table;

    size_t size; /* the records to try at once: it adapts to what their values weigh */
    fc_arena values;
    fc_arena reasons;

    /* The window last evaluated. */
    fc_window_entry entries[FC_WINDOW_RECORDS];
    size_t count;
    size_t end; /* the record after it */
    uint64_t passed[FC_PASSED_KINDS];
    bool is_fatal;   /* its last entry's fault ends the run, however many errors are allowed */
    fc_rows *shares; /* the good rows; a share without any has `batch.rows` 0 */
} fc_window;

/* Evaluates records from `start` on. The window ends at the last row that the budget allows, or at
 * the first bad row that it does not. */
fc_status fc_window_evaluate(fc_window *window, size_t start, fc_budget budget,
                             fc_error *error) FC_CHECKED;
void fc_window_free(fc_window *window);

static inline size_t fc_share_count(const fc_job *job) {
    return job->split.first_only ? 1 : FC_MAX(job->split.count, 1);
}

#endif
