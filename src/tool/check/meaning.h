/* What a valid spec means: the facts of its input and of each output, with all that those read. */
#ifndef FEATCOL_TOOL_CHECK_MEANING_H
#define FEATCOL_TOOL_CHECK_MEANING_H

#include "spec/plan.h"
#include "tool/check/facts.h"

/* All zeros is an empty one. It borrows from the plan, and must not be moved. */
typedef struct {
    fc_arena arena;
    const fc_plan *plan;
    fc_part_meaning input;
    fc_part_meaning *outputs; /* as in the plan: sorted by name */
} fc_meaning;

/* Free the meaning whatever the outcome. */
fc_status fc_meaning_of(const fc_plan *plan, fc_meaning *meaning, fc_error *error) FC_CHECKED;
void fc_meaning_free(fc_meaning *meaning);

#endif
