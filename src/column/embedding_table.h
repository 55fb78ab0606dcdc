/* The numbers of an embedding: loaded from an .npy file, or random. */
#ifndef FEATCOL_COLUMN_EMBEDDING_TABLE_H
#define FEATCOL_COLUMN_EMBEDDING_TABLE_H

#include "column/column.h"

typedef enum { FC_TABLE_FILE, FC_TABLE_TRUNCATED_NORMAL, FC_TABLE_UNIFORM } fc_table_origin;

typedef struct {
    const char *name;
    int64_t dimension;
    fc_table_origin origin;
    const char *weights; /* the file, as the spec names it */
    int64_t seed;
    double low, high;

    int64_t rows;
    fc_buffer storage;
    const float *numbers; /* NULL until a random table is generated */
    fc_random_table random;
} fc_embedding_table;

/* Reads `table`, `dimension`, `weights`, `initializer` and `seed`. */
void fc_embedding_table_read(fc_embedding_table *table, const char *column, fc_scope *scope);
/* The first member in which two declarations of a table differ, or NULL. */
const char *fc_embedding_table_difference(const fc_embedding_table *a, const fc_embedding_table *b);
/* Loads or sizes the table for the column's ids. */
void fc_embedding_table_bind(fc_embedding_table *table, const fc_column *column, fc_scope *scope);
fc_status fc_embedding_table_generate(fc_embedding_table *table, fc_error *error) FC_CHECKED;

#endif
