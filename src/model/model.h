/* A compiled spec. It never changes, so it serves any number of programs and threads at once. */
#pragma once

#include "base/settings.h"
#include "model/field/field.h"
#include "model/output/output.h"

/* What the caller says instead of the spec's `input`. NULL keeps the spec's. */
typedef struct {
    FC_EACH_OVERRIDE(FC_DECLARE_SETTING)
    bool is_typed; /* as in a dialect */
} fc_overrides;

/* Gives the vocabularies and tables that a spec names. */
typedef struct {
    /* `path` begins with the folder in the spec's name. Returns 0 or an errno value. */
    int (*read)(const void *self, const char *path, fc_buffer *contents);
    const void *self;
} fc_loader;

typedef struct {
    const char *name; /* borrowed by the model */
    fc_text text;
    fc_loader loader; /* all zeros has nothing to give */
    fc_overrides overrides;
} fc_spec;

/* All zeros is an empty model. It must not be moved once compiled. */
typedef struct {
    fc_arena arena;
    fc_json_document document;
    uint64_t hash;      /* of the spec's text and of all that the loader gave */
    const char **files; /* the paths that it was asked for */
    size_t file_count;

    fc_dialect dialect;
    fc_words na_values;
    fc_name_set cells; /* of all fields; a cell's number is that of its exact name */
    size_t node_count;
    fc_node **fields; /* the declared ones, then those that are only used */
    size_t field_count;
    fc_words field_names;
    fc_node **columns; /* as declared, with groups expanded */
    size_t column_count;
    fc_words column_names;
    fc_output *outputs; /* sorted by name */
    size_t output_count;
    fc_buffer *prepared; /* NULL until fc_model_prepare; as in fc_slots */
} fc_model;

/* Fails with FC_BAD_SPEC if the diagnostics, which start empty, get an error; `error` then says
 * nothing more. A spec that awaits a fit compiles. Free the model whatever the outcome. */
fc_status fc_model_compile(fc_model *model, const fc_spec *spec, fc_diagnostics *diagnostics,
                           fc_error *error) FC_CHECKED;
/* Does the costly set-up of its nodes once, which each program would else do for itself. */
fc_status fc_model_prepare(fc_model *model, fc_error *error) FC_CHECKED;
void fc_model_free(fc_model *model);

/* The path for the loader of what a spec calls `name`. NULL if memory ran out. */
const char *fc_path_beside(const char *spec, const char *name, fc_arena *arena);

/* Each is NULL if there is none of that name. */
fc_node *fc_model_field(const fc_model *model, const char *name);
fc_node *fc_model_column(const fc_model *model, const char *name);

/* The column's place in `columns`. */
static inline size_t fc_column_place(const fc_model *model, const fc_node *column) {
    return column->index - model->columns[0]->index;
}

/* A view of the spec's text, through which later findings go to the caller's own list. */
static inline fc_json_document fc_model_document(const fc_model *model, fc_diagnostics *list) {
    fc_json_document view = model->document;
    view.diagnostics = list;
    return view;
}
