/* The rows of a joined table, found by their keys. A row takes the bytes of its key and its kept
 * cells, one more for each cell (two if it is over 255 bytes), and at most 24 others. */
#pragma once

#include "base/buffer.h"

/* Set `cell_count`, and zero the rest. Any number of threads may read it at once. */
typedef struct {
    size_t cell_count;
    size_t rows;
    fc_buffer records; /* each: the width of an end, its parts' ends, and their bytes */
    fc_buffer starts;  /* a size_t for each record */
    uint32_t *slots;   /* a row plus one, or 0 */
    size_t slot_count; /* 0 or a power of two, unless it is direct */
    bool is_direct;    /* a key's slot is its distance from the lowest */
    int64_t lowest;
} fc_side_table;

#define FC_MAX_TABLE_ROWS ((size_t)UINT32_MAX - 1)

/* All keys have slack. This gives the key's row, which is the earlier `rows` if it is new; -1 if
 * memory ran out. */
int64_t fc_side_table_add(fc_side_table *table, fc_text key, uint64_t line,
                          const fc_text *cells) FC_CHECKED;
/* For a finished table whose keys are an int64 each: makes it direct, if they are dense enough for
 * that to take no more memory. Returns false if memory ran out. */
bool fc_side_table_try_direct(fc_side_table *table) FC_CHECKED;
/* For a direct table, in place of the next. */
void fc_side_table_index(const fc_side_table *table, const int64_t *keys, size_t count,
                         int64_t *rows);
/* Gives each key's row, or -1, with their cache misses overlapped. */
void fc_side_table_find(const fc_side_table *table, const fc_text *keys, size_t count,
                        int64_t *rows);
/* One cell of each of the rows, and an empty text for a negative one. All have slack. */
void fc_side_table_cells(const fc_side_table *table, size_t cell, const int64_t *rows, size_t count,
                         fc_text *texts);
uint64_t fc_side_table_line(const fc_side_table *table, size_t row);
void fc_side_table_free(fc_side_table *table);
