/* The numbers of an embedding: loaded from an .npy file, or random. */
#pragma once

#include "model/column/column.h"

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
    const float *numbers; /* of a file; a program makes those of a random table */
    fc_random_table random;
} fc_embedding_table;

/* Reads `initializer`, once the table of members has read the rest. */
void fc_embedding_table_read(fc_embedding_table *table, const char *column, fc_scope *scope);
/* The first member in which two declarations of a table differ, or NULL. */
const char *fc_embedding_table_difference(const fc_embedding_table *a, const fc_embedding_table *b);
/* Loads or sizes the table for the column's ids. */
void fc_embedding_table_bind(fc_embedding_table *table, const fc_node *column, fc_scope *scope);
bool fc_embedding_table_generate(const fc_embedding_table *table, fc_buffer *out) FC_CHECKED;
