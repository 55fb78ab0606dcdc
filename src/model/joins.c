#include "model/joins.h"

#include "model/input.h"

static void declare_join(fc_resolver *resolver, const fc_json *declaration) {
    fc_node *node = fc_resolver_add_join(resolver, declaration);
    if (node == NULL)
        return;
    fc_join *join = node->options;
    fc_object *object = &fc_resolver_enter_node(resolver, node)->object;
    if (*node->name == '\0' || strpbrk(node->name, ".={}") != NULL)
        fc_object_fault(object, NULL, "bad-value",
                        "its name cannot be empty or hold a point, = or braces; rename it");
    if (fc_object_check(object, FC_MEMBER_NAMES(FC_JOIN.members), FC_LIST("description")))
        fc_read_members(object, FC_JOIN.members, join);
    fc_object input = {object->document, fc_member(object, "input"), "the input of join",
                       node->name};
    fc_read_dialect(&input, &join->dialect, &join->na_values, &resolver->model->arena);
    fc_settle_dialect(&join->dialect);
    node->failed = object->failed || object->has_strays || input.failed || input.has_strays;
}

void fc_declare_joins(fc_resolver *resolver, const fc_json *declarations) {
    for (const fc_json *node = declarations->child; node != NULL; node = node->next)
        declare_join(resolver, node);
}

void fc_read_joins(fc_resolver *resolver) {
    const fc_model *model = resolver->model;
    for (size_t i = 0; i < model->join_count; i++) {
        fc_node *join = model->joins[i];
        fc_scope *scope = fc_resolver_enter_node(resolver, join);
        if (fc_json_is_object(join->declaration))
            FC_JOIN.read(join, scope);
        join->failed |= scope->object.failed;
    }
}

/* With `names`, a cell that the table cannot have is a fault of the spec. */
static void check_named(const fc_join *join, fc_text cell, fc_scope *scope) {
    fc_names names = {join->dialect.names, join->dialect.name_count};
    uint32_t position = 0;
    if (names.count > 0 && !fc_match_names(names, (fc_names){&cell, 1}, &position))
        scope->arena->out_of_memory = true;
    if (position != FC_NAME_ABSENT)
        return;
    fc_nearest nearest = fc_nearest_name(names, cell);
    fc_object_fault(&scope->object, NULL, "unknown-field",
                    "the \"names\" of join %s have no %s; %s", FC_NAME(join->node.name),
                    FC_QUOTE(cell), FC_SUGGEST(&nearest));
}

/* Gives the cell's number among those that the table keeps. */
static size_t keep_cell(fc_model *model, fc_join *join, fc_text name) {
    int64_t number = fc_words_add(&join->cells, fc_name_in_table(join, name));
    model->arena.out_of_memory |= number < 0 || !fc_name_set_add(&model->joined_cells, name);
    return (size_t)number;
}

void fc_bind_joined_field(fc_node *node, fc_scope *scope) {
    fc_field *field = node->options;
    fc_join *join = node->inputs[0]->options;
    if (fc_join_is_of_list(join) && !fc_shape_is_scalar(&node->shape))
        fc_object_fault(&scope->object, NULL, "bad-shape",
                        "it is a list for each item of the list that join %s looks up; read a "
                        "single value, or join on one",
                        FC_NAME(join->node.name));
    if (fc_join_is_of_list(join)) {
        node->shape = join->node.shape;
        node->list_join = &join->node;
    }
    field->table_cells = fc_arena_alloc(scope->arena, field->from_count, sizeof(size_t));
    for (size_t i = 0; field->table_cells != NULL && i < field->from_count; i++) {
        check_named(join, fc_name_in_table(join, field->from[i]), scope);
        field->table_cells[i] = keep_cell(((fc_resolver *)scope)->model, join, field->from[i]);
    }
}

/* A join and its fields take turns along a chain. Returns whether the node can be used. */
static bool bind_link(fc_resolver *resolver, fc_node *node, fc_binding_state *states, int depth) {
    if (states[node->index] == FC_BINDING || depth > 2 * FC_MAX_DEPTH)
        return fc_object_fault(&fc_resolver_enter_node(resolver, node)->object, NULL, "cycle",
                               "its joins depend on each other in a cycle, or in a chain of over "
                               "100; begin with an \"on\" that names a field of the input");
    if (states[node->index] == FC_BOUND || node->failed || node->input_count == 0)
        return !node->failed;
    states[node->index] = FC_BINDING;
    for (size_t i = 0; i < node->input_count; i++)
        node->failed |= !bind_link(resolver, node->inputs[i], states, depth + 1);
    states[node->index] = FC_BOUND;
    if (node->failed)
        return false;
    fc_scope *scope = fc_resolver_enter_node(resolver, node);
    (fc_is_field(node) ? fc_bind_joined_field : FC_JOIN.bind)(node, scope);
    for (size_t i = 0; fc_is_join(node) && i < node->input_count; i++)
        check_named(fc_join_of(node), fc_text_of(fc_join_of(node)->keys[i]), scope);
    return !(node->failed = scope->object.failed);
}

void fc_bind_joins(fc_resolver *resolver) {
    fc_model *model = resolver->model;
    fc_binding_state *states = fc_arena_zeroed(&model->arena, model->node_count, sizeof *states);
    for (size_t i = 0; !model->arena.out_of_memory && i < model->join_count; i++)
        bind_link(resolver, model->joins[i], states, 0);
    for (size_t i = 0; !model->arena.out_of_memory && i < model->field_count; i++)
        if (model->fields[i]->uses != 0)
            bind_link(resolver, model->fields[i], states, 0);
}

static fc_status swap_table(fc_model *model, fc_text given, fc_error *error) {
    fc_text path = given;
    fc_text name = fc_take_until(&path, '=');
    if (path.size == 0)
        return fc_fail(error, FC_BAD_USAGE, "%s must be NAME=FILE, such as movie=new.csv, not %s",
                       FC_SETTINGS.join, FC_QUOTE(given));
    int64_t place = fc_words_find(&model->join_names, name);
    if (place < 0) {
        fc_nearest nearest = {.wanted = name};
        for (size_t i = 0; i < model->join_count; i++)
            fc_nearest_offer(&nearest, fc_words_at(&model->join_names, i));
        return fc_fail(error, FC_BAD_USAGE, "%s names %s, but the spec has no such join; %s",
                       FC_SETTINGS.join, FC_QUOTE(name),
                       model->join_count > 0 ? FC_SUGGEST(&nearest) : "declare it in \"joins\"");
    }
    fc_join *join = model->joins[place]->options;
    if (join->swapped != NULL)
        return fc_fail(error, FC_BAD_USAGE, "%s names %s twice", FC_SETTINGS.join, FC_QUOTE(name));
    join->swapped = fc_arena_copy(&model->arena, path);
    return join->swapped != NULL ? FC_OK : fc_fail_memory(error);
}

/* `name` may be a cell's or a field's, as for fc_program_add_cell. */
static void keep_named_cell(fc_model *model, fc_text name) {
    int64_t place = fc_words_find(&model->field_names, name);
    fc_text cell = place >= 0 ? fc_field_of(model->fields[place])->from[0] : name;
    fc_node *join = fc_model_join_of(model, cell);
    if (join != NULL)
        keep_cell(model, join->options, cell);
}

fc_status fc_override_joins(fc_model *model, const fc_overrides *overrides, fc_error *error) {
    if (overrides->split_by != NULL)
        keep_named_cell(model, fc_text_of(overrides->split_by));
    fc_text names = fc_text_of(overrides->passthrough != NULL ? overrides->passthrough : "");
    while (names.size > 0)
        keep_named_cell(model, fc_text_trim(fc_take_until(&names, ',')));
    if (overrides->join == NULL)
        return FC_OK;
    fc_text swaps = fc_text_of(overrides->join);
    do
        FC_TRY(swap_table(model, fc_take_until(&swaps, '\n'), error));
    while (swaps.size > 0);
    return FC_OK;
}
