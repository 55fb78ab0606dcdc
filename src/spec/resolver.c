#include "spec/resolver.h"

#include <errno.h>

#include "base/c_locale.h"
#include "base/file.h"
#include "base/hash.h"

fc_field *fc_resolver_add_field(fc_resolver *resolver, const char *name, const cJSON *declaration) {
    fc_plan *plan = resolver->plan;
    fc_field *field = fc_arena_zeroed(&plan->arena, 1, sizeof *field);
    fc_field **fields =
        fc_arena_grow(&plan->arena, plan->fields, plan->field_count, sizeof(fc_field *));
    if (field == NULL || fields == NULL || fc_words_add(&plan->field_names, fc_text_of(name)) < 0) {
        plan->arena.out_of_memory = true;
        return NULL;
    }
    fields[plan->field_count++] = field;
    plan->fields = fields;
    *field = (fc_field){.name = name, .declaration = declaration, .dialect = &plan->dialect};
    fc_object object = {&plan->document, declaration, "field", name, false};
    fc_field_read(field, &object, &plan->na_values, &plan->arena);
    return field;
}

static fc_field *find_field(fc_scope *scope, const cJSON *node, const char *name, unsigned use) {
    fc_resolver *resolver = (fc_resolver *)scope;
    fc_field *field = fc_plan_field(resolver->plan, name);
    if (field == NULL && (field = fc_resolver_add_field(resolver, name, NULL)) == NULL)
        return NULL;
    if (field->first_use == NULL)
        field->first_use = node != NULL ? node : scope->object.node;
    field->uses |= use;
    return field;
}

static void report_unknown_column(fc_resolver *resolver, const cJSON *node, const char *name) {
    const fc_plan *plan = resolver->plan;
    fc_nearest nearest = {.wanted = fc_text_of(name), .best = {0}};
    /* The search is linear, so only the first few faults of a huge spec get a suggestion. */
    for (size_t i = 0; i < plan->column_count && (plan->diagnostics.error_count < 20 || i < 200);
         i++)
        if (i != resolver->current)
            fc_nearest_offer(&nearest, fc_text_of(plan->columns[i]->name));
    if (nearest.best.data == NULL)
        fc_object_fault(&resolver->scope.object, node, "unknown-column",
                        "there is no column %s; declare it in \"columns\"", FC_NAME(name));
    else
        fc_object_fault(&resolver->scope.object, node, "unknown-column",
                        "there is no column %s; the nearest in \"columns\" is %s", FC_NAME(name),
                        FC_QUOTE(nearest.best));
}

static void note_need(fc_resolver *resolver, size_t place) {
    if (resolver->current == SIZE_MAX)
        return;
    fc_column_notes *notes = &resolver->notes[resolver->current];
    size_t *needs =
        fc_arena_grow(resolver->scope.arena, notes->needs, notes->need_count, sizeof *needs);
    if (needs != NULL) {
        needs[notes->need_count++] = place;
        notes->needs = needs;
    }
}

static fc_column *find_column(fc_scope *scope, const cJSON *node, const char *name) {
    fc_resolver *resolver = (fc_resolver *)scope;
    int64_t place = fc_words_find(&resolver->plan->column_names, fc_text_of(name));
    if (place < 0) {
        report_unknown_column(resolver, node, name);
        return NULL;
    }
    note_need(resolver, (size_t)place);
    return resolver->plan->columns[place];
}

static fc_column *find_table_owner(fc_scope *scope, const char *table) {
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
    return resolver->plan->columns[resolver->table_owners[number]];
}

static const char *load_file(fc_scope *scope, const cJSON *node, fc_buffer *contents) {
    fc_plan *plan = ((fc_resolver *)scope)->plan;
    const char *name = "";
    if (!fc_as_string(&scope->object, node, &name))
        return NULL;
    const char *spec = plan->document.file;
    const char *slash = *name == '/' ? NULL : strrchr(spec, '/');
    const char *path =
        fc_arena_format(scope->arena, "%.*s%s", slash ? (int)(slash + 1 - spec) : 0, spec, name);
    const char **files = fc_arena_grow(scope->arena, plan->files, plan->file_count, sizeof *files);
    if (path == NULL || files == NULL)
        return NULL;
    files[plan->file_count++] = path;
    plan->files = files;
    int code = fc_read_file(path, SIZE_MAX / 4, contents);

    if (code == ENOMEM)
        scope->arena->out_of_memory = true;
    else if (code != 0)
        fc_object_fault(&scope->object, node, "missing-file",
                        "cannot read %s %s: %s; paths are relative to the spec's folder",
                        FC_NAME(node->string), FC_PATH(path), fc_errno_text(code));
    else
        plan->hash = fc_xxh3(contents->data, contents->size, plan->hash);
    return code == 0 ? path : NULL;
}

void fc_resolver_start(fc_resolver *resolver, fc_plan *plan) {
    *resolver = (fc_resolver){.scope = {.arena = &plan->arena,
                                        .field = find_field,
                                        .column = find_column,
                                        .table_owner = find_table_owner,
                                        .load = load_file},
                              .plan = plan,
                              .current = SIZE_MAX};
}

fc_scope *fc_resolver_enter(fc_resolver *resolver, const cJSON *node, const char *noun,
                            const char *name) {
    resolver->scope.object = (fc_object){&resolver->plan->document, node, noun, name, false};
    return &resolver->scope;
}
