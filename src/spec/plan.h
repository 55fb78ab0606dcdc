/* A compiled spec. Once a selection is made it does not change, and any number of threads may
 * evaluate it. */
#ifndef FEATCOL_SPEC_PLAN_H
#define FEATCOL_SPEC_PLAN_H

#include "csv/names.h"
#include "output/output.h"

/* What the command line says instead of the spec's `input`. NULL keeps the spec's. */
typedef struct {
    const char *delimiter;
    const char *encoding;
    const char *decimal;
    const char *thousands;
    const char *skip_lines;
} fc_overrides;

/* What a run computes. */
typedef struct {
    fc_text *cells;     /* the names that are sought in each file */
    fc_text *fallbacks; /* see fc_wanted */
    size_t cell_count;
    fc_input *steps; /* each after all that it reads; a step's slot is its place here */
    size_t step_count;
    const fc_output **outputs; /* sorted by name */
    size_t output_count;
    fc_words cell_names;
} fc_selection;

/* All zeros is an empty plan. It must not be moved once compiled. */
typedef struct {
    fc_arena arena;
    fc_json_document document;
    fc_diagnostics diagnostics;
    uint64_t hash;      /* of the spec's text and of the files that it names */
    const char **files; /* those files' paths */
    size_t file_count;

    fc_dialect dialect;
    fc_words na_values;
    fc_field **fields; /* the declared ones, then those that are only used */
    size_t field_count;
    fc_words field_names;
    fc_name_set known_cells; /* of all fields */
    fc_column **columns;     /* as declared, with groups expanded */
    size_t column_count;
    fc_words column_names;
    fc_output *outputs; /* sorted by name */
    size_t output_count;

    fc_selection selection;
} fc_plan;

/* Fails with FC_BAD_SPEC if the diagnostics hold an error; `error` then says nothing more. A spec
 * that awaits a fit compiles. `overrides` may be NULL. Free the plan whatever the outcome. */
fc_status fc_plan_load(fc_plan *plan, const char *path, const fc_overrides *overrides,
                       fc_error *error) FC_CHECKED;
/* The same for a text that stands for the file at `path`. */
fc_status fc_plan_compile(fc_plan *plan, const char *path, fc_text text,
                          const fc_overrides *overrides, fc_error *error) FC_CHECKED;
void fc_plan_free(fc_plan *plan);

/* Each is NULL if there is none of that name. */
fc_field *fc_plan_field(const fc_plan *plan, const char *name);
fc_column *fc_plan_column(const fc_plan *plan, const char *name);

/* A selection starts empty, and is added to. */
void fc_plan_clear_selection(fc_plan *plan);
/* Selects the outputs named, or all if `names` is NULL, and whatever they need. */
fc_status fc_plan_select_outputs(fc_plan *plan, const fc_names *names, fc_error *error) FC_CHECKED;
/* Selects a field or column and whatever it needs. Fails if one of those awaits a fit. */
fc_status fc_plan_select(fc_plan *plan, fc_input input, fc_error *error) FC_CHECKED;
/* Selects a cell that the command line names, and gives its place among a batch's cells. If files
 * lack it, the `fallback` serves, unless its `data` is NULL. */
fc_status fc_plan_select_cell(fc_plan *plan, fc_text name, fc_text fallback, size_t *place,
                              fc_error *error) FC_CHECKED;

static inline fc_wanted fc_plan_wanted(const fc_plan *plan) {
    const fc_selection *selection = &plan->selection;
    return (fc_wanted){
        {selection->cells, selection->cell_count}, selection->fallbacks, &plan->known_cells};
}

/* A batch that has been evaluated. */
typedef struct {
    fc_batch batch;
    fc_block *blocks; /* one for each selected output */
} fc_rows;

#endif
