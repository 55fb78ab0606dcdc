/* What passes between a job's threads and the Python thread that waits for them. The workers never
 * take the GIL: that thread makes the pieces, so a source's code runs where its user expects, and
 * its exceptions and Ctrl-C need no way of their own. */
#pragma once

#include <pthread.h>

#include "source/typed/feed.h"
#include "task/batches.h"

/* The loads that may wait for a slow reader, and the bad rows that are kept for the caller. */
enum { PY_MOST_LOADS = 8, PY_MOST_REJECTS = 100000 };

/* featcol._jobs has the same numbers. */
typedef enum { PY_IDLE, PY_STARTS_PASS, PY_IS_HUNGRY, PY_HAS_ROWS, PY_IS_DONE } py_event;

typedef struct {
    fc_location where;
    const char *code;
    const char *reason;
} py_reject;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t for_job, for_caller;
    atomic_bool stop; /* the engine sets it too, when it ends early */
    atomic_bool is_cancelled;
    bool is_done;

    fc_feed feed;
    /* Of the pass. They do not change until the caller has ended it. */
    uint64_t first, end;
    fc_words names; /* a copy, since a fit frees its program when it likes */
    bool wants_all;
    enum { PY_BETWEEN_PASSES, PY_PASS_ASKED, PY_FEEDING } pass;
    bool has_piece, has_failed;
    fc_piece *piece; /* NULL ends the pass */

    fc_load loads[PY_MOST_LOADS];
    size_t first_load, load_count;

    _Atomic uint64_t rows, bytes;
    fc_status (*write_reject)(void *context, const fc_reject *reject, fc_error *error);
    void *reject_context;
    fc_arena arena;
    py_reject *rejects;
    size_t reject_count;
} py_mailbox;

void py_mailbox_start(py_mailbox *self);
/* Has the job report to it. */
void py_mailbox_attach(py_mailbox *self, fc_job *job);
/* Once the job's threads have ended. It may run a producer's code. */
void py_mailbox_free(py_mailbox *self);

/* For the job. */
fc_load_taker py_mailbox_take_load;
void py_mailbox_finish(py_mailbox *self);

/* For the caller. With PY_HAS_ROWS, they are swapped into `load`. */
py_event py_mailbox_wait(py_mailbox *self, long milliseconds, fc_load *load);
void py_mailbox_give(py_mailbox *self, fc_piece *piece, bool has_failed);
void py_mailbox_stop(py_mailbox *self);
