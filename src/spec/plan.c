/* Looking things up in a plan, and selecting what a run computes. */
#include "spec/plan.h"

fc_field *fc_plan_field(const fc_plan *plan, const char *name) {
    int64_t place = fc_words_find(&plan->field_names, fc_text_of(name));
    return place >= 0 ? plan->fields[place] : NULL;
}

fc_column *fc_plan_column(const fc_plan *plan, const char *name) {
    int64_t place = fc_words_find(&plan->column_names, fc_text_of(name));
    return place >= 0 ? plan->columns[place] : NULL;
}

void fc_plan_clear_selection(fc_plan *plan) {
    fc_selection *selection = &plan->selection;
    for (size_t i = 0; i < plan->field_count; i++)
        plan->fields[i]->selected = false;
    for (size_t i = 0; i < plan->column_count; i++)
        plan->columns[i]->selected = false;
    fc_words_free(&selection->cell_names);
    *selection = (fc_selection){0};
}

static const fc_text NO_FALLBACK = {NULL, 0};

static fc_status add_cell(fc_plan *plan, fc_text name, fc_text fallback, size_t *place,
                          fc_error *error) {
    fc_selection *selection = &plan->selection;
    int64_t number = fc_words_add(&selection->cell_names, name);
    if (number < 0)
        return fc_fail_memory(error);
    *place = (size_t)number;
    if (*place < selection->cell_count) {
        if (fallback.data == NULL)
            selection->fallbacks[*place] = NO_FALLBACK;
        return FC_OK;
    }
    selection->cells = fc_arena_grow(&plan->arena, selection->cells, *place, sizeof name);
    selection->fallbacks = fc_arena_grow(&plan->arena, selection->fallbacks, *place, sizeof name);
    if (selection->cells == NULL || selection->fallbacks == NULL)
        return fc_fail_memory(error);
    selection->cells[selection->cell_count++] = name;
    selection->fallbacks[*place] = fallback;
    return FC_OK;
}

fc_status fc_plan_select_cell(fc_plan *plan, fc_text name, fc_text fallback, size_t *place,
                              fc_error *error) {
    fc_names names = {plan->dialect.names, plan->dialect.name_count};
    uint32_t position = 0;
    if (names.count > 0 &&
        !fc_match_wanted(names, &(fc_wanted){{&name, 1}, &fallback}, &position, &(bool){false}))
        return fc_fail_memory(error);
    if (position == FC_NAME_AMBIGUOUS)
        return fc_fail(error, FC_BAD_USAGE, "more than one of the spec's \"names\" is %s",
                       FC_QUOTE(name));
    if (position == FC_NAME_ABSENT)
        return fc_fail(error, FC_BAD_USAGE, "the spec's \"names\" has no %s; the nearest is %s",
                       FC_QUOTE(name), FC_QUOTE(fc_nearest_name(names, name).best));
    return add_cell(plan, name, fallback, place, error);
}

static fc_status add_step(fc_plan *plan, fc_input input, size_t *slot, fc_error *error) {
    fc_selection *selection = &plan->selection;
    fc_input *steps =
        fc_arena_grow(&plan->arena, selection->steps, selection->step_count, sizeof *steps);
    if (steps == NULL)
        return fc_fail_memory(error);
    *slot = selection->step_count++;
    steps[*slot] = input;
    selection->steps = steps;
    return FC_OK;
}

static fc_status select_field(fc_plan *plan, fc_field *field, fc_error *error) {
    field->selected = true;
    field->cells = fc_arena_alloc(&plan->arena, field->from_count, sizeof *field->cells);
    if (field->cells == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < field->from_count; i++)
        FC_TRY(add_cell(plan, field->from[i], NO_FALLBACK, &field->cells[i], error));
    return add_step(plan, (fc_input){.field = field}, &field->slot, error);
}

/* Depth first, so that a field is used while it is still in the cache. */
static fc_status select_column(fc_plan *plan, fc_column *column, fc_error *error) {
    column->selected = true;
    for (size_t i = 0; i < column->input_count; i++)
        FC_TRY(fc_plan_select(plan, column->inputs[i], error));
    if (column->awaits_fit || column->is_provisional)
        return fc_fail(
            error, FC_BAD_SPEC,
            "%s: column %s awaits its \"fit\"; run featcol fit on training data, then use "
            "the spec that it writes",
            FC_PATH(plan->document.file), FC_NAME(column->name));
    if (column->type->prepare != NULL)
        FC_TRY(column->type->prepare(column, error));
    return add_step(plan, (fc_input){.column = column}, &column->slot, error);
}

fc_status fc_plan_select(fc_plan *plan, fc_input input, fc_error *error) {
    if (input.field != NULL)
        return input.field->selected ? FC_OK : select_field(plan, input.field, error);
    return input.column->selected ? FC_OK : select_column(plan, input.column, error);
}

static bool is_named(const fc_names *names, const fc_output *output) {
    for (size_t i = 0; names != NULL && i < names->count; i++)
        if (fc_text_equal(names->names[i], fc_text_of(output->name)))
            return true;
    return names == NULL;
}

static fc_status check_output_name(const fc_plan *plan, fc_text name, fc_error *error) {
    fc_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < plan->output_count; i++) {
        if (fc_text_equal(name, fc_text_of(plan->outputs[i].name)))
            return FC_OK;
        fc_nearest_offer(&nearest, fc_text_of(plan->outputs[i].name));
    }
    return fc_fail(error, FC_BAD_USAGE, "the spec has no output %s; the nearest is %s",
                   FC_QUOTE(name), FC_QUOTE(nearest.best));
}

fc_status fc_plan_select_outputs(fc_plan *plan, const fc_names *names, fc_error *error) {
    fc_selection *selection = &plan->selection;
    for (size_t i = 0; names != NULL && i < names->count; i++)
        FC_TRY(check_output_name(plan, names->names[i], error));
    selection->output_count = 0;
    selection->outputs = fc_arena_alloc(&plan->arena, plan->output_count, sizeof(fc_output *));
    if (selection->outputs == NULL)
        return fc_fail_memory(error);
    for (const fc_output *output = plan->outputs; output < plan->outputs + plan->output_count;
         output++) {
        if (!is_named(names, output))
            continue;
        selection->outputs[selection->output_count++] = output;
        for (size_t i = 0; i < output->column_count; i++)
            FC_TRY(fc_plan_select(plan, (fc_input){.column = output->columns[i].column}, error));
    }
    return FC_OK;
}

void fc_plan_free(fc_plan *plan) {
    fc_plan_clear_selection(plan);
    for (size_t i = 0; i < plan->field_count; i++)
        fc_field_release(plan->fields[i]);
    for (size_t i = 0; i < plan->column_count; i++)
        if (plan->columns[i]->type != NULL && plan->columns[i]->type->release != NULL)
            plan->columns[i]->type->release(plan->columns[i]);
    fc_words_free(&plan->na_values);
    fc_words_free(&plan->field_names);
    fc_name_set_free(&plan->known_cells);
    fc_words_free(&plan->column_names);
    fc_json_document_free(&plan->document);
    fc_diagnostics_free(&plan->diagnostics);
    fc_arena_free(&plan->arena);
    *plan = (fc_plan){0};
}
