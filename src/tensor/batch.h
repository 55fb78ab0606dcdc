/* A run of rows on its way through one worker: its values, its scratch memory and its bad rows. */
#pragma once

#include "base/buffer.h"
#include "base/cpu.h"
#include "tensor/dictionary.h"
#include "tensor/typed.h"
#include "tensor/value.h"

/* What the summary and the manifest report of one field or column. */
typedef struct {
    uint64_t values;  /* items seen, missing ones too */
    uint64_t missing; /* an empty list counts as one */
    uint64_t oov;
    uint64_t rounded;  /* whole numbers that a float32 field could not hold */
    uint64_t narrowed; /* whole numbers of a column that an output's float dtype could not hold */
    uint64_t signs;    /* a bit for each kind of doubtful word that a field has given */
} fc_tally;

static inline double fc_rate(uint64_t part, uint64_t whole) {
    return whole > 0 ? (double)part / (double)whole : 0;
}

static inline void fc_tally_add(fc_tally *tally, const fc_tally *more) {
    tally->values += more->values;
    tally->missing += more->missing;
    tally->oov += more->oov;
    tally->rounded += more->rounded;
    tally->narrowed += more->narrowed;
    tally->signs |= more->signs;
}

/* Why a row is bad. */
typedef struct {
    const char *code;
    const char *node; /* the field, column or output; NULL if the source found it */
    const char *reason;
    size_t cause_size; /* as in an fc_error */
} fc_fault;

#define FC_NO_SLOT UINT32_MAX

/* What a program tells the kernels: above all, where in its batches things lie. */
typedef struct {
    uint32_t *of_nodes;  /* [node's index]: its slot, or FC_NO_SLOT */
    uint32_t *of_cells;  /* [cell of the model]: likewise */
    fc_buffer *prepared; /* [node's index] */
    bool stands_in;      /* this is a fit, so the nodes that await it give stand-ins */
    int64_t stand_in_id; /* theirs, where a row may have several */
} fc_slots;

/* Kernels return false only when the arena gives no memory. That is how a batch learns that it is
 * too large: the evaluator then starts again with fewer rows. */
typedef struct {
    size_t rows;
    fc_arena *arena;
    fc_simd simd;
    bool is_ascii; /* no cell has a byte above 127 */
    fc_slots slots;
    const fc_text **cells;         /* [slot of a cell][row] */
    const featcol_value **typed;   /* likewise, if the rows are typed; fields then read these */
    fc_coded *coded;               /* NULL, or for each cell's slot its entries, if it has those */
    fc_value *values;              /* [slot of a node] */
    fc_tally *tallies;             /* likewise */
    const uint64_t **fingerprints; /* likewise: its strings' FarmHashes, once one has asked */
    const fc_fault **faults;       /* [row]: NULL if it is good */
    size_t fault_count;
    const char *node; /* the name of what is being evaluated */
    /* If the rows here are parts of the input's rows (the steps of a sequence): whose each is. */
    const uint32_t *owners;
    bool lacks_odd_ends; /* as in its frame */
} fc_batch;

static inline void *fc_batch_alloc(fc_batch *batch, size_t count, size_t item_size) {
    return fc_arena_alloc(batch->arena, count, item_size);
}

static inline void *fc_batch_zeroed(fc_batch *batch, size_t count, size_t item_size) {
    return fc_arena_zeroed(batch->arena, count, item_size);
}

/* Gives a value the layout of another. If it `is_single`, a row's one item serves each of the
 * other's. Else a row of another length is missing. Returns false if the arena gives no memory. */
bool fc_batch_spread(fc_batch *batch, const fc_value *layout, bool is_single,
                     fc_value *value) FC_CHECKED;

/* A copy with its own reason; NULL if the arena gives no memory. */
const fc_fault *fc_fault_copy(fc_fault fault, fc_arena *arena);

/* Makes the fault of the row at that place the error. */
fc_status fc_fail_with_fault(fc_error *error, const fc_fault *fault, fc_location where);

/* Marks a row as bad, unless it already is. The kernel goes on, with any harmless value. */
void fc_batch_reject(fc_batch *batch, size_t row, const char *code, const char *format, ...)
    FC_PRINTF(4) __attribute__((cold));

/* The same for the row that holds an item of a value. */
#define fc_batch_reject_item(batch, value, item, ...)                                              \
    fc_batch_reject(batch, fc_value_row_of(value, (batch)->rows, item), __VA_ARGS__)
