#include "source/columnar/plan.h"

#include "source/columnar/folder.h"

static bool has_name(fc_names names, fc_text name) {
    for (size_t i = 0; i < names.count; i++)
        if (fc_text_equal_ignoring_case(names.names[i], name))
            return true;
    return false;
}

/* Some writers keep a partition's column in the files too. That one has a type, so it wins. */
static fc_status list_columns(fc_read_plan *self, const fc_arrow_batch *empty,
                              const fc_inputs *inputs, size_t path, fc_error *error) {
    fc_arena *arena = &self->arena;
    fc_typed_table own;
    FC_TRY(fc_arrow_table(&empty->schema, &empty->array, arena, &own, error));
    fc_partition *partitions = NULL;
    const size_t added = fc_partitions_of(inputs, path, arena, &partitions);
    fc_text *names = fc_arena_alloc(arena, own.names.count + added, sizeof *names);
    fc_array *columns = fc_arena_alloc(arena, own.names.count + added, sizeof *columns);
    if (names == NULL || columns == NULL)
        return fc_fail_memory(error);
    size_t count = self->own_count = own.names.count;
    for (size_t i = 0; i < count; i++) {
        names[i] = (fc_text){fc_arena_copy(arena, own.names.names[i]), own.names.names[i].size};
        columns[i] = own.columns[i];
    }
    for (size_t i = 0; i < added && !arena->out_of_memory; i++) {
        if (has_name((fc_names){names, count}, partitions[i].name))
            continue;
        names[count] = partitions[i].name;
        columns[count++] = (fc_array){FC_READERS[FEATCOL_VALUE], 1, .values = &partitions[i].value};
    }
    self->all = (fc_typed_table){{names, count}, columns};
    return arena->out_of_memory ? fc_fail_memory(error) : FC_OK;
}

static fc_status pick_columns(fc_read_plan *self, const fc_source_request *request,
                              const fc_typed_binding *binding, fc_cell_orders *orders,
                              fc_error *error) {
    const fc_names all = self->all.names;
    const bool hashes = request->hashes_whole_rows;
    const size_t cell_count = request->program != NULL ? request->program->cell_count : 0;
    uint32_t *order = self->picked = fc_arena_alloc(&self->arena, all.count, sizeof *order);
    uint32_t *ranks = fc_arena_alloc(&self->arena, all.count, sizeof *ranks);
    fc_text *names = fc_arena_alloc(&self->arena, all.count, sizeof *names);
    self->positions = fc_arena_alloc(&self->arena, cell_count, sizeof *self->positions);
    if (order == NULL || ranks == NULL || names == NULL || self->positions == NULL ||
        (hashes && !fc_cell_order(orders, all, order)))
        return fc_fail_memory(error);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const uint32_t position = hashes ? order[i] : i;
        if (request->program != NULL ? !fc_typed_is_wanted(binding, &self->all, position, hashes)
                                     : self->all.columns[position].read == NULL)
            continue;
        names[ranks[position] = count] = all.names[position];
        self->picked[count++] = position;
    }
    self->read = (fc_names){names, count};
    for (size_t slot = 0; slot < cell_count; slot++)
        self->positions[slot] = ranks[binding->positions[slot]];
    return FC_OK;
}

static fc_status select_own(fc_read_plan *self, fc_columnar_file *file, fc_error *error) {
    uint32_t *own = fc_arena_alloc(&self->arena, self->read.count, sizeof *own);
    if (own == NULL)
        return fc_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < self->read.count; i++)
        if (self->picked[i] < self->own_count)
            own[count++] = self->picked[i];
    return fc_columnar_select(file, own, count, error);
}

fc_status fc_plan_reading(fc_read_plan *plan, fc_columnar_file *file,
                          const fc_source_request *request, size_t path, fc_planner *planner,
                          fc_error *error) {
    FC_TRY(list_columns(plan, &file->empty, request->inputs, path, error));
    fc_typed_binding *binding = &planner->binding;
    if (request->program != NULL)
        FC_TRY(fc_typed_admit(binding, request, &plan->all, &planner->first_fallbacks, error));
    FC_TRY(pick_columns(plan, request, binding, &planner->orders, error));
    return select_own(plan, file, error);
}

fc_status fc_planned_table(const fc_read_plan *plan, const fc_arrow_batch *batch, fc_arena *arena,
                           fc_typed_table *table, fc_error *error) {
    fc_typed_table own;
    FC_TRY(fc_arrow_table(&batch->schema, &batch->array, arena, &own, error));
    fc_array *columns = fc_arena_alloc(arena, plan->read.count, sizeof *columns);
    if (columns == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < plan->read.count; i++) {
        const uint32_t position = plan->picked[i];
        columns[i] = position < plan->own_count ? *own.columns++ : plan->all.columns[position];
        if (columns[i].read == NULL)
            return fc_fail(error, FC_BAD_DATA, "the column %s is %s", FC_QUOTE(plan->read.names[i]),
                           (const char *)columns[i].values);
    }
    *table = (fc_typed_table){plan->read, columns, own.rows};
    return FC_OK;
}
