/* The compiler's passes: declare, read, infer dtypes, bind columns in order, bind outputs. Each
 * goes on after a fault, so that all are reported; what depends on a faulty part stays silent. */
#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/hash.h"
#include "spec/input.h"
#include "spec/resolver.h"
#include "json/groups.h"

static bool can_go_on(const fc_plan *plan) {
    return !plan->arena.out_of_memory && !plan->diagnostics.arena.out_of_memory;
}

/* Adds one declaration, of a name that is new. */
typedef void declarer(fc_resolver *resolver, const char *name, const cJSON *declaration);

static void declare_field(fc_resolver *resolver, const char *name, const cJSON *declaration) {
    fc_resolver_add_field(resolver, name, declaration);
}

static void declare_column(fc_resolver *resolver, const char *name, const cJSON *declaration) {
    fc_plan *plan = resolver->plan;
    fc_column *column = fc_arena_zeroed(&plan->arena, 1, sizeof *column);
    fc_column **columns =
        fc_arena_grow(&plan->arena, plan->columns, plan->column_count, sizeof(fc_column *));
    if (column == NULL || columns == NULL ||
        fc_words_add(&plan->column_names, fc_text_of(name)) < 0) {
        plan->arena.out_of_memory = true;
        return;
    }
    *column = (fc_column){.name = name, .declaration = declaration};
    columns[plan->column_count++] = column;
    plan->columns = columns;
}

/* The member, if it is an object of declarations. */
static const cJSON *section(fc_object *top, const cJSON *node) {
    if (node == NULL || cJSON_IsObject(node))
        return node;
    fc_object_fault(top, node, "wrong-type", "%s must be an object: {\"NAME\": {...}}",
                    FC_NAME(node->string));
    return NULL;
}

/* Returns false if the names cannot all be known. */
static bool declare_all(fc_resolver *resolver, const cJSON *declarations, const char *noun,
                        const fc_words *declared, declarer *declare) {
    fc_plan *plan = resolver->plan;
    fc_expansion names = {0};
    bool complete = true;
    for (const cJSON *node = declarations->child; node != NULL; node = node->next) {
        fc_object *object = &fc_resolver_enter(resolver, node, noun, node->string)->object;
        if (!fc_expand_name(object, node, node->string, &plan->arena, &names)) {
            complete = false;
            if (names.count == FC_MAX_COLUMNS)
                return false;
        }
    }
    for (const fc_expanded *at = names.items;
         at && at < names.items + names.count && can_go_on(plan); at++) {
        const cJSON *declaration = fc_substitute(at->node, at->member, &plan->arena);
        if (fc_words_find(declared, fc_text_of(at->name)) >= 0)
            fc_object_fault(&fc_resolver_enter(resolver, at->node, NULL, NULL)->object, NULL,
                            "repeated-member",
                            "the %s %s is declared twice; remove or rename one of them", noun,
                            FC_NAME(at->name));
        else if (declaration != NULL)
            declare(resolver, at->name, declaration);
    }
    return complete && can_go_on(plan);
}

static void read_columns(fc_resolver *resolver) {
    fc_plan *plan = resolver->plan;
    resolver->notes = fc_arena_zeroed(&plan->arena, plan->column_count, sizeof *resolver->notes);
    resolver->table_owners = fc_arena_alloc(&plan->arena, plan->column_count, sizeof(size_t));
    for (size_t i = 0; i < plan->column_count && can_go_on(plan); i++) {
        fc_column *column = plan->columns[i];
        fc_scope *scope = fc_resolver_enter(resolver, column->declaration, "column", column->name);
        resolver->current = i;
        fc_column_read(column, scope);
        column->failed = scope->object.failed;
        resolver->notes[i].has_strays = scope->object.has_strays;
    }
    resolver->current = SIZE_MAX;
    for (size_t i = 0; i < plan->column_count && can_go_on(plan); i++)
        if (!plan->columns[i]->failed && plan->columns[i]->type->imply != NULL)
            plan->columns[i]->type->imply(plan->columns[i]);
}

static void report_unnamed_cell(fc_plan *plan, fc_field *field, fc_text name, bool is_absent) {
    const cJSON *place = field->declaration != NULL ? field->declaration : field->first_use;
    fc_object object = {&plan->document, place, "field", field->name, false};
    fc_names names = {plan->dialect.names, plan->dialect.name_count};
    field->failed = true;
    if (!is_absent)
        fc_object_fault(&object, NULL, "ambiguous-field",
                        "more than one of \"names\" is %s; rename one", FC_QUOTE(name));
    else if (plan->diagnostics.error_count >= 20)
        fc_object_fault(&object, NULL, "unknown-field", "\"names\" has no %s", FC_QUOTE(name));
    else
        fc_object_fault(&object, NULL, "unknown-field", "\"names\" has no %s; the nearest is %s",
                        FC_QUOTE(name), FC_QUOTE(fc_nearest_name(names, name).best));
}

/* With `names`, a cell that the files cannot have is a fault of the spec. */
static void check_cell_names(fc_plan *plan) {
    size_t count = 0;
    for (size_t i = 0; i < plan->field_count; i++)
        count += plan->fields[i]->from_count;
    fc_text *wanted = fc_arena_alloc(&plan->arena, count, sizeof *wanted);
    uint32_t *positions = fc_arena_alloc(&plan->arena, count, sizeof *positions);
    if (wanted == NULL || positions == NULL)
        return;
    fc_text *end = wanted;
    for (size_t i = 0; i < plan->field_count; i++)
        end = mempcpy(end, plan->fields[i]->from, plan->fields[i]->from_count * sizeof *end);
    plan->arena.out_of_memory |=
        !fc_match_names((fc_names){plan->dialect.names, plan->dialect.name_count},
                        (fc_names){wanted, count}, positions);
    for (size_t i = 0; i < plan->field_count && can_go_on(plan); i++) {
        fc_field *field = plan->fields[i];
        for (size_t k = 0; k < field->from_count; k++, positions++)
            if (field->uses != 0 && *positions >= FC_NAME_AMBIGUOUS)
                report_unnamed_cell(plan, field, field->from[k], *positions == FC_NAME_ABSENT);
    }
}

/* A declaration under a misspelt name would silently leave the real field without its members. */
static void warn_of_misspelt_fields(fc_resolver *resolver) {
    enum { MOST_SEARCHES = 20 };
    const fc_plan *plan = resolver->plan;
    for (size_t i = 0, searches = 0; i < plan->field_count && searches < MOST_SEARCHES; i++) {
        const fc_field *field = plan->fields[i];
        if (field->uses != 0)
            continue;
        searches++;
        fc_nearest nearest = {.wanted = fc_text_of(field->name)};
        for (size_t k = 0; k < plan->field_count; k++)
            if (plan->fields[k]->declaration == NULL)
                fc_nearest_offer(&nearest, fc_text_of(plan->fields[k]->name));
        if (fc_nearest_is_close(&nearest))
            fc_object_warn(
                &fc_resolver_enter(resolver, field->declaration, "field", field->name)->object,
                NULL, "unused-field", "no column reads it; did you mean %s?",
                FC_QUOTE(nearest.best));
    }
}

static void bind_fields(fc_resolver *resolver) {
    fc_plan *plan = resolver->plan;
    for (size_t i = 0; i < plan->field_count && can_go_on(plan); i++) {
        fc_field *field = plan->fields[i];
        fc_scope *scope = fc_resolver_enter(resolver, field->declaration, "field", field->name);
        fc_field_bind(field, &scope->object, &plan->arena);
        for (size_t k = 0; k < field->from_count; k++)
            plan->arena.out_of_memory |= !fc_name_set_add(&plan->known_cells, field->from[k]);
    }
    if (plan->dialect.name_count > 0 && can_go_on(plan))
        check_cell_names(plan);
    warn_of_misspelt_fields(resolver);
}

/* The columns whose binding is under way, each waiting for the next. */
typedef struct chain {
    const fc_column *column;
    const struct chain *waiting;
    int length;
} chain;

static void write_cycle(const chain *link, const fc_column *first, fc_buffer *out) {
    if (link->column != first)
        write_cycle(link->waiting, first, out);
    fc_buffer_format(out, "%s -> ", FC_NAME(link->column->name));
}

static void report_cycle(fc_resolver *resolver, const fc_column *first, const chain *waiting) {
    fc_buffer cycle = {0};
    write_cycle(waiting, first, &cycle);
    fc_object_fault(&fc_resolver_enter(resolver, first->declaration, "column", first->name)->object,
                    NULL, "cycle",
                    "it depends on itself in a cycle: %s%s; to read a field of the "
                    "same name as a column, use \"key\"",
                    fc_buffer_string(&cycle), FC_NAME(first->name));
    fc_buffer_free(&cycle);
}

/* Returns whether the column can be used. */
static bool bind_column(fc_resolver *resolver, size_t place, const chain *waiting) {
    fc_plan *plan = resolver->plan;
    fc_column *column = plan->columns[place];
    fc_column_notes *notes = &resolver->notes[place];
    if (notes->state == FC_BINDING && waiting != NULL)
        report_cycle(resolver, column, waiting);
    if (notes->state != FC_UNBOUND)
        return notes->state == FC_BOUND && !column->failed;
    const chain link = {column, waiting, waiting != NULL ? waiting->length + 1 : 0};
    notes->state = FC_BINDING;
    column->is_provisional = column->awaits_fit;
    for (size_t i = 0; i < notes->need_count && link.length <= FC_MAX_DEPTH; i++) {
        const fc_column *needed = plan->columns[notes->needs[i]];
        column->failed |= !bind_column(resolver, notes->needs[i], &link);
        column->is_provisional |= needed->is_provisional && needed->num_ids > 0;
        notes->height = FC_MAX(notes->height, resolver->notes[notes->needs[i]].height + 1);
    }
    notes->state = FC_BOUND;
    for (size_t i = 0; i < column->input_count; i++)
        column->failed |= column->inputs[i].field != NULL && column->inputs[i].field->failed;
    fc_scope *scope = fc_resolver_enter(resolver, column->declaration, "column", column->name);
    if (!column->failed && (link.length > FC_MAX_DEPTH || notes->height > FC_MAX_DEPTH))
        fc_object_fault(&scope->object, NULL, "limit",
                        "its chain of columns is over the limit of 100 levels of nesting");
    else if (!column->failed && can_go_on(plan))
        column->type->bind(column, scope);
    column->failed |= scope->object.failed || notes->has_strays || !can_go_on(plan);
    return !column->failed;
}

static int compare_outputs(const void *a, const void *b) {
    return strcmp(((const fc_output *)a)->name, ((const fc_output *)b)->name);
}

static void bind_outputs(fc_resolver *resolver, fc_object *top, const cJSON *declarations) {
    fc_plan *plan = resolver->plan;
    size_t count = (size_t)cJSON_GetArraySize(declarations);
    if (count == 0)
        fc_object_fault(top, declarations, "bad-value",
                        "\"outputs\" is empty; declare at least one");
    plan->outputs = fc_arena_zeroed(&plan->arena, count, sizeof *plan->outputs);
    uint64_t row_bytes = 0;
    for (const cJSON *node = declarations->child; node != NULL && can_go_on(plan);
         node = node->next) {
        fc_output *output = &plan->outputs[plan->output_count++];
        *output = (fc_output){.name = node->string, .declaration = node};
        fc_scope *scope = fc_resolver_enter(resolver, node, "output", output->name);
        fc_output_bind(output, scope);
        bool fitted_so_far = row_bytes <= FC_MAX_ROW_BYTES;
        row_bytes += scope->object.failed ? 0 : fc_output_row_bytes(output);
        if (fitted_so_far && row_bytes > FC_MAX_ROW_BYTES)
            fc_object_fault(&scope->object, NULL, "limit",
                            "it takes a row over the limit of 64 MiB of output; use a sparse or "
                            "ragged output, or fewer buckets");
    }
    if (plan->outputs != NULL)
        qsort(plan->outputs, plan->output_count, sizeof *plan->outputs, compare_outputs);
}

static bool is_version_1(fc_object *top) {
    const cJSON *version = fc_require(top, "version");
    return version == NULL || (cJSON_IsNumber(version) && version->valuedouble == 1) ||
           fc_object_fault(
               top, version, "bad-version",
               "this featcol reads only \"version\": 1; a later one needs a newer featcol");
}

static fc_status compile_document(fc_resolver *resolver, const fc_overrides *overrides,
                                  fc_error *error) {
    fc_plan *plan = resolver->plan;
    fc_object top = {&plan->document, .node = plan->document.root};
    if (!fc_object_check(
            &top,
            FC_LIST("$schema", "description", "version", "input", "fields", "columns", "outputs"),
            NULL) ||
        !is_version_1(&top))
        return FC_OK;
    FC_TRY(fc_read_input(plan, fc_member(&top, "input"), overrides, error));
    const cJSON *fields = section(&top, fc_member(&top, "fields"));
    const cJSON *columns = section(&top, fc_require(&top, "columns"));
    const cJSON *outputs = section(&top, fc_require(&top, "outputs"));
    if ((fields != NULL &&
         !declare_all(resolver, fields, "field", &plan->field_names, declare_field)) ||
        columns == NULL ||
        !declare_all(resolver, columns, "column", &plan->column_names, declare_column))
        return FC_OK;
    read_columns(resolver);
    bind_fields(resolver);
    for (size_t i = 0; i < plan->column_count && can_go_on(plan); i++)
        bind_column(resolver, i, NULL);
    if (outputs != NULL && can_go_on(plan))
        bind_outputs(resolver, &top, outputs);
    return FC_OK;
}

static fc_status compile(fc_plan *plan, const fc_overrides *overrides, fc_error *error) {
    fc_json_document *document = &plan->document;
    FC_TRY(fc_buffer_status(&document->text, error));
    if (document->text.size > FC_MAX_SPEC_BYTES)
        fc_json_report(
            document, NULL,
            (fc_diagnostic){.code = "limit",
                            .message = "the spec is over the limit of 64 MiB",
                            .hint = "move long lists of words into a \"vocabulary_file\""});
    else
        FC_TRY(fc_json_parse(document, error));
    if (document->root != NULL) {
        plan->hash = fc_xxh3(document->text.data, document->text.size, 0);
        fc_resolver resolver;
        fc_resolver_start(&resolver, plan);
        fc_status status = compile_document(&resolver, overrides, error);
        fc_words_free(&resolver.table_names);
        FC_TRY(status);
    }
    if (!can_go_on(plan))
        return fc_fail_memory(error);
    return plan->diagnostics.error_count == 0
               ? FC_OK
               : fc_fail(error, FC_BAD_SPEC, "%s is not a valid spec", FC_PATH(document->file));
}

fc_status fc_plan_compile(fc_plan *plan, const char *path, fc_text text,
                          const fc_overrides *overrides, fc_error *error) {
    plan->document = (fc_json_document){.file = path, .diagnostics = &plan->diagnostics};
    fc_buffer_append(&plan->document.text, text.data, text.size);
    return compile(plan, overrides, error);
}

fc_status fc_plan_load(fc_plan *plan, const char *path, const fc_overrides *overrides,
                       fc_error *error) {
    plan->document = (fc_json_document){.file = path, .diagnostics = &plan->diagnostics};
    int code = fc_read_file(path, FC_MAX_SPEC_BYTES, &plan->document.text);
    return code == 0 ? compile(plan, overrides, error)
                     : fc_fail_errno(error, code, "read the spec", path);
}
