/* Which of a file's columns are read, and where the program's cells then are. */
#pragma once

#include "source/columnar/file.h"
#include "source/csv/order.h"

/* It starts as zeros, and owns only its arena. */
typedef struct {
    fc_arena arena;
    fc_typed_table
        all; /* the file's own columns, which are valid while it is open; then its folders' */
    size_t own_count;
    fc_names read;       /* in the order in which a whole row is hashed */
    uint32_t *picked;    /* where each of those is in `all` */
    uint32_t *positions; /* [slot of a cell]: where it is in `read` */
} fc_read_plan;

/* What is kept from one file to the next. It starts as zeros. */
typedef struct {
    fc_typed_binding binding;
    fc_buffer first_fallbacks;
    fc_cell_orders orders;
} fc_planner;

/* Also selects the columns in the file, which is the request's input of that number. */
fc_status fc_plan_reading(fc_read_plan *plan, fc_columnar_file *file,
                          const fc_source_request *request, size_t path, fc_planner *planner,
                          fc_error *error) FC_CHECKED;
/* The columns that are read: a decoded batch's, and the folders'. It borrows from all three. */
fc_status fc_planned_table(const fc_read_plan *plan, const fc_arrow_batch *batch, fc_arena *arena,
                           fc_typed_table *table, fc_error *error) FC_CHECKED;
