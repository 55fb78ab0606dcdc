#ifndef FEATCOL_COLUMN_CROSSED_H
#define FEATCOL_COLUMN_CROSSED_H

#include "column/column.h"

/* Once bound, the column's inputs are its keys in the order in which they are hashed. */
typedef struct {
    fc_input *listed; /* the keys as written, with nested crosses replaced by theirs once bound */
    size_t listed_count;
    uint64_t hash_key;
    bool sparse_keys; /* "raw_keys": "sparse" */
} fc_crossed_options;

#endif
