#ifndef FEATCOL_COLUMN_BUCKETIZED_H
#define FEATCOL_COLUMN_BUCKETIZED_H

#include "column/categorical.h"

typedef struct {
    size_t count;
    /* The boundaries, rounded to the input's kind. For int64 they are in `integers`, rounded up:
     * that keeps "boundary <= value" as it was. */
    double *numbers;
    int64_t *integers;
    int64_t fit_buckets; /* 0 without a `fit` member */
} fc_bucketized_options;

#endif
