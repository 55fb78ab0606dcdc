/* What a valid spec means: the facts of its input and of each output, with all that those read. */
#pragma once

#include "model/model.h"
#include "model/node/facts.h"

/* All zeros is an empty one. It borrows from the model, and must not be moved. */
typedef struct {
    fc_arena arena;
    const fc_model *model;
    fc_part_meaning input;
    fc_part_meaning *outputs; /* as in the model: sorted by name */
    fc_part_meaning *nodes;   /* by index; of those that the outputs read */
} fc_meaning;

/* Free the meaning whatever the outcome. */
fc_status fc_meaning_of(const fc_model *model, fc_meaning *meaning, fc_error *error) FC_CHECKED;
void fc_meaning_free(fc_meaning *meaning);
