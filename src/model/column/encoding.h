/* What `count` and `target_mean` have in common: a number for each id of a categorical column,
 * which follows from sums that a fit keeps in a file. */
#pragma once

#include "model/column/column.h"
#include "model/node/learner.h"
#include "stats/sums.h"

/* Each row that teaches is also added under this, which is no column's id. */
#define FC_ALL_ROWS INT64_MAX

#define FC_TARGET_CHECKSUM "target_checksum"

/* Its inputs are the categorical column and, if there are several folds, the field `fold_by`. */
typedef struct {
    int64_t folds;
    double smoothing;
    const fc_json *file; /* the member that names it; NULL if there is none */
    const char *checksum;
    const char *target_checksum; /* NULL if the sums may be of any target */
    fc_sums sums;                /* under the ids that its source has now */
    double *values; /* for each fold: first of an id without sums, then of each place in those */
} fc_encoding;

extern const fc_learner_type FC_ENCODING_LEARNER;

/* Each row's fold. NULL if the arena gives no memory. */
const uint64_t *fc_encoding_folds(const fc_node *column, fc_batch *batch);
/* Gives, for each fold, what all rows have in the others. Returns false if there are no rows. */
bool fc_encoding_totals(const fc_sums *sums, fc_subtotal *totals) FC_CHECKED;
/* What all rows have in all folds. */
fc_subtotal fc_encoding_total(const fc_sums *sums);

enum { FC_MOST_FOLDS = 1000 };

/* Appends the column's file, and gives its checksum. A failure shows in the buffer. */
uint64_t fc_encoding_write(const fc_node *column, const fc_sums *sums, fc_buffer *out);
/* Reads that into the column's sums. */
bool fc_encoding_load(const fc_node *column, fc_scope *scope);
