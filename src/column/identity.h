#ifndef FEATCOL_COLUMN_IDENTITY_H
#define FEATCOL_COLUMN_IDENTITY_H

#include "column/categorical.h"

typedef struct {
    int64_t num_buckets;
    int64_t default_value; /* -1 if there is none */
    bool modulo;
    fc_missing_policy missing;
} fc_identity_options;

#endif
