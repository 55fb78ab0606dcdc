/* Finds one row of a file, without evaluating those before it. */
#ifndef FEATCOL_TOOL_EXPLAIN_FIND_H
#define FEATCOL_TOOL_EXPLAIN_FIND_H

#include "csv/reader.h"
#include "csv/table.h"
#include "spec/plan.h"

typedef struct {
    const char *path; /* "-" is standard input */
    fc_simd simd;
    uint64_t row;  /* from 1; bad rows count, and what a run passes over does not */
    uint64_t line; /* if not 0, the row is the one that this line is part of instead */
} fc_row_query;

/* All zeros is an empty one. It must not be moved. */
typedef struct {
    const fc_record *record; /* of the table */
    fc_table table;
    uint64_t row;
    uint64_t line;     /* the record's first */
    bool is_malformed; /* its cells cannot be bound to names */
    fc_error why;

    fc_chunk chunk;
    fc_reader reader;
    atomic_bool never_stopped;
} fc_found_row;

/* Free `found` whatever the outcome. */
fc_status fc_find_row(const fc_plan *plan, const fc_row_query *query, fc_found_row *found,
                      fc_error *error) FC_CHECKED;
/* Fails with FC_BAD_DATA and "FILE:LINE: reason". */
fc_status fc_fail_at_row(const fc_found_row *found, const char *reason, fc_error *error);
void fc_found_row_free(fc_found_row *found);

#endif
