/* Named columns of typed values, as frames for a program. */
#pragma once

#include "model/evaluate.h"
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
    bool *is_read;       /* [position] */
} fc_typed_binding;

/* Fails with FC_BAD_DATA if a name is absent. It does nothing if these names are bound already. */
fc_status fc_typed_bind(fc_typed_binding *binding, const fc_program *program, fc_names names,
                        fc_error *error) FC_CHECKED;
/* Refuses a column that is read, or with `all` any column, whose type no field takes. */
fc_status fc_typed_vet(const fc_typed_binding *binding, const fc_typed_table *table, bool all,
                       fc_error *error) FC_CHECKED;

/* A table's rows from `first` on. */
typedef struct {
    const fc_typed_table *table;
    const uint32_t *positions;
    size_t first;

} fc_typed_rows;

fc_frame fc_typed_frame(fc_typed_rows *rows, size_t count);
/* One row's value in the column at that position. */
featcol_value fc_typed_value(const fc_typed_rows *rows, size_t position, size_t row,
                             fc_arena *arena);
