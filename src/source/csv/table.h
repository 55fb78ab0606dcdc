/* A scanned chunk as rows: which records are data, and their cells column by column. */
#pragma once

#include "source/csv/header.h"

/* Set the first two members, and zero the rest. */
typedef struct {
    const fc_dialect *dialect;
    fc_simd simd;
    const fc_binding *binding;
    fc_text text;
    fc_scan scan;
    bool suspect[256]; /* the first bytes of the records that may be empty or a header */
} fc_table;

/* Scans the text, which the table borrows. Returns false if memory ran out. */
bool fc_table_load(fc_table *table, const fc_binding *binding, fc_text text) FC_CHECKED;

/* Whether the record is no data, but spells the header or the spec's `names` again. */
bool fc_table_repeats_header(const fc_table *table, const fc_record *record);

/* The members of a frame whose `self` is a table. */
size_t fc_table_sift(void *self, size_t first, size_t most, fc_odd_row *odd);
const fc_text *fc_table_cells(void *self, size_t slot, const uint32_t *rows, size_t count,
                              fc_arena *arena);
bool fc_table_hash(void *self, size_t slot, const uint32_t *rows, size_t count, fc_arena *arena,
                   uint64_t *hashes);
