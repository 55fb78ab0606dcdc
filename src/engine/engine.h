/* The ordered, bounded pipeline. Each worker reads a chunk, takes it all the way through the plan,
 * and commits it after the chunks before it. Nothing that comes out depends on how many workers
 * there are or where the chunks are cut. */
#ifndef FEATCOL_ENGINE_ENGINE_H
#define FEATCOL_ENGINE_ENGINE_H

#include <inttypes.h>

#include "csv/reader.h"
#include "format/format.h"

#define FC_UNLIMITED UINT64_MAX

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
} fc_consumer;

/* How rows are dealt into shares. */
typedef struct {
    size_t count;       /* 0 or 1: there is one share */
    const double *ends; /* rising, from 0 to 1: a row goes to the first that its hash is below */
    size_t cell;        /* its place in the selection; SIZE_MAX: all cells of the row */
    uint64_t seed;
    bool first_only; /* the other shares' rows are passed over */
} fc_split;

typedef struct {
    const char *file;
    uint64_t line; /* 0 in a shard that does not know it */
    const char *reason;
    fc_text record;
    uint64_t offset; /* if the line is not known: the bytes of the file before the record */
} fc_reject;

/* The first line that was passed over as a title although it may be data. */
typedef struct {
    uint64_t file_count; /* with such a line */
    const char *file;
    uint64_t line;
    uint64_t header_line;
} fc_doubt;

/* The first takes the header's line, and the second the count of lines above it. */
#define FC_DOUBT_MESSAGE                                                                           \
    "this line may be data, but it is passed over because the header is on line %" PRIu64
#define FC_DOUBT_HINT "if that is right, set \"skip_lines\": %" PRIu64

typedef struct {
    uint64_t rows;
    uint64_t skipped;
    uint64_t bytes; /* read from the inputs, before unpacking */
    uint64_t passed[FC_PASSED_KINDS];
    fc_error first_skipped;
    fc_doubt doubt;
    fc_totals *shares; /* each counts all the bad rows: they belong to no share */
    size_t share_count;
    fc_arena arena;
} fc_report;

typedef struct {
    const fc_plan *plan; /* with its selection made */
    fc_inputs inputs;
    size_t threads;
    fc_simd simd;
    size_t chunk_bytes;  /* 0 for the usual size */
    uint64_t limit;      /* of rows taken; FC_UNLIMITED for none */
    uint64_t max_errors; /* bad rows that may be skipped; 0 fails on the first */
    bool skips_errors;   /* only changes how the failure is worded */
    fc_split split;

    /* Both optional, and called in input order. */
    fc_status (*on_reject)(void *context, const fc_reject *reject, fc_error *error);
    void *reject_context;
    void (*on_progress)(void *context, const fc_report *report);
    void *progress_context;
} fc_job;

/* Free the report whatever the outcome. */
fc_status fc_engine_run(const fc_job *job, const fc_consumer *consumer, fc_report *report,
                        fc_error *error) FC_CHECKED;
void fc_report_free(fc_report *report);
/* A field's or column's tally over all shares. */
fc_tally fc_report_tally(const fc_report *report, size_t slot);

#endif
