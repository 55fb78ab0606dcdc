#include "source/typed/table.h"

#include "base/hash.h"
#include "model/absent.h"
#include "source/typed/coded.h"

fc_status fc_table_of_columns(fc_names names, const featcol_column *columns, const bool *is_read,
                              fc_arena *arena, fc_typed_table *table, fc_error *error) {
    fc_array *arrays = fc_arena_zeroed(arena, names.count, sizeof *arrays);
    if (arrays == NULL)
        return fc_fail_memory(error);
    *table = (fc_typed_table){names, arrays, 1};
    for (size_t i = 0, longer = 0; i < names.count; i++) {
        const featcol_column unread = {FEATCOL_NOTHING, columns[i].length};
        FC_TRY(fc_array_of_column(&arrays[i], is_read == NULL || is_read[i] ? &columns[i] : &unread,
                                  names.names[i], arena, error));
        if (columns[i].length == 1 || columns[i].length == table->rows)
            continue;
        if (table->rows != 1)
            return fc_fail(error, FC_BAD_DATA,
                           "%s has %zu rows, but %s has %zu; give each name the same number, or "
                           "one value for all rows",
                           FC_QUOTE(names.names[longer]), table->rows, FC_QUOTE(names.names[i]),
                           columns[i].length);
        table->rows = columns[i].length;
        longer = i;
    }
    return FC_OK;
}

static fc_status fail_unbound(const fc_program *program, fc_names names, fc_text wanted,
                              uint32_t position, fc_arena *arena, fc_error *error) {
    if (position == FC_NAME_AMBIGUOUS)
        return fc_fail(error, FC_BAD_DATA, "more than one column is named %s; rename one",
                       FC_QUOTE(wanted));
    fc_nearest nearest = fc_nearest_name(names, wanted);
    const char *advice = fc_advise_on_absent(program, names, &nearest, arena);
    if (advice == NULL)
        return fc_fail_memory(error);
    return fc_fail(error, FC_BAD_DATA, "the input has no name %s; %s (a missing value is a null)",
                   FC_QUOTE(wanted), advice);
}

fc_status fc_typed_bind(fc_typed_binding *binding, const fc_program *program, fc_names names,
                        fc_error *error) {
    if (binding->positions != NULL && fc_names_equal(binding->names, names))
        return FC_OK;
    fc_arena *arena = &binding->arena;
    fc_arena_reset(arena, SIZE_MAX);
    fc_wanted wanted = fc_program_wanted(program);
    uint32_t *positions = fc_arena_alloc(arena, program->cell_count, sizeof *positions);
    binding->fell_back = fc_arena_zeroed(arena, program->cell_count, sizeof(bool));
    binding->names = fc_names_copy(names, arena);
    binding->positions = NULL;
    binding->is_read = fc_arena_zeroed(arena, names.count, sizeof(bool));
    if (positions == NULL || arena->out_of_memory ||
        !fc_match_wanted(names, &wanted, positions, binding->fell_back))
        return fc_fail_memory(error);
    for (size_t slot = 0; slot < program->cell_count; slot++) {
        if (positions[slot] >= FC_NAME_AMBIGUOUS)
            return fail_unbound(program, names, program->cells[slot], positions[slot], arena,
                                error);
        binding->is_read[positions[slot]] = true;
    }
    FC_TRY(fc_check_unjoined(program->model, names, error));
    binding->positions = positions;
    return FC_OK;
}

fc_status fc_typed_vet(const fc_typed_binding *binding, const fc_typed_table *table, bool all,
                       fc_error *error) {
    for (size_t i = 0; i < table->names.count; i++) {
        const fc_array *column = &table->columns[i];
        if (column->read != NULL || !fc_typed_is_wanted(binding, table, i, all))
            continue;
        return fc_fail(error, FC_BAD_DATA, "the column %s is %s, which no field takes; %s",
                       FC_QUOTE(table->names.names[i]), (const char *)column->values,
                       column->is_struct ? "name one of its members, as in \"a.b\""
                       : binding->is_read[i]
                           ? "cast it to text, numbers, times or lists of those"
                           : "cast or drop it, since a split or a sample hashes every column");
    }
    return FC_OK;
}

fc_status fc_typed_admit(fc_typed_binding *binding, const fc_source_request *request,
                         const fc_typed_table *table, fc_buffer *first_fallbacks, fc_error *error) {
    FC_TRY(fc_typed_bind(binding, request->program, table->names, error));
    FC_TRY(fc_check_fallbacks(request->program, binding->fell_back, first_fallbacks, error));
    return fc_typed_vet(binding, table, request->hashes_whole_rows, error);
}

static inline size_t index_in(const fc_typed_rows *self, const fc_array *column, size_t row) {
    return column->length == 1 ? 0 : self->first + row;
}

featcol_value fc_typed_value(const fc_typed_rows *rows, size_t position, size_t row,
                             fc_arena *arena) {
    const fc_array *column = &rows->table->columns[position];
    featcol_value value = {FEATCOL_IS_NULL};
    fc_array_read(column, index_in(rows, column, row), arena, &value);
    return value;
}

static const featcol_value *gather(void *context, size_t slot, const uint32_t *rows, size_t count,
                                   fc_arena *arena) {
    const fc_typed_rows *self = context;
    const fc_array *column = &self->table->columns[self->positions[slot]];
    size_t first = index_in(self, column, rows[0]);
    if (column->read == FC_READERS[FEATCOL_VALUE] && column->nulls == NULL &&
        index_in(self, column, rows[count - 1]) - first == count - 1)
        return (const featcol_value *)column->values + first;
    featcol_value *values = fc_arena_alloc(arena, count, sizeof *values);
    if (values == NULL)
        return NULL;
    if (column->length == 1) {
        fc_array_read(column, 0, arena, values);
        for (size_t i = 1; i < count; i++)
            values[i] = values[0];
    } else {
        fc_array_read_rows(column, self->first, rows, count, arena, values);
    }
    return arena->over_limit || arena->out_of_memory ? NULL : values;
}

static bool gather_numbers(void *context, size_t slot, const uint32_t *rows, size_t count,
                           fc_arena *arena, fc_value *numbers) {
    const fc_typed_rows *self = context;
    const fc_array *column = &self->table->columns[self->positions[slot]];
    return column->length > 1 && rows[count - 1] - rows[0] == count - 1 &&
           fc_array_numbers(column, self->first + rows[0], count, arena, numbers);
}

static fc_coded gather_entries(void *context, size_t slot, const uint32_t *rows, size_t count,
                               fc_arena *arena) {
    const fc_typed_rows *self = context;
    const size_t position = self->positions[slot];
    return fc_read_coded(self->shelf, position, &self->table->columns[position], self->first, rows,
                         count, arena);
}

/* A value is spelt in memory of its own, so that neither its size nor the window's limit counts. */
static void hash_column(const fc_typed_rows *self, size_t position, const uint32_t *rows,
                        size_t count, fc_arena *scratch, uint64_t *hashes) {
    for (size_t at = 0; at < count && !scratch->out_of_memory; at++) {
        if (scratch->used > FC_MIB)
            fc_arena_reset(scratch, 2 * FC_MIB);
        const featcol_value value = fc_typed_value(self, position, rows[at], scratch);
        const fc_text text = value.kind == FEATCOL_IS_TEXT
                                 ? fc_text_in(&value)
                                 : fc_spell(&value, FC_MAX_RECORD_BYTES, scratch);
        if (!scratch->out_of_memory)
            hashes[at] = fc_xxh3(text.data, text.size, hashes[at]);
    }
}

static bool hash_rows(void *context, size_t slot, const uint32_t *rows, size_t count,
                      fc_arena *arena, uint64_t *hashes) {
    const fc_typed_rows *self = context;
    fc_arena scratch = {0};
    if (slot != FC_WHOLE_ROW)
        hash_column(self, self->positions[slot], rows, count, &scratch, hashes);
    for (size_t i = 0; slot == FC_WHOLE_ROW && i < self->table->names.count; i++)
        if (!self->table->columns[i].is_struct)
            hash_column(self, i, rows, count, &scratch, hashes);
    arena->out_of_memory |= scratch.out_of_memory;
    fc_arena_free(&scratch);
    return !arena->out_of_memory;
}

fc_text fc_typed_record(const fc_typed_rows *rows, const bool *is_shown, size_t row,
                        fc_arena *arena) {
    const size_t count = rows->table->names.count;
    fc_arena_reset(arena, FC_MIB);
    featcol_value *values = fc_arena_alloc(arena, count, sizeof *values);
    featcol_value list = {FEATCOL_IS_LIST, .as.list = {values}};
    for (size_t i = 0; values != NULL && i < count; i++)
        if (is_shown == NULL || is_shown[i])
            values[list.as.list.count++] = fc_typed_value(rows, i, row, arena);
    fc_text spelt = fc_spell(&list, FC_MAX_RECORD_BYTES, arena);
    return arena->out_of_memory ? fc_text_of("") : spelt;
}

fc_frame fc_typed_frame(fc_typed_rows *rows, size_t count) {
    return (fc_frame){rows,
                      count,
                      .hash = hash_rows,
                      .values = gather,
                      .numbers = gather_numbers,
                      .entries = rows->shelf != NULL ? gather_entries : NULL};
}
