/* Named columns of typed values, as frames for a program. */
#pragma once

#include "source/source.h"
#include "source/typed/array.h"

/* Each column has `rows` values, or one that serves them all. */
typedef struct {
    fc_names names;
    const fc_array *columns;
    size_t rows;
} fc_typed_table;

/* Views of the library's own columns, one for each name. They borrow from the arena. Unless
 * `is_read` is NULL, of a column that it does not mark only the length counts. */
fc_status fc_table_of_columns(fc_names names, const featcol_column *columns, const bool *is_read,
                              fc_arena *arena, fc_typed_table *table, fc_error *error) FC_CHECKED;

/* Where a program's cells are among some names. All zeros is bound to none. */
typedef struct {
    fc_arena arena;
    fc_names names;      /* a copy */
    uint32_t *positions; /* [slot of a cell]; NULL while nothing is bound */
    bool *fell_back;     /* likewise: whether that is its fallback's */
    bool *is_read;       /* [position] */
} fc_typed_binding;

/* Fails with FC_BAD_DATA if a name is absent. It does nothing if these names are bound already. */
fc_status fc_typed_bind(fc_typed_binding *binding, const fc_program *program, fc_names names,
                        fc_error *error) FC_CHECKED;
/* Whether the column is read or, with `all`, is a cell of the row. */
static inline bool fc_typed_is_wanted(const fc_typed_binding *binding, const fc_typed_table *table,
                                      size_t position, bool all) {
    return binding->is_read[position] || (all && !table->columns[position].is_struct);
}
/* Refuses such a column if no field takes its type. */
fc_status fc_typed_vet(const fc_typed_binding *binding, const fc_typed_table *table, bool all,
                       fc_error *error) FC_CHECKED;
/* Both, for one of a job's tables, and fc_check_fallbacks. */
fc_status fc_typed_admit(fc_typed_binding *binding, const fc_source_request *request,
                         const fc_typed_table *table, fc_buffer *first_fallbacks,
                         fc_error *error) FC_CHECKED;

/* A table's rows from `first` on. */
typedef struct {
    const fc_typed_table *table;
    const uint32_t *positions;
    size_t first;
    struct fc_shelf *shelf; /* NULL, or where the columns' dictionaries are kept */
} fc_typed_rows;

fc_frame fc_typed_frame(fc_typed_rows *rows, size_t count);
/* One row's value in the column at that position. */
featcol_value fc_typed_value(const fc_typed_rows *rows, size_t position, size_t row,
                             fc_arena *arena);
/* The list of the row's values, or of those marked, as a text. It resets the arena, and is empty if
 * that gives no memory. */
fc_text fc_typed_record(const fc_typed_rows *rows, const bool *is_shown, size_t row,
                        fc_arena *arena);
