#ifndef FEATCOL_COLUMN_EMBEDDING_H
#define FEATCOL_COLUMN_EMBEDDING_H

#include "column/embedding_table.h"

typedef enum { FC_COMBINE_MEAN, FC_COMBINE_SUM, FC_COMBINE_SQRTN } fc_combiner;

typedef struct {
    fc_combiner combiner;
    float max_norm; /* 0 if there is none */
    fc_embedding_table declared;
    fc_embedding_table *table; /* the first declaration of the table, which holds its numbers */
    const fc_column *owner;    /* whose that is */
    bool is_shared;
} fc_embedding_options;

#endif
