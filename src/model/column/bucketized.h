#pragma once

#include "model/column/categorical.h"
#include "model/node/learner.h"

typedef struct {
    size_t count;
    /* The boundaries, rounded to the input's kind. For int64 they are in `integers`, rounded up:
     * that keeps "boundary <= value" as it was. */
    double *numbers;
    int64_t *integers;
    fc_missing_policy missing;
    int64_t fit_buckets; /* 0 without a `fit` member */
} fc_bucketized_options;

extern const fc_learner_type FC_BUCKETIZED_LEARNER;
