/* A selection from a model: the outputs, nodes and cells that one job computes, in the order in
 * which it does. Once it is built, any number of threads may evaluate it. */
#pragma once

#include "model/model.h"

typedef enum {
    FC_TO_RUN,  /* a node that awaits a fit is refused */
    FC_TO_FIT,  /* it gives a stand-in */
    FC_TO_LIST, /* the program is never evaluated, so nothing is refused or prepared */
} fc_purpose;

/* A cell of a table that the user names. */
typedef struct {
    size_t slot;
    const fc_join *join;
    size_t cell;               /* among those that the table keeps */
    struct fc_program *lookup; /* computes just the join */
} fc_joined_cell;

/* All zeros may be freed. */
typedef struct fc_program {
    const fc_model *model;
    fc_purpose purpose;
    fc_arena arena;
    const fc_node **steps; /* each after all that it reads; a step's slot is its place here */
    size_t step_count;
    const fc_output **outputs; /* in the order in which they were added */
    size_t output_count;
    fc_text *cells;     /* the names that a source must find; a cell's slot is its place here */
    fc_text *fallbacks; /* see fc_wanted */
    size_t cell_count;
    size_t *named_cells; /* the slots of those that fc_program_add_cell gave */
    size_t named_count;
    fc_words cell_names;
    /* Those of them that are a table's. A source finds a cell of their key in those slots. */
    fc_joined_cell *joined_cells;
    size_t joined_count;
    fc_slots slots;
    const bool *is_spared; /* NULL, or for each step whether its value is left out */
    bool keeps_cells;      /* for a consumer that calls fc_field_without_default */
    /* Each is NULL, or has that choice of the model's as its last step. */
    struct fc_program *choosers[FC_CHOICE_KINDS];
    struct fc_program *whole; /* for one of those or a lookup: the program whose cells it reads */
} fc_program;

/* Starts one that has only the model's choices. It must not outlive the model. Free it whatever the
 * outcome. */
fc_status fc_program_start(fc_program *program, const fc_model *model, fc_purpose purpose,
                           fc_error *error) FC_CHECKED;
void fc_program_free(fc_program *program);

/* Each of these also adds all that is needed. */
fc_status fc_program_add_node(fc_program *program, const fc_node *node, fc_error *error) FC_CHECKED;
fc_status fc_program_add_output(fc_program *program, const fc_output *output,
                                fc_error *error) FC_CHECKED;
/* Those named, or all if there are no names, sorted by name. */
fc_status fc_program_add_outputs(fc_program *program, fc_names names, fc_error *error) FC_CHECKED;

/* Starts one FC_TO_LIST with those outputs. Its steps are all that they need, each after its
 * inputs, so a loop over them serves for a walk over the graph. */
fc_status fc_program_list(fc_program *program, const fc_model *model, fc_names outputs,
                          fc_error *error) FC_CHECKED;

/* Adds a cell that the user names in `setting`, and gives its slot. The name may be that of a
 * field, whose cell then comes first or, with `prefers_cell`, serves if the input has none of that
 * name. */
fc_status fc_program_add_cell(fc_program *program, const char *setting, const char *name,
                              bool prefers_cell, size_t *slot, fc_error *error) FC_CHECKED;
/* Adds a cell of the input by its own name. */
fc_status fc_program_seek_cell(fc_program *program, fc_text name, size_t *slot,
                               fc_error *error) FC_CHECKED;

/* NULL if the cell in that slot is the input's. */
const fc_joined_cell *fc_joined_cell_in(const fc_program *program, size_t slot);

/* FC_NO_SLOT if the program lacks the node. */
static inline uint32_t fc_slot_of(const fc_program *program, const fc_node *node) {
    return program->slots.of_nodes[node->index];
}

static inline fc_wanted fc_program_wanted(const fc_program *program) {
    return (fc_wanted){
        {program->cells, program->cell_count}, program->fallbacks, &program->model->cells};
}
