/* The one evaluator. It takes a frame a window at a time. A window is evaluated as a whole, and
 * again without its bad rows if it has any: so all tensors and statistics leave out the same rows,
 * and no kernel needs to know how. */
#pragma once

#include "model/program.h"

/* Enough rows to spread a step's overhead, and few enough for their values to stay in cache. */
enum { FC_WINDOW_ROWS = 256, FC_LEFT_OUT_KINDS = 8 };
/* The last kinds are the rows that each choice leaves out. A source numbers the others. */
enum { FC_UNCHOSEN = FC_LEFT_OUT_KINDS - FC_CHOICE_KINDS };

#define FC_UNLIMITED UINT64_MAX
#define FC_WHOLE_ROW SIZE_MAX

/* A row that cannot be evaluated. */
typedef struct {
    /* Below FC_LEFT_OUT_KINDS, it holds no data, for a reason that the frame's source numbers.
     * After a fatal one no row can be trusted. */
    enum { FC_ROW_BAD = FC_LEFT_OUT_KINDS, FC_ROW_FATAL } kind;
    fc_error why; /* for those two */
} fc_odd_row;

/* Some rows, from anywhere. Cells are pulled, so that each is gathered while it is in cache. */
typedef struct {
    void *self;
    size_t rows;
    bool is_ascii; /* no cell has a byte above 127 */
    /* The program's cell in that slot, for rows that rise. FC_SLACK bytes after each text must be
     * readable. NULL if the arena gives no memory. */
    const fc_text *(*cells)(void *self, size_t slot, const uint32_t *rows, size_t count,
                            fc_arena *arena);
    /* Optional: counts the sound rows from `first` on, up to `most`. If they are fewer, it says
     * what the next one is. */
    size_t (*sift)(void *self, size_t first, size_t most, fc_odd_row *odd);
    /* For a split or a sample: folds the cell in that slot, or FC_WHOLE_ROW, into the hash of each
     * of some sound rows that rise. Returns false if the arena gives no memory. */
    bool (*hash)(void *self, size_t slot, const uint32_t *rows, size_t count, fc_arena *arena,
                 uint64_t *hashes);
    /* In place of `cells`, for typed rows. Their texts need no slack. */
    const featcol_value *(*values)(void *self, size_t slot, const uint32_t *rows, size_t count,
                                   fc_arena *arena);
    /* Optional, beside `values`: the same cell as entries of a dictionary, or else zeros. */
    fc_coded (*entries)(void *self, size_t slot, const uint32_t *rows, size_t count,
                        fc_arena *arena);
    /* Likewise: as numbers of one kind, with `missing` set. Returns false if it cannot. */
    bool (*numbers)(void *self, size_t slot, const uint32_t *rows, size_t count, fc_arena *arena,
                    fc_value *numbers);
    bool lacks_odd_ends; /* optional: fc_lacks_odd_ends holds of the text that the cells are in */
} fc_frame;

/* How rows are dealt into shares. */
typedef struct {
    size_t count;       /* 0 or 1: there is one share */
    const double *ends; /* rising, from 0 to 1: a row goes to the first that its hash is below */
    size_t cell;        /* its slot, or FC_WHOLE_ROW */
    uint64_t seed;
    bool first_only; /* the other shares' rows are passed over */
} fc_split;

static inline size_t fc_share_count(const fc_split *split) {
    return split->first_only ? 1 : FC_MAX(split->count, 1);
}

/* A batch that has been evaluated. */
typedef struct {
    fc_batch batch;
    fc_block *blocks; /* one for each of the program's outputs */
} fc_rows;

/* How many more rows may be taken, and how many more bad ones skipped. */
typedef struct {
    uint64_t rows;
    uint64_t errors;
} fc_budget;

typedef struct {
    uint32_t row; /* in the frame */
    uint32_t share;
    const fc_fault *fault; /* NULL for a good row */
} fc_entry;

/* What came of one step or output in a traced row. Both are NULL if it has a value. */
typedef struct {
    const fc_fault *fault;   /* its own */
    const fc_node *waits_on; /* a faulty step that it depends on */
} fc_outcome;

/* One caller's scratch memory and results. Set `program`, any of the next four, and zero the rest.
 */
typedef struct {
    const fc_program *program;
    fc_simd simd;
    fc_split split;
    void (*vet)(void *context, fc_rows *rows); /* marks the rows that their taker could not take */
    void *vet_context;

    size_t size; /* the rows to try at once: it adapts to what their values weigh */
    fc_arena values;
    fc_arena reasons;

    /* The window last evaluated. */
    fc_entry entries[FC_WINDOW_ROWS];
    size_t count;
    size_t end; /* the row after it */
    uint64_t left_out[FC_LEFT_OUT_KINDS];
    bool is_fatal;   /* its last entry's fault ends the job, however many errors are allowed */
    fc_rows *shares; /* the good rows; a share without any has `batch.rows` 0 */
} fc_window;

/* Evaluates rows from `start` on. The window ends at the last row that the budget allows, or at the
 * first bad row that it does not. */
fc_status fc_evaluate(fc_window *window, const fc_frame *frame, size_t start, fc_budget budget,
                      fc_error *error) FC_CHECKED;
/* Evaluates one sound row, but goes on after a fault with all that does not depend on it. There is
 * an outcome for each step, and then for each output. All lives until the window is used again. */
fc_status fc_trace(fc_window *window, const fc_frame *frame, uint32_t row, fc_rows *rows,
                   fc_outcome **outcomes, fc_error *error) FC_CHECKED;
void fc_window_free(fc_window *window);
