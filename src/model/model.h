/* A compiled spec. It never changes, so it serves any number of programs and threads at once. */
#pragma once

#include "base/settings.h"
#include "model/field/field.h"
#include "model/output/output.h"

/* What the caller says instead of the spec, or besides it. NULL says nothing. */
typedef struct {
    FC_EACH_MODEL_SETTING(FC_DECLARE_SETTING)
    bool is_typed; /* as in a dialect */
} fc_overrides;

/* Some rows of a join's table. */
typedef struct {
    size_t count;
    const fc_text *const *cells; /* [wanted name][row], with slack */
    const uint64_t *lines;
    const uint64_t *hashes; /* of all their cells, wanted or not */
    bool is_ascii;
} fc_table_rows;

typedef struct {
    const char *path;
    const fc_dialect *dialect;
    fc_names wanted;
    fc_status (*take)(void *context, const fc_table_rows *rows, fc_error *error);
    void *context;
    fc_error *doubt; /* set if a line that was passed over may be data */
} fc_table_request;

/* Gives the vocabularies and tables that a spec names. */
typedef struct fc_loader {
    /* `path` begins with the folder in the spec's name. Returns 0 or an errno value. */
    int (*read)(const void *self, const char *path, fc_buffer *contents);
    const void *self;
    /* Has a join's rows taken in order. Without it the tables stay empty, and the model only shows
     * that the spec is valid. */
    fc_status (*read_table)(const struct fc_loader *loader, const fc_table_request *request,
                            fc_error *error);
} fc_loader;

/* The ways to choose rows, in the order in which they are applied. */
enum { FC_WHERE, FC_SAMPLE, FC_CHOICE_KINDS };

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
    fc_node **joins;
    size_t join_count;
    fc_words join_names;
    fc_name_set
        joined_cells; /* those that the tables keep, as JOIN.NAME; they are not in `cells` */
    fc_node *choices[FC_CHOICE_KINDS]; /* NULL where the caller gives none */
    uint64_t choice_id;                /* differs if they do; 0 without any */
    fc_node **own_fields;              /* what they read */
    size_t own_field_count;
    fc_output *outputs; /* sorted by name */
    size_t output_count;
    fc_buffer *prepared; /* NULL until fc_model_prepare; as in fc_slots */
} fc_model;

/* Fails with FC_BAD_SPEC if the diagnostics, which start empty, get an error; `error` then says
 * nothing more. A table may give FC_BAD_DATA, and an override FC_BAD_USAGE. A spec that awaits a
 * fit compiles. Free the model whatever the outcome. */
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
/* The join whose cell that is, or NULL if it is the input's. */
fc_node *fc_model_join_of(const fc_model *model, fc_text cell);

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
