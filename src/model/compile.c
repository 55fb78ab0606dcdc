/* The compiler's passes: declare, read, infer dtypes, bind joins, columns in order and outputs,
 * load tables. Each goes on after a fault, so that all are reported; what depends on a faulty part
 * stays silent. */
#include <stdlib.h>

#include "base/hash.h"
#include "model/choice.h"
#include "model/input.h"
#include "model/joins.h"
#include "model/memo.h"
#include "model/node/learner.h"
#include "model/resolver.h"
#include "model/tables.h"
#include "json/groups.h"

static bool can_go_on(const fc_model *model) {
    return !model->arena.out_of_memory && !model->document.diagnostics->arena.out_of_memory;
}

/* Adds one declaration, of a name that is new. */
typedef fc_node *declarer(fc_resolver *resolver, const char *name, const fc_json *declaration);

/* The member, if it is an object of declarations. */
static const fc_json *section(fc_object *top, const fc_json *node) {
    if (node == NULL || fc_json_is_object(node))
        return node;
    fc_object_fault(top, node, "wrong-type", "%s must be an object: {\"NAME\": {...}}",
                    FC_NAME(node->string));
    return NULL;
}

/* Returns false if the names cannot all be known. */
static bool declare_all(fc_resolver *resolver, const fc_json *declarations, const char *noun,
                        const fc_words *declared, declarer *declare) {
    fc_model *model = resolver->model;
    fc_expansion names = {0};
    bool complete = true;
    for (const fc_json *node = declarations->child; node != NULL; node = node->next) {
        fc_object *object = &fc_resolver_enter(resolver, node, noun, node->string)->object;
        if (!fc_expand_name(object, node, node->string, &model->arena, &names)) {
            complete = false;
            if (names.count == FC_MAX_COLUMNS)
                return false;
        }
    }
    for (const fc_expanded *at = names.items;
         at && at < names.items + names.count && can_go_on(model); at++) {
        const fc_json *declaration = fc_substitute(at->node, at->member, &model->arena);
        if (fc_words_find(declared, fc_text_of(at->name)) >= 0)
            fc_object_fault(&fc_resolver_enter(resolver, at->node, NULL, NULL)->object, NULL,
                            "repeated-member",
                            "the %s %s is declared twice; remove or rename one of them", noun,
                            FC_NAME(at->name));
        else if (declaration != NULL)
            declare(resolver, at->name, declaration);
    }
    return complete && can_go_on(model);
}

static void read_columns(fc_resolver *resolver) {
    fc_model *model = resolver->model;
    resolver->notes = fc_arena_zeroed(&model->arena, model->column_count, sizeof *resolver->notes);
    resolver->table_owners = fc_arena_alloc(&model->arena, model->column_count, sizeof(size_t));
    for (size_t i = 0; i < model->column_count && can_go_on(model); i++) {
        fc_node *column = model->columns[i];
        fc_scope *scope = fc_resolver_enter_node(resolver, column);
        resolver->current = i;
        fc_column_read(column, scope);
        column->failed = scope->object.failed;
        column->has_strays = scope->object.has_strays;
    }
    resolver->current = SIZE_MAX;
    for (size_t i = 0; i < model->column_count && can_go_on(model); i++)
        if (!model->columns[i]->failed && model->columns[i]->type->imply != NULL)
            model->columns[i]->type->imply(model->columns[i]);
}

static void report_unnamed_cell(fc_model *model, fc_node *field, fc_text name, bool is_absent) {
    fc_object object = fc_node_object(field, &model->document);
    fc_names names = {model->dialect.names, model->dialect.name_count};
    bool suggests = is_absent && model->document.diagnostics->error_count < 20;
    fc_nearest nearest = fc_nearest_name(suggests ? names : (fc_names){0}, name);
    field->failed = true;
    if (!is_absent)
        fc_object_fault(&object, NULL, "ambiguous-field",
                        "more than one of \"names\" is %s; rename one", FC_QUOTE(name));
    else if (!suggests)
        fc_object_fault(&object, NULL, "unknown-field", "\"names\" has no %s", FC_QUOTE(name));
    else
        fc_object_fault(&object, NULL, "unknown-field", "\"names\" has no %s; %s", FC_QUOTE(name),
                        FC_SUGGEST(&nearest));
}

/* With `names`, a cell that the files cannot have is a fault of the spec. */
static void place_cells(fc_model *model) {
    fc_value wanted = fc_word_items(&model->arena, FC_KIND_TEXT, &model->cells.exact);
    uint32_t *positions = fc_arena_alloc(&model->arena, wanted.count, sizeof *positions);
    model->arena.out_of_memory |=
        positions == NULL ||
        !fc_match_names((fc_names){model->dialect.names, model->dialect.name_count},
                        (fc_names){wanted.texts, wanted.count}, positions);
    for (size_t i = 0; i < model->field_count && can_go_on(model); i++) {
        fc_node *node = model->fields[i];
        fc_field *field = node->options;
        field->places = fc_arena_alloc(&model->arena, node->cell_count, sizeof *field->places);
        for (size_t k = 0; field->places != NULL && k < node->cell_count; k++)
            if ((field->places[k] = positions[node->cells[k]]) >= FC_NAME_AMBIGUOUS &&
                node->uses != 0)
                report_unnamed_cell(model, node, field->from[k],
                                    field->places[k] == FC_NAME_ABSENT);
    }
}

/* A declaration under a misspelt name would silently leave the real field without its members. */
static void warn_of_misspelt_fields(fc_resolver *resolver) {
    enum { MOST_SEARCHES = 20 };
    const fc_model *model = resolver->model;
    for (size_t i = 0, searches = 0; i < model->field_count && searches < MOST_SEARCHES; i++) {
        fc_node *field = model->fields[i];
        if (field->uses != 0)
            continue;
        searches++;
        fc_nearest nearest = {.wanted = fc_text_of(field->name)};
        for (size_t k = 0; k < model->field_count; k++)
            if (model->fields[k]->declaration == NULL)
                fc_nearest_offer(&nearest, fc_text_of(model->fields[k]->name));
        field->is_likely_misspelt = fc_nearest_is_close(&nearest);
        if (field->is_likely_misspelt)
            fc_object_warn(&fc_resolver_enter_node(resolver, field)->object, NULL, "unused-field",
                           "no column reads it; did you mean %s?", FC_QUOTE(nearest.best));
    }
}

static void bind_fields(fc_resolver *resolver) {
    fc_model *model = resolver->model;
    for (size_t i = 0; i < model->field_count && can_go_on(model); i++) {
        fc_node *field = model->fields[i];
        fc_scope *scope = fc_resolver_enter_node(resolver, field);
        if (!field->failed)
            field->type->bind(field, scope);
        field->failed |= scope->object.failed || field->has_strays;
        fc_resolver_number_cells(model, field);
    }
    if (model->dialect.name_count > 0 && !model->dialect.names_are_overridden && can_go_on(model))
        place_cells(model);
    warn_of_misspelt_fields(resolver);
}

/* The columns whose binding is under way, each waiting for the next. */
typedef struct chain {
    const fc_node *column;
    const struct chain *waiting;
    int length;
} chain;

static void write_cycle(const chain *link, const fc_node *first, fc_buffer *out) {
    if (link->column != first)
        write_cycle(link->waiting, first, out);
    fc_buffer_format(out, "%s -> ", FC_NAME(link->column->name));
}

static void report_cycle(fc_resolver *resolver, const fc_node *first, const chain *waiting) {
    fc_buffer cycle = {0};
    write_cycle(waiting, first, &cycle);
    fc_object_fault(&fc_resolver_enter_node(resolver, first)->object, NULL, "cycle",
                    "it depends on itself in a cycle: %s%s; to read a field of the "
                    "same name as a column, use \"key\"",
                    fc_buffer_string(&cycle), FC_NAME(first->name));
    fc_buffer_free(&cycle);
}

/* What keeps an input's shape is in step with it. */
static const fc_node *list_join_of(const fc_node *column) {
    for (size_t i = 0; i < column->input_count; i++)
        if (column->inputs[i]->list_join != NULL &&
            fc_shape_equal(&column->inputs[i]->shape, &column->shape))
            return column->inputs[i]->list_join;
    return NULL;
}

/* Returns whether the column can be used. */
static bool bind_column(fc_resolver *resolver, size_t place, const chain *waiting) {
    fc_model *model = resolver->model;
    fc_node *column = model->columns[place];
    fc_column_notes *notes = &resolver->notes[place];
    if (notes->state == FC_BINDING && waiting != NULL)
        report_cycle(resolver, column, waiting);
    if (notes->state != FC_UNBOUND)
        return notes->state == FC_BOUND && !column->failed;
    const chain link = {column, waiting, waiting != NULL ? waiting->length + 1 : 0};
    notes->state = FC_BINDING;
    column->is_provisional = column->awaits_fit;
    for (size_t i = 0; i < notes->need_count && link.length <= FC_MAX_DEPTH; i++) {
        const fc_node *needed = model->columns[notes->needs[i]];
        column->failed |= !bind_column(resolver, notes->needs[i], &link);
        column->is_provisional |= needed->is_provisional && needed->num_ids > 0;
        notes->height = FC_MAX(notes->height, resolver->notes[notes->needs[i]].height + 1);
    }
    notes->state = FC_BOUND;
    for (size_t i = 0; i < column->input_count; i++)
        column->failed |= column->inputs[i]->failed;
    fc_scope *scope = fc_resolver_enter_node(resolver, column);
    if (!column->failed && (link.length > FC_MAX_DEPTH || notes->height > FC_MAX_DEPTH))
        fc_object_fault(&scope->object, NULL, "limit",
                        "its chain of columns is over the limit of 100 levels of nesting");
    else if (!column->failed && can_go_on(model))
        column->type->bind(column, scope);
    column->failed |= scope->object.failed || column->has_strays || !can_go_on(model);
    if (!column->failed && column->list_join == NULL)
        column->list_join = list_join_of(column);
    if (!column->failed)
        fc_foresee_fit(column);
    return !column->failed;
}

static int compare_outputs(const void *a, const void *b) {
    return strcmp(((const fc_output *)a)->name, ((const fc_output *)b)->name);
}

static void bind_outputs(fc_resolver *resolver, fc_object *top, const fc_json *declarations) {
    fc_model *model = resolver->model;
    size_t count = (size_t)fc_json_count(declarations);
    if (count == 0)
        fc_object_fault(top, declarations, "bad-value",
                        "\"outputs\" is empty; declare at least one");
    model->outputs = fc_arena_zeroed(&model->arena, count, sizeof *model->outputs);
    uint64_t row_bytes = 0;
    for (const fc_json *node = declarations->child; node != NULL && can_go_on(model);
         node = node->next) {
        fc_output *output = &model->outputs[model->output_count++];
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
    if (model->outputs != NULL)
        qsort(model->outputs, model->output_count, sizeof *model->outputs, compare_outputs);
}

/* What the targets add to the outputs' needs, only a fit reads. */
static fc_status mark_fit_only(fc_model *model, fc_error *error) {
    fc_program needed;
    fc_status status = fc_program_list(&needed, model, (fc_names){0}, error);
    const size_t served = needed.step_count;
    for (size_t i = 0; status == FC_OK && i < model->column_count; i++)
        if (model->columns[i]->target != NULL)
            status = fc_program_add_node(&needed, model->columns[i]->target, error);
    for (size_t slot = served; slot < needed.step_count; slot++)
        ((fc_node *)needed.steps[slot])->is_fit_only = true; /* the model is not yet finished */
    fc_program_free(&needed);
    return status;
}

static bool is_valid(const fc_model *model) {
    return can_go_on(model) && model->document.diagnostics->error_count == 0;
}

static bool is_version_1(fc_object *top) {
    const fc_json *version = fc_require(top, "version");
    return version == NULL || (fc_json_is_number(version) && fc_json_number(version) == 1) ||
           fc_object_fault(
               top, version, "bad-version",
               "this featcol reads only \"version\": 1; a later one needs a newer featcol");
}

static fc_status compile_document(fc_resolver *resolver, fc_error *error) {
    fc_model *model = resolver->model;
    fc_object top = {&model->document, .node = model->document.root};
    if (!fc_object_check(&top,
                         FC_LIST("$schema", "description", "version", "input", "joins", "fields",
                                 "columns", "outputs", FC_ROWS_CHECKSUM),
                         NULL) ||
        !is_version_1(&top))
        return FC_OK;
    fc_get_string(&top, FC_ROWS_CHECKSUM, &(const char *){NULL});
    FC_TRY(fc_read_input(model, fc_member(&top, "input"), &resolver->spec->overrides, error));
    const fc_json *joins = section(&top, fc_member(&top, "joins"));
    if (joins != NULL)
        fc_declare_joins(resolver, joins);
    const fc_json *fields = section(&top, fc_member(&top, "fields"));
    const fc_json *columns = section(&top, fc_require(&top, "columns"));
    const fc_json *outputs = section(&top, fc_require(&top, "outputs"));
    if ((fields != NULL &&
         !declare_all(resolver, fields, "field", &model->field_names, fc_resolver_add_field)) ||
        columns == NULL ||
        !declare_all(resolver, columns, "column", &model->column_names, fc_resolver_add_column))
        return FC_OK;
    fc_read_joins(resolver);
    read_columns(resolver);
    bind_fields(resolver);
    fc_bind_joins(resolver);
    for (size_t i = 0; i < model->column_count && can_go_on(model); i++)
        bind_column(resolver, i, NULL);
    if (outputs != NULL && can_go_on(model))
        bind_outputs(resolver, &top, outputs);
    return is_valid(model) ? mark_fit_only(model, error) : FC_OK;
}

/* Tables come last, since all the rest says which cells they must keep. */
static fc_status complete(fc_resolver *resolver, fc_error *error) {
    fc_model *model = resolver->model;
    FC_TRY(fc_override_joins(model, &resolver->spec->overrides, error));
    FC_TRY(fc_compile_choices(resolver, error));
    if (can_go_on(model))
        FC_TRY(fc_load_tables(model, &resolver->spec->loader, error));
    return is_valid(model) ? fc_make_memos(model, error) : FC_OK;
}

static fc_status compile(fc_model *model, const fc_spec *spec, fc_error *error) {
    fc_json_document *document = &model->document;
    fc_buffer_append(&document->text, spec->text.data,
                     FC_MIN(spec->text.size, FC_MAX_SPEC_BYTES + 1));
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
        model->hash = fc_xxh3(document->text.data, document->text.size, 0);
        fc_resolver resolver;
        fc_resolver_start(&resolver, model, spec);
        fc_status status = compile_document(&resolver, error);
        if (status == FC_OK && is_valid(model))
            status = complete(&resolver, error);
        fc_words_free(&resolver.table_names);
        FC_TRY(status);
    }
    if (!can_go_on(model))
        return fc_fail_memory(error);
    return document->diagnostics->error_count == 0
               ? FC_OK
               : fc_fail(error, FC_BAD_SPEC, "%s is not a valid spec", FC_PATH(document->file));
}

fc_status fc_model_compile(fc_model *model, const fc_spec *spec, fc_diagnostics *diagnostics,
                           fc_error *error) {
    *model = (fc_model){.document = {.file = spec->name, .diagnostics = diagnostics}};
    fc_status status = compile(model, spec, error);
    model->document.diagnostics = NULL;
    return status;
}
