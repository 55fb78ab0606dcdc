/* Columns that are dictionary-encoded, as the evaluator takes them. */
#pragma once

#include "source/typed/array.h"
#include "tensor/dictionary.h"

/* A dictionary for each column of some tables that all have the same ones. Any number of threads
 * may use it. All zeros may be freed. */
typedef struct fc_shelf {
    struct fc_shelf_place *places;
    size_t count;
} fc_shelf;

bool fc_shelf_start(fc_shelf *shelf, size_t columns) FC_CHECKED;
void fc_shelf_free(fc_shelf *shelf);

/* The entries of some rows, which count from `first`, of the column at that position. Zeros if they
 * must be read as values after all, or if the arena gives no memory. */
fc_coded fc_read_coded(fc_shelf *shelf, size_t position, const fc_array *column, size_t first,
                       const uint32_t *rows, size_t count, fc_arena *arena);
