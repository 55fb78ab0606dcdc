#include "model/program.h"

static const fc_text NO_FALLBACK = {NULL, 0};

/* Many equal ids in a row could add up to more than a narrow output holds, so stand-ins are unknown
 * ones, which add nothing; or none at all, if an output has no room for -1. */
static int64_t stand_in_id(const fc_model *model) {
    for (size_t i = 0; i < model->output_count; i++)
        if (model->outputs[i].holds_ids && FC_DTYPES[model->outputs[i].dtype].lowest == 0)
            return FC_NO_ID;
    return FC_UNKNOWN_ID;
}

static fc_status start_empty(fc_program *program, const fc_model *model, fc_purpose purpose,
                             fc_error *error) {
    *program = (fc_program){model, purpose};
    fc_arena *arena = &program->arena;
    fc_slots *slots = &program->slots;
    program->steps = fc_arena_alloc(arena, model->node_count, sizeof(fc_node *));
    program->outputs = fc_arena_alloc(arena, model->output_count, sizeof(fc_output *));
    *slots = (fc_slots){fc_arena_alloc(arena, model->node_count, sizeof(uint32_t)),
                        fc_arena_alloc(arena, model->cells.exact.count, sizeof(uint32_t)),
                        model->prepared != NULL
                            ? model->prepared
                            : fc_arena_zeroed(arena, model->node_count, sizeof(fc_buffer)),
                        purpose == FC_TO_FIT, stand_in_id(model)};
    for (size_t i = 0; slots->of_nodes != NULL && i < model->node_count; i++)
        slots->of_nodes[i] = FC_NO_SLOT;
    return arena->out_of_memory ? fc_fail_memory(error) : FC_OK;
}

/* Makes a program of one node, to be evaluated before the whole. */
static fc_status start_part(fc_program *whole, const fc_node *node, fc_program **part,
                            fc_error *error) {
    if ((*part = fc_arena_zeroed(&whole->arena, 1, sizeof **part)) == NULL)
        return fc_fail_memory(error);
    FC_TRY(start_empty(*part, whole->model, FC_TO_RUN, error));
    (*part)->whole = whole;
    return fc_program_add_node(*part, node, error);
}

fc_status fc_program_start(fc_program *program, const fc_model *model, fc_purpose purpose,
                           fc_error *error) {
    FC_TRY(start_empty(program, model, purpose, error));
    for (size_t kind = 0; purpose != FC_TO_LIST && kind < FC_CHOICE_KINDS; kind++)
        if (model->choices[kind] != NULL)
            FC_TRY(start_part(program, model->choices[kind], &program->choosers[kind], error));
    return FC_OK;
}

void fc_program_free(fc_program *program) {
    for (size_t kind = 0; kind < FC_CHOICE_KINDS; kind++)
        if (program->choosers[kind] != NULL)
            fc_program_free(program->choosers[kind]);
    for (size_t i = 0; i < program->joined_count; i++)
        if (program->joined_cells[i].lookup != NULL)
            fc_program_free(program->joined_cells[i].lookup);
    bool has_own =
        program->slots.prepared != NULL && program->slots.prepared != program->model->prepared;
    for (size_t i = 0; has_own && i < program->model->node_count; i++)
        fc_buffer_free(&program->slots.prepared[i]);
    fc_words_free(&program->cell_names);
    fc_arena_free(&program->arena);
    *program = (fc_program){0};
}

static fc_status add_cell(fc_program *program, fc_text name, fc_text fallback, size_t *slot,
                          fc_error *error) {
    int64_t number = fc_words_add(&program->cell_names, name);
    if (number < 0)
        return fc_fail_memory(error);
    *slot = (size_t)number;
    if (*slot < program->cell_count) {
        if (fallback.data == NULL)
            program->fallbacks[*slot] = NO_FALLBACK;
        return FC_OK;
    }
    program->cells = fc_arena_grow(&program->arena, program->cells, *slot, sizeof name);
    program->fallbacks = fc_arena_grow(&program->arena, program->fallbacks, *slot, sizeof name);
    if (program->cells == NULL || program->fallbacks == NULL)
        return fc_fail_memory(error);
    program->cells[program->cell_count++] = name;
    program->fallbacks[*slot] = fallback;
    return FC_OK;
}

fc_status fc_program_seek_cell(fc_program *program, fc_text name, size_t *slot, fc_error *error) {
    return add_cell(program->whole != NULL ? program->whole : program, name, NO_FALLBACK, slot,
                    error);
}

const fc_joined_cell *fc_joined_cell_in(const fc_program *program, size_t slot) {
    for (size_t i = 0; i < program->joined_count; i++)
        if (program->joined_cells[i].slot == slot)
            return &program->joined_cells[i];
    return NULL;
}

static fc_status add_joined_cell(fc_program *program, const char *setting, const fc_node *node,
                                 fc_text name, size_t *slot, fc_error *error) {
    const fc_join *join = fc_join_of(node);
    int64_t cell = fc_words_find(&join->cells, fc_name_in_table(join, name));
    if (cell < 0 || fc_join_is_of_list(join))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s takes one cell, but %s is not one in each row; join on a single value",
                       setting, FC_QUOTE(name));
    FC_TRY(fc_program_add_node(program, node, error));
    FC_TRY(add_cell(program, name, NO_FALLBACK, slot, error));
    if (fc_joined_cell_in(program, *slot) != NULL)
        return FC_OK;
    const fc_node *root = node;
    while (root->input_count > 0)
        root = root->inputs[0];
    program->cells[*slot] = fc_field_of(root)->from[0];
    if (!FC_APPEND(&program->arena, program->joined_cells, program->joined_count,
                   {*slot, join, (size_t)cell}))
        return fc_fail_memory(error);
    return start_part(program, node, &program->joined_cells[program->joined_count - 1].lookup,
                      error);
}

/* With `names` in the spec, it is known already whether the input has the cell. */
static fc_status check_named(const fc_dialect *dialect, fc_text name, fc_text fallback,
                             fc_error *error) {
    fc_names names = {dialect->names, dialect->name_count};
    uint32_t position = 0;
    if (names.count > 0 &&
        !fc_match_wanted(names, &(fc_wanted){{&name, 1}, &fallback}, &position, &(bool){false}))
        return fc_fail_memory(error);
    if (position == FC_NAME_AMBIGUOUS)
        return fc_fail(error, FC_BAD_USAGE, "more than one of the spec's \"names\" is %s",
                       FC_QUOTE(name));
    if (position != FC_NAME_ABSENT)
        return FC_OK;
    fc_nearest nearest = fc_nearest_name(names, name);
    return fc_fail(error, FC_BAD_USAGE, "the spec's \"names\" has no %s; %s", FC_QUOTE(name),
                   FC_SUGGEST(&nearest));
}

fc_status fc_program_add_cell(fc_program *program, const char *setting, const char *name,
                              bool prefers_cell, size_t *slot, fc_error *error) {
    const fc_node *field = fc_model_field(program->model, name);
    if (field != NULL && fc_field_of(field)->from_count > 1)
        return fc_fail(error, FC_BAD_USAGE, "%s takes one cell, but the field %s has several",
                       setting, FC_NAME(name));
    fc_text own = fc_text_of(name);
    fc_text of_field = field != NULL ? fc_field_of(field)->from[0] : own;
    fc_text first = prefers_cell ? own : of_field;
    fc_text fallback = fc_text_equal(first, of_field) ? NO_FALLBACK : of_field;
    const fc_node *join = fc_model_join_of(program->model, of_field);
    if (join == NULL)
        FC_TRY(check_named(&program->model->dialect, first, fallback, error));
    FC_TRY(join != NULL ? add_joined_cell(program, setting, join, of_field, slot, error)
                        : add_cell(program, first, fallback, slot, error));
    return FC_APPEND(&program->arena, program->named_cells, program->named_count, *slot)
               ? FC_OK
               : fc_fail_memory(error);
}

static fc_status prepare(fc_program *program, const fc_node *node, fc_error *error) {
    if (program->purpose == FC_TO_RUN && node->is_provisional)
        return fc_fail_in(error, FC_BAD_SPEC, program->model->document.file, 0,
                          "column %s awaits its \"fit\"; run featcol fit on training data, then "
                          "use the spec that it writes",
                          FC_NAME(node->name));
    bool is_evaluated = program->purpose != FC_TO_LIST && !node->is_provisional;
    return !is_evaluated || program->model->prepared != NULL || node->type->prepare == NULL ||
                   node->type->prepare(node, program->slots.prepared)
               ? FC_OK
               : fc_fail_memory(error);
}

/* Depth first, so that a value is used while it is still in the cache. */
fc_status fc_program_add_node(fc_program *program, const fc_node *node, fc_error *error) {
    if (fc_slot_of(program, node) != FC_NO_SLOT)
        return FC_OK;
    for (size_t i = 0; i < node->input_count; i++)
        FC_TRY(fc_program_add_node(program, node->inputs[i], error));
    for (size_t i = 0, slot = 0; i < node->cell_count; i++) {
        FC_TRY(fc_program_seek_cell(
            program, fc_words_at(&program->model->cells.exact, node->cells[i]), &slot, error));
        program->slots.of_cells[node->cells[i]] = (uint32_t)slot;
    }
    FC_TRY(prepare(program, node, error));
    program->slots.of_nodes[node->index] = (uint32_t)program->step_count;
    program->steps[program->step_count++] = node;
    return FC_OK;
}

fc_status fc_program_add_output(fc_program *program, const fc_output *output, fc_error *error) {
    program->outputs[program->output_count++] = output;
    for (size_t i = 0; i < output->column_count; i++)
        FC_TRY(fc_program_add_node(program, output->columns[i].column, error));
    return FC_OK;
}

static bool is_named(fc_names names, const fc_output *output) {
    for (size_t i = 0; i < names.count; i++)
        if (fc_text_equal(names.names[i], fc_text_of(output->name)))
            return true;
    return names.count == 0;
}

static fc_status check_output_name(const fc_model *model, fc_text name, fc_error *error) {
    fc_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < model->output_count; i++) {
        if (fc_text_equal(name, fc_text_of(model->outputs[i].name)))
            return FC_OK;
        fc_nearest_offer(&nearest, fc_text_of(model->outputs[i].name));
    }
    return fc_fail(error, FC_BAD_USAGE, "the spec has no output %s; %s", FC_QUOTE(name),
                   FC_SUGGEST(&nearest));
}

fc_status fc_program_add_outputs(fc_program *program, fc_names names, fc_error *error) {
    const fc_model *model = program->model;
    for (size_t i = 0; i < names.count; i++)
        FC_TRY(check_output_name(model, names.names[i], error));
    for (size_t i = 0; i < model->output_count; i++)
        if (is_named(names, &model->outputs[i]))
            FC_TRY(fc_program_add_output(program, &model->outputs[i], error));
    return FC_OK;
}

fc_status fc_program_list(fc_program *program, const fc_model *model, fc_names outputs,
                          fc_error *error) {
    FC_TRY(fc_program_start(program, model, FC_TO_LIST, error));
    return fc_program_add_outputs(program, outputs, error);
}
