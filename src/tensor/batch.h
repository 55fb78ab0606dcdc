/* A run of rows on its way through one worker: its values, its scratch memory and its bad rows. */
#ifndef FEATCOL_TENSOR_BATCH_H
#define FEATCOL_TENSOR_BATCH_H

#include "base/arena.h"
#include "base/cpu.h"
#include "tensor/value.h"

/* What the summary and the manifest report of one field or column. */
typedef struct {
    uint64_t values;  /* items seen, missing ones too */
    uint64_t missing; /* an empty list counts as one */
    uint64_t oov;
    uint64_t rounded;  /* whole numbers that a float32 field could not hold */
    uint64_t narrowed; /* whole numbers of a column that an output's float dtype could not hold */
} fc_tally;

static inline void fc_tally_add(fc_tally *tally, const fc_tally *more) {
    tally->values += more->values;
    tally->missing += more->missing;
    tally->oov += more->oov;
    tally->rounded += more->rounded;
    tally->narrowed += more->narrowed;
}

/* Kernels return false only when the arena gives no memory. That is how a batch learns that it is
 * too large: the engine then starts again with fewer rows. */
typedef struct {
    size_t rows;
    fc_arena *arena;
    fc_simd simd;
    bool is_ascii;                 /* no cell has a byte above 127 */
    fc_text **cells;               /* [cell of the plan][row], trimmed and unquoted */
    fc_value *values;              /* [slot of a field or column] */
    fc_tally *tallies;             /* likewise */
    const uint64_t **fingerprints; /* likewise: a string field's FarmHashes, once one has asked */
    const char **faults;           /* [row]: why it is bad, or NULL */
    size_t fault_count;
    /* If the rows here are parts of the input's rows (the steps of a sequence): whose each is. */
    const uint32_t *owners;
} fc_batch;

/* A batch with nothing evaluated yet, set for the portable kernels and for any bytes. */
bool fc_batch_start(fc_batch *batch, size_t rows, size_t cells, size_t slots,
                    fc_arena *arena) FC_CHECKED;

static inline void *fc_batch_alloc(fc_batch *batch, size_t count, size_t item_size) {
    return fc_arena_alloc(batch->arena, count, item_size);
}

static inline void *fc_batch_zeroed(fc_batch *batch, size_t count, size_t item_size) {
    return fc_arena_zeroed(batch->arena, count, item_size);
}

/* Marks a row as bad, unless it already is. The kernel goes on, with any harmless value. */
void fc_batch_reject(fc_batch *batch, size_t row, const char *format, ...) FC_PRINTF(3)
    __attribute__((cold));

/* The same for the row that holds an item of a value. */
#define fc_batch_reject_item(batch, value, item, ...)                                              \
    fc_batch_reject(batch, fc_value_row_of(value, (batch)->rows, item), __VA_ARGS__)

#endif
