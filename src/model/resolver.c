#include "model/resolver.h"

#include <errno.h>

#include "base/c_locale.h"
#include "base/hash.h"

/* `size` is that of the struct that begins with the node. `names` may be NULL. */
static fc_node *add_node(fc_model *model, fc_node node, size_t size, fc_node ***nodes,
                         size_t *count, fc_words *names) {
    fc_node *added = fc_arena_zeroed(&model->arena, 1, size);
    /* Compiling goes on after a failure, so a name is added only once its node has room. */
    fc_node **grown = fc_arena_grow(&model->arena, *nodes, *count, sizeof(fc_node *));
    if (added == NULL || grown == NULL ||
        (names != NULL && fc_words_add(names, fc_text_of(node.name)) < 0)) {
        model->arena.out_of_memory = true;
        return NULL;
    }
    grown[(*count)++] = added;
    *nodes = grown;
    *added = node;
    added->index = model->node_count++;
    added->tensorflow_name = node.name;
    return added;
}

fc_node *fc_resolver_add_column(fc_resolver *resolver, const char *name,
                                const fc_json *declaration) {
    fc_model *model = resolver->model;
    return add_node(model, (fc_node){name, .declaration = declaration}, sizeof(fc_node),
                    &model->columns, &model->column_count, &model->column_names);
}

fc_node *fc_resolver_add_join(fc_resolver *resolver, const fc_json *declaration) {
    fc_model *model = resolver->model;
    fc_node *node = add_node(
        model, (fc_node){declaration->string, .declaration = declaration, .type = &FC_JOIN},
        sizeof(fc_join), &model->joins, &model->join_count, &model->join_names);
    if (node != NULL)
        node->options = node;
    return node;
}

static void find_join(fc_model *model, fc_field *field, fc_object *object) {
    fc_node *join = field->from_count > 0 ? fc_model_join_of(model, field->from[0]) : NULL;
    if (join != NULL)
        fc_field_take_from(field, join->options, &model->arena);
    for (size_t i = 1; i < field->from_count && !object->failed; i++)
        if (fc_model_join_of(model, field->from[i]) != join)
            fc_object_fault(object, fc_member(object, "from"), "conflict",
                            "%s and %s are cells of different files; give each file a field of "
                            "its own",
                            FC_QUOTE(field->from[0]), FC_QUOTE(field->from[i]));
}

static fc_node *read_field(fc_model *model, fc_node *node) {
    if (node == NULL)
        return NULL;
    fc_field *field = node->options = node;
    field->dialect = &model->dialect;
    field->na_values = &model->na_values;
    /* A scope of its own, since a column may be in the midst of being read. */
    fc_scope scope = {fc_node_object(node, &model->document), &model->arena};
    if (node->declaration != NULL)
        fc_object_check(&scope.object, FC_MEMBER_NAMES(FC_FIELD.members), FC_LIST("description"));
    fc_read_members(&scope.object, FC_FIELD.members, field);
    FC_FIELD.read(node, &scope);
    find_join(model, field, &scope.object);
    node->failed = scope.object.failed;
    node->has_strays = scope.object.has_strays;
    return node;
}

fc_node *fc_resolver_add_field(fc_resolver *resolver, const char *name,
                               const fc_json *declaration) {
    fc_model *model = resolver->model;
    fc_node node = {name, .declaration = declaration, .type = &FC_FIELD};
    return read_field(model, add_node(model, node, sizeof(fc_field), &model->fields,
                                      &model->field_count, &model->field_names));
}

fc_node *fc_resolver_add_own_field(fc_resolver *resolver, const char *name,
                                   const fc_json *declaration) {
    fc_model *model = resolver->model;
    fc_node node = {name, .declaration = declaration, .type = &FC_FIELD};
    return read_field(model, add_node(model, node, sizeof(fc_field), &model->own_fields,
                                      &model->own_field_count, NULL));
}

void fc_resolver_number_cells(fc_model *model, fc_node *node) {
    const fc_field *field = fc_field_of(node);
    if (field->join != NULL)
        return;
    node->cells = fc_arena_alloc(&model->arena, field->from_count, sizeof *node->cells);
    for (size_t i = 0; node->cells != NULL && i < field->from_count; i++) {
        model->arena.out_of_memory |= !fc_name_set_add(&model->cells, field->from[i]);
        node->cells[node->cell_count++] =
            (size_t)fc_words_find(&model->cells.exact, field->from[i]);
    }
}

static fc_node *find_field(fc_scope *scope, const fc_json *node, const char *name, unsigned use) {
    fc_resolver *resolver = (fc_resolver *)scope;
    fc_node *field = fc_model_field(resolver->model, name);
    if (field == NULL && (field = fc_resolver_add_field(resolver, name, NULL)) == NULL)
        return NULL;
    if (field->first_use == NULL)
        field->first_use = node != NULL ? node : scope->object.node;
    field->uses |= use;
    return field;
}

static void report_unknown_column(fc_resolver *resolver, const fc_json *node, const char *name) {
    const fc_model *model = resolver->model;
    fc_nearest nearest = {.wanted = fc_text_of(name), .best = {0}};
    /* The search is linear, so only the first few faults of a huge spec get a suggestion. */
    for (size_t i = 0;
         i < model->column_count && (model->document.diagnostics->error_count < 20 || i < 200); i++)
        if (i != resolver->current)
            fc_nearest_offer(&nearest, fc_text_of(model->columns[i]->name));
    if (nearest.best.data == NULL)
        fc_object_fault(&resolver->scope.object, node, "unknown-column",
                        "there is no column %s; declare it in \"columns\"", FC_NAME(name));
    else
        fc_object_fault(&resolver->scope.object, node, "unknown-column",
                        "there is no column %s; in \"columns\", %s", FC_NAME(name),
                        FC_SUGGEST(&nearest));
}

static void note_need(fc_resolver *resolver, size_t place) {
    if (resolver->current == SIZE_MAX)
        return;
    fc_column_notes *notes = &resolver->notes[resolver->current];
    FC_APPEND(resolver->scope.arena, notes->needs, notes->need_count, place);
}

static fc_node *find_column(fc_scope *scope, const fc_json *node, const char *name) {
    fc_resolver *resolver = (fc_resolver *)scope;
    int64_t place = fc_words_find(&resolver->model->column_names, fc_text_of(name));
    if (place < 0) {
        report_unknown_column(resolver, node, name);
        return NULL;
    }
    note_need(resolver, (size_t)place);
    return resolver->model->columns[place];
}

static fc_node *find_table_owner(fc_scope *scope, const char *table) {
    fc_resolver *resolver = (fc_resolver *)scope;
    size_t count = resolver->table_names.count;
    int64_t number = fc_words_add(&resolver->table_names, fc_text_of(table));
    if (number < 0) {
        scope->arena->out_of_memory = true;
        return NULL;
    }
    if ((size_t)number == count)
        resolver->table_owners[number] = resolver->current;
    else
        note_need(resolver, resolver->table_owners[number]);
    return resolver->model->columns[resolver->table_owners[number]];
}

void fc_report_unread_file(fc_object *object, const fc_json *node, const char *path, int code) {
    fc_object_fault(object, node, "missing-file",
                    "cannot read %s %s: %s; paths are relative to the spec's folder",
                    FC_NAME(node->string), FC_PATH(path), fc_errno_text(code));
}

static const char *load_file(fc_scope *scope, const fc_json *node, fc_buffer *contents) {
    fc_model *model = ((fc_resolver *)scope)->model;
    const char *name = "";
    if (!fc_as_string(&scope->object, node, &name))
        return NULL;
    const char *path = fc_path_beside(model->document.file, name, scope->arena);
    if (path == NULL || !FC_APPEND(scope->arena, model->files, model->file_count, path))
        return NULL;
    const fc_loader *loader = &((fc_resolver *)scope)->spec->loader;
    int code = loader->read != NULL ? loader->read(loader->self, path, contents) : ENOENT;

    if (code == ENOMEM)
        scope->arena->out_of_memory = true;
    else if (code != 0)
        fc_report_unread_file(&scope->object, node, path, code);
    else
        model->hash = fc_xxh3(contents->data, contents->size, model->hash);
    return code == 0 ? path : NULL;
}

void fc_resolver_start(fc_resolver *resolver, fc_model *model, const fc_spec *spec) {
    *resolver = (fc_resolver){.scope = {.arena = &model->arena,
                                        .field = find_field,
                                        .column = find_column,
                                        .table_owner = find_table_owner,
                                        .load = load_file},
                              .model = model,
                              .spec = spec,
                              .current = SIZE_MAX};
}

fc_scope *fc_resolver_enter_node(fc_resolver *resolver, const fc_node *node) {
    return fc_resolver_enter(resolver, node->declaration, fc_node_noun(node), node->name);
}

fc_scope *fc_resolver_enter(fc_resolver *resolver, const fc_json *node, const char *noun,
                            const char *name) {
    resolver->scope.object = (fc_object){&resolver->model->document, node, noun, name, false};
    return &resolver->scope;
}
