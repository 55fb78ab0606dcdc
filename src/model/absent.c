#include "model/absent.h"

#include "base/settings.h"

enum { LONGEST_LIST = 1000 };

/* For each step, whether the names give all that it reads. NULL if memory ran out. */
static const bool *find_served(fc_program *all, fc_names names) {
    uint32_t *positions = fc_arena_alloc(&all->arena, all->cell_count, sizeof *positions);
    bool *is_served = fc_arena_alloc(&all->arena, all->step_count, sizeof *is_served);
    if (positions == NULL || is_served == NULL ||
        !fc_match_names(names, (fc_names){all->cells, all->cell_count}, positions))
        return NULL;
    for (size_t slot = 0; slot < all->step_count; slot++) {
        const fc_node *node = all->steps[slot];
        is_served[slot] = true;
        for (size_t i = 0; i < node->cell_count; i++)
            is_served[slot] &= positions[all->slots.of_cells[node->cells[i]]] != FC_NAME_ABSENT;
        for (size_t i = 0; i < node->input_count; i++)
            is_served[slot] &= is_served[fc_slot_of(all, node->inputs[i])];
    }
    return is_served;
}

/* A check leaves the outputs that await a fit out of its program, but reads their fields. */
static bool is_asked_for(const fc_program *program, const fc_output *output) {
    bool is = false;
    for (size_t i = 0; i < program->output_count; i++)
        is |= program->outputs[i] == output;
    for (size_t i = 0; i < output->column_count; i++)
        is |= output->columns[i].column->is_provisional;
    return is;
}

/* Appends the outputs that can be had. Returns whether choosing those would leave any out. */
static bool list_served(const fc_program *program, fc_names names, fc_buffer *list) {
    fc_program all;
    const bool *is_served =
        fc_program_list(&all, program->model, (fc_names){0}, &(fc_error){0}) == FC_OK
            ? find_served(&all, names)
            : NULL;
    list->failed |= is_served == NULL;
    bool leaves_some = false;
    for (size_t number = 0; is_served != NULL && number < all.output_count; number++) {
        const fc_output *at = all.outputs[number];
        bool has_all = true;
        for (size_t i = 0; i < at->column_count; i++)
            has_all &= is_served[fc_slot_of(&all, at->columns[i].column)];
        bool is_asked = is_asked_for(program, at);
        if (has_all && is_asked)
            fc_buffer_format(list, "%s%s", list->size > 0 ? "," : "", at->name);
        leaves_some |= !has_all && is_asked;
    }
    fc_program_free(&all);
    return leaves_some;
}

static const char *advise_on_outputs(const fc_program *program, fc_names names, fc_arena *arena) {
    fc_buffer list = {0};
    const char *advice = "";
    if (program->purpose == FC_TO_RUN && list_served(program, names, &list) && list.size > 0)
        advice = fc_arena_format(arena, ", or do without it: give %s %s", FC_SETTINGS.only,
                                 list.size <= LONGEST_LIST ? fc_buffer_string(&list)
                                                           : "the outputs that do not read it");
    advice = list.failed ? NULL : advice;
    fc_buffer_free(&list);
    return advice;
}

fc_status fc_check_unjoined(const fc_model *model, fc_names names, fc_error *error) {
    fc_buffer scratch = {0};
    size_t at = 0;
    while (model->join_count > 0 && at < names.count &&
           fc_name_set_count(&model->joined_cells, (fc_names){&names.names[at], 1}, &scratch) == 0)
        at++;
    fc_status status = fc_buffer_status(&scratch, error);
    fc_buffer_free(&scratch);
    if (status != FC_OK || model->join_count == 0 || at == names.count)
        return status;
    return fc_fail(error, FC_BAD_DATA,
                   "%s is a cell of the input, and of a join too; rename the join, or that cell",
                   FC_QUOTE(names.names[at]));
}

const char *fc_advise_on_absent(const fc_program *program, fc_names names,
                                const fc_nearest *nearest, fc_arena *arena) {
    const char *outputs = advise_on_outputs(program, names, arena);
    if (outputs == NULL)
        return NULL;
    return fc_nearest_is_close(nearest)
               ? fc_arena_format(arena, "the nearest is %s: mend the name%s",
                                 FC_QUOTE(nearest->best), outputs)
               : fc_arena_format(arena, "add it to the input%s", outputs);
}
