#include "run/fit/rewrite.h"

#include <stdlib.h>

#include "json/groups.h"

/* The members of a group keep its place in the text. */
static bool declares(const fc_json *written, const fc_json *declaration) {
    return declaration != NULL && fc_json_offset(declaration) == fc_json_offset(written);
}

/* NULL for a field of which the spec says too little for a dtype. */
static const char *dtype_of(const fc_node *node) {
    const fc_field *field = fc_field_of(node);
    bool is_open = node->kind == FC_KIND_TEXT && !fc_field_states_dtype(field) &&
                   node->uses <= FC_USE_PRESENCE;
    return is_open ? NULL : fc_field_dtype(field);
}

static void add_field(fc_json_builder *builder, fc_json *fields, const char *name,
                      const fc_json *declaration, const char *dtype) {
    fc_json *copy = declaration != NULL ? fc_json_add_copy(builder, fields, name, declaration)
                                        : fc_json_add_object(builder, fields, name);
    if (dtype != NULL)
        fc_json_set(builder, copy, "dtype", fc_json_new_string(dtype));
}

static fc_json *rewrite_fields(fc_json_builder *builder, const fc_model *model) {
    fc_json *fields = fc_json_new_object();
    fc_node *const *next = model->fields;
    size_t left = model->field_count;
    const fc_json *written;
    FC_JSON_EACH(written, fc_json_member(model->document.root, "fields")) {
        size_t count = 0;
        bool agree = true;
        for (; count < left && declares(written, next[count]->declaration); count++)
            agree &= dtype_of(next[count]) == dtype_of(next[0]);
        if (agree)
            add_field(builder, fields, written->string, written, dtype_of(next[0]));
        for (size_t i = 0; !agree && i < count; i++)
            add_field(builder, fields, next[i]->name, next[i]->declaration, dtype_of(next[i]));
        next += count;
        left -= count;
    }
    /* Declared, a name with a group in it would be expanded. */
    for (size_t i = 0; i < left; i++)
        if (dtype_of(next[i]) != NULL && !fc_name_has_group(next[i]->name))
            add_field(builder, fields, next[i]->name, NULL, dtype_of(next[i]));
    return fields;
}

static bool will_change(const fc_node *column) {
    bool changes = fc_json_member(column->declaration, "fit") != NULL;
    for (const fc_member_row *row = column->type->members; row->name != NULL; row++)
        changes |=
            row->file_ending != NULL && fc_json_member(column->declaration, row->name) != NULL;
    return changes;
}

static void rewrite_columns(fc_rewrite *rewrite, const fc_model *model, const fc_json *section) {
    fc_json_builder *builder = &rewrite->builder;
    fc_json *columns = fc_json_add_object(builder, rewrite->root, "columns");
    size_t place = 0;
    for (const fc_json *written = section->child; written != NULL; written = written->next) {
        bool changes = will_change(model->columns[place]);
        if (!changes)
            fc_json_add_copy(builder, columns, written->string, written);
        for (; place < model->column_count && declares(written, model->columns[place]->declaration);
             place++)
            if (changes)
                rewrite->declarations[place] =
                    fc_json_add_copy(builder, columns, model->columns[place]->name,
                                     model->columns[place]->declaration);
    }
}

static int compare_to_output(const void *name, const void *output) {
    return strcmp(name, ((const fc_output *)output)->name);
}

static void state_output_dtypes(fc_json_builder *builder, const fc_model *model, fc_json *outputs) {
    fc_json *copy;
    FC_JSON_EACH(copy, outputs) {
        const fc_output *output = bsearch(copy->string, model->outputs, model->output_count,
                                          sizeof *output, compare_to_output);
        if (output != NULL)
            fc_json_set(builder, copy, "dtype", fc_json_new_string(FC_DTYPE_NAMES[output->dtype]));
    }
}

fc_status fc_rewrite_start(fc_rewrite *rewrite, const fc_model *model, fc_error *error) {
    fc_json_builder *builder = &rewrite->builder;
    rewrite->root = fc_json_new_object();
    rewrite->declarations = calloc(model->column_count, sizeof(fc_json *));
    rewrite->is_learnt = calloc(model->column_count, sizeof(bool));
    rewrite->shortcuts = calloc(model->column_count, sizeof(fc_json *));
    if (rewrite->declarations == NULL || rewrite->is_learnt == NULL || rewrite->shortcuts == NULL)
        return fc_fail_memory(error);
    rewrite->column_count = model->column_count;
    for (const fc_json *node = model->document.root->child; node != NULL; node = node->next) {
        if (strcmp(node->string, "columns") == 0) {
            fc_json_add(builder, rewrite->root, "fields", rewrite_fields(builder, model));
            rewrite_columns(rewrite, model, node);
        } else if (strcmp(node->string, "fields") != 0) {
            fc_json_add_copy(builder, rewrite->root, node->string, node);
        }
    }
    state_output_dtypes(builder, model, fc_json_member(rewrite->root, "outputs"));
    return builder->failed ? fc_fail_memory(error) : FC_OK;
}

bool fc_rewrite_forget(fc_rewrite *rewrite, size_t place, const fc_node *column) {
    bool had_any = false;
    const fc_learner_type *type = column->type->learner;
    for (const fc_member_row *row = column->type->members; row->name != NULL; row++) {
        if (!row->is_learnt || (type->fills != NULL && !type->fills(column, row->name)))
            continue;
        had_any |= fc_json_member(rewrite->declarations[place], row->name) != NULL;
        fc_json_remove(rewrite->declarations[place], row->name);
    }
    return had_any;
}

static void set_members(fc_rewrite *rewrite, size_t place, const fc_json *members) {
    const fc_json *member;
    FC_JSON_EACH(member, members) {
        fc_json_set(&rewrite->builder, rewrite->declarations[place], member->string,
                    fc_json_copy(member));
    }
}

void fc_rewrite_fill(fc_rewrite *rewrite, size_t place, fc_learner *learner) {
    fc_rewrite_forget(rewrite, place, learner->column);
    rewrite->is_learnt[place] = true;
    rewrite->builder.failed |= learner->builder.failed;
    set_members(rewrite, place, learner->learnt);
    if (learner->type->extends)
        fc_json_add_bool(&rewrite->builder, rewrite->declarations[place], FC_COUNTED, true);
    rewrite->shortcuts[place] = learner->shortcut;
    learner->shortcut = NULL;
}

void fc_rewrite_finish(fc_rewrite *rewrite) {
    for (size_t place = 0; place < rewrite->column_count; place++)
        fc_json_remove(rewrite->declarations[place], FC_COUNTED);
}

void fc_rewrite_take_shortcuts(fc_rewrite *rewrite) {
    for (size_t place = 0; place < rewrite->column_count; place++)
        set_members(rewrite, place, rewrite->shortcuts[place]);
}

fc_status fc_rewrite_print(const fc_rewrite *rewrite, fc_buffer *text, fc_error *error) {
    if (rewrite->builder.failed)
        return fc_fail_memory(error);
    fc_json_print(text, rewrite->root);
    return fc_buffer_status(text, error);
}

void fc_rewrite_free(fc_rewrite *rewrite) {
    fc_json_free(rewrite->root);
    for (size_t place = 0; place < rewrite->column_count; place++)
        fc_json_free(rewrite->shortcuts[place]);
    free(rewrite->shortcuts);
    free(rewrite->declarations);
    free(rewrite->is_learnt);
    *rewrite = (fc_rewrite){0};
}
