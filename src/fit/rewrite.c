#include "fit/rewrite.h"

#include <stdlib.h>

#include "fit/folder.h"

#define MEMBER cJSON_GetObjectItemCaseSensitive

/* The members of a group keep its place in the text. */
static bool declares(const cJSON *written, const cJSON *declaration) {
    return declaration != NULL && declaration->valueint == written->valueint;
}

/* NULL for a field of which the spec says too little for a dtype. */
static const char *dtype_of(const fc_field *field) {
    if (field->kind == FC_KIND_TEXT && !field->states_dtype && field->uses <= FC_USE_PRESENCE)
        return NULL;
    return field->is_time ? "time" : FC_KIND_NAMES[field->kind];
}

static void add_field(fc_json_builder *builder, cJSON *fields, const char *name,
                      const cJSON *declaration, const char *dtype) {
    cJSON *copy = declaration != NULL ? fc_json_add_copy(builder, fields, name, declaration)
                                      : fc_json_add_object(builder, fields, name);
    if (dtype != NULL)
        fc_json_set(builder, copy, "dtype", cJSON_CreateString(dtype));
}

static cJSON *rewrite_fields(fc_json_builder *builder, const fc_plan *plan) {
    cJSON *fields = cJSON_CreateObject();
    fc_field *const *next = plan->fields;
    size_t left = plan->field_count;
    const cJSON *written;
    cJSON_ArrayForEach(written, MEMBER(plan->document.root, "fields")) {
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
    /* Declared, a name with braces might be taken for a group. */
    for (size_t i = 0; i < left; i++)
        if (dtype_of(next[i]) != NULL && strchr(next[i]->name, '{') == NULL)
            add_field(builder, fields, next[i]->name, NULL, dtype_of(next[i]));
    return fields;
}

static bool will_change(const cJSON *declaration) {
    bool changes = MEMBER(declaration, "fit") != NULL;
    for (const fc_file_member *file = FC_FILE_MEMBERS; file->member != NULL; file++)
        changes |= MEMBER(declaration, file->member) != NULL;
    return changes;
}

static void rewrite_columns(fc_rewrite *rewrite, const fc_plan *plan, const cJSON *section) {
    fc_json_builder *builder = &rewrite->builder;
    cJSON *columns = fc_json_add_object(builder, rewrite->root, "columns");
    size_t place = 0;
    for (const cJSON *written = section->child; written != NULL; written = written->next) {
        bool changes = will_change(written);
        if (!changes)
            fc_json_add_copy(builder, columns, written->string, written);
        for (; place < plan->column_count && declares(written, plan->columns[place]->declaration);
             place++)
            if (changes)
                rewrite->declarations[place] =
                    fc_json_add_copy(builder, columns, plan->columns[place]->name,
                                     plan->columns[place]->declaration);
    }
}

static int compare_to_output(const void *name, const void *output) {
    return strcmp(name, ((const fc_output *)output)->name);
}

static void state_output_dtypes(fc_json_builder *builder, const fc_plan *plan, cJSON *outputs) {
    cJSON *copy;
    cJSON_ArrayForEach(copy, outputs) {
        const fc_output *output = bsearch(copy->string, plan->outputs, plan->output_count,
                                          sizeof *output, compare_to_output);
        if (output != NULL)
            fc_json_set(builder, copy, "dtype", cJSON_CreateString(FC_DTYPE_NAMES[output->dtype]));
    }
}

fc_status fc_rewrite_start(fc_rewrite *rewrite, const fc_plan *plan, fc_error *error) {
    fc_json_builder *builder = &rewrite->builder;
    rewrite->root = cJSON_CreateObject();
    rewrite->declarations = calloc(plan->column_count, sizeof(cJSON *));
    rewrite->is_learnt = calloc(plan->column_count, sizeof(bool));
    rewrite->shortcuts = calloc(plan->column_count, sizeof(cJSON *));
    if (rewrite->declarations == NULL || rewrite->is_learnt == NULL || rewrite->shortcuts == NULL)
        return fc_fail_memory(error);
    rewrite->column_count = plan->column_count;
    for (const cJSON *node = plan->document.root->child; node != NULL; node = node->next) {
        if (strcmp(node->string, "columns") == 0) {
            fc_json_add(builder, rewrite->root, "fields", rewrite_fields(builder, plan));
            rewrite_columns(rewrite, plan, node);
        } else if (strcmp(node->string, "fields") != 0) {
            fc_json_add_copy(builder, rewrite->root, node->string, node);
        }
    }
    state_output_dtypes(builder, plan, MEMBER(rewrite->root, "outputs"));
    return builder->failed ? fc_fail_memory(error) : FC_OK;
}

bool fc_rewrite_forget(fc_rewrite *rewrite, size_t place, const fc_column *column) {
    bool had_any = false;
    const fc_learner_type *type = fc_learner_type_of(column);
    for (const char *const *name = type->members; *name != NULL; name++) {
        if (type->fills != NULL && !type->fills(column, *name))
            continue;
        had_any |= MEMBER(rewrite->declarations[place], *name) != NULL;
        cJSON_DeleteItemFromObjectCaseSensitive(rewrite->declarations[place], *name);
    }
    return had_any;
}

static void set_members(fc_rewrite *rewrite, size_t place, const cJSON *members) {
    const cJSON *member;
    cJSON_ArrayForEach(member, members) {
        fc_json_set(&rewrite->builder, rewrite->declarations[place], member->string,
                    cJSON_Duplicate(member, true));
    }
}

void fc_rewrite_fill(fc_rewrite *rewrite, size_t place, fc_learner *learner) {
    fc_rewrite_forget(rewrite, place, learner->column);
    rewrite->is_learnt[place] = true;
    rewrite->builder.failed |= learner->builder.failed;
    set_members(rewrite, place, learner->learnt);
    rewrite->shortcuts[place] = learner->shortcut;
    learner->shortcut = NULL;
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
    cJSON_Delete(rewrite->root);
    for (size_t place = 0; place < rewrite->column_count; place++)
        cJSON_Delete(rewrite->shortcuts[place]);
    free(rewrite->shortcuts);
    free(rewrite->declarations);
    free(rewrite->is_learnt);
    *rewrite = (fc_rewrite){0};
}
