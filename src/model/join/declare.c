/* Reading a join's declaration, but for its `input`, which the compiler reads as it does the
 * spec's.
 */
#include "model/join/join.h"
#include "json/groups.h"

static const fc_member_row MEMBERS[] = {
    {"file", "The table, relative to the spec's folder.", FC_STRING_IN(fc_join, file),
     .is_required = true, .is_unstated = true, .file_ending = ".table"},
    {"key", "The table's cell that names a row, or a list of cells for a key of several parts.",
     .schema = FC_SCHEMA_OF_NAME_OR_NAMES, .is_required = true},
    {"on", "The field that is looked up, or one for each part. By default, the same as key.",
     .schema = FC_SCHEMA_OF_NAME_OR_NAMES},
    {"unmatched", "Without a match, the table's cells are missing, or the row is bad.",
     FC_CHOICE_IN(fc_join, unmatched, "missing", "error")},
    {"input", "How the table is written.", .schema = FC_SCHEMA_OF("input")},
    {0},
};

static fc_expansion read_names(fc_scope *scope, const fc_json *node) {
    fc_expansion names = {0};
    const char *name = "";
    if (fc_json_is_array(node))
        fc_expand_names(&scope->object, node, scope->arena, &names);
    else if (fc_as_string(&scope->object, node, &name))
        FC_APPEND(scope->arena, names.items, names.count, {name, NULL, node});
    return names;
}

static void read_join(fc_node *node, fc_scope *scope) {
    fc_join *join = node->options;
    fc_object *object = &scope->object;
    const fc_json *on = fc_member(object, "on");
    fc_expansion keys = read_names(scope, fc_require(object, "key"));
    fc_expansion fields = on != NULL ? read_names(scope, on) : keys;
    if (!object->failed && fields.count != keys.count)
        fc_object_fault(object, on, "conflict",
                        "\"on\" has %zu name(s), but \"key\" has %zu; give a field for each part "
                        "of the key",
                        fields.count, keys.count);
    join->keys = fc_arena_alloc(scope->arena, keys.count, sizeof *join->keys);
    for (size_t i = 0; join->keys != NULL && i < fields.count; i++) {
        fc_node *field =
            scope->field(scope, fields.items[i].node, fields.items[i].name, FC_USE_WORD);
        if (field != NULL && i < keys.count &&
            FC_APPEND(scope->arena, node->inputs, node->input_count, field))
            join->keys[node->input_count - 1] = keys.items[i].name;
    }
    object->failed |= node->input_count == 0;
}

static void bind_join(fc_node *node, fc_scope *scope) {
    const fc_json *on = fc_member(&scope->object, "on");
    node->kind = FC_KIND_INT64;
    node->has_unknowns = true;
    for (size_t i = 0; i < node->input_count; i++) {
        const fc_node *field = node->inputs[i];
        if (field->kind != FC_KIND_TEXT && field->kind != FC_KIND_INT64)
            fc_object_fault(&scope->object, on, "wrong-dtype",
                            "a key is a string or an integer, but the field %s is %s; change its "
                            "\"dtype\"",
                            FC_NAME(field->name), FC_KIND_NAMES[field->kind]);
        if (!fc_join_is_of_list(fc_join_of(node)))
            node->shape = field->shape;
        else if (!fc_shape_is_scalar(&field->shape) && !fc_shape_equal(&field->shape, &node->shape))
            fc_object_fault(&scope->object, on, "bad-shape",
                            "the parts of its key have shapes that differ: %s and %s; give the "
                            "fields the same \"shape\"",
                            FC_SHAPE(&node->shape), FC_SHAPE(&field->shape));
    }
}

static void state_join(const fc_node *node, fc_part_meaning *part) {
    fc_names keys = fc_names_of(fc_join_of(node)->keys, node->input_count, part->arena);
    if (keys.names != NULL)
        fc_state_items(part, "key", (fc_value){FC_KIND_TEXT, keys.count, .texts = keys.names});
}

static void release_join(fc_node *node) {
    fc_join *join = node->options;
    fc_words_free(&join->na_values);
    fc_words_free(&join->cells);
    fc_side_table_free(&join->table);
}

const fc_node_type FC_JOIN = {
    .name = "join",
    .help = "Makes the cells of a table's row cells of the input's row, named JOIN.NAME.",
    .members = MEMBERS,
    .role = FC_ROLE_JOIN,
    .read = read_join,
    .bind = bind_join,
    .evaluate = fc_join_evaluate,
    .state = state_join,
    .release = release_join,
};
