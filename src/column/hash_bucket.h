#ifndef FEATCOL_COLUMN_HASH_BUCKET_H
#define FEATCOL_COLUMN_HASH_BUCKET_H

#include "base/hash.h"
#include "column/categorical.h"

typedef struct {
    fc_hash_kind hash;
    fc_missing_policy missing;
} fc_hash_bucket_options;

#endif
