/* For each id that occurs, and each fold: how many numbers came, and their exact sum. The sums are
 * integers, so the order of adding cannot matter. All have the same limbs: those that the numbers
 * so far can reach, which are two or three for the usual labels. */
#pragma once

#include "base/words.h"

/* Set `folds`, and zero the rest. */
typedef struct {
    size_t folds;
    size_t first_limb, limb_count;
    fc_words ids;    /* each as its 8 bytes; its number here is its place */
    fc_buffer cells; /* for each place and fold, of uint64_t: a count, then the sum's limbs */
} fc_sums;

typedef struct {
    int64_t id;
    size_t fold;
    double number; /* finite */
} fc_addend;

typedef struct {
    double count, sum;
} fc_subtotal;

/* The ids from `first` up to but not including `end` rise by `step`. */
typedef struct {
    uint64_t first, end, step;
} fc_id_move;

/* Each id's place, or -1. NULL if the arena gives no memory. */
int64_t *fc_sums_find(const fc_sums *sums, const int64_t *ids, size_t count, fc_arena *arena);
/* Returns false if memory ran out. */
bool fc_sums_add(fc_sums *sums, const fc_addend *addends, size_t count,
                 fc_arena *scratch) FC_CHECKED;
/* For each fold, what the id at that place has in the others, or in all if there is only one. */
void fc_sums_of_other_folds(const fc_sums *sums, size_t place, fc_subtotal *subtotals);

/* Appends the sums as 64-bit words, which depend only on what was added. A failure shows in the
 * buffer. */
void fc_sums_write(const fc_sums *sums, fc_buffer *out);
/* Adds written sums. FC_BAD_DATA if they are none, and FC_SYSTEM if memory ran out. */
fc_status fc_sums_read(fc_sums *sums, fc_text written, fc_id_move move) FC_CHECKED;
void fc_sums_free(fc_sums *sums);
