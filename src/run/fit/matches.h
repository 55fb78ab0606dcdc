/* A word of a small table need not be counted for each row that matches it. A pass counts how often
 * each of the table's rows is matched, and then teaches its words once. */
#pragma once

#include "model/node/learner.h"
#include "model/program.h"

/* Set the program, and zero the rest. */
typedef struct {
    const fc_program *program;
    struct fc_match_counts *joins;
    size_t count;
    fc_arena arena;
} fc_matches;

/* Whether the column, which feeds a learner, is taught in this way. */
bool fc_learns_by_matches(const fc_node *column);

/* Has the matches of such a column's join counted. Returns false if memory ran out. */
bool fc_matches_watch(fc_matches *matches, const fc_node *column) FC_CHECKED;
/* From any thread. */
void fc_matches_add(const fc_matches *matches, const fc_batch *batch);
/* Once all rows are in. Returns false if memory ran out. */
bool fc_matches_teach(const fc_matches *matches, const fc_node *column,
                      fc_learner *learner) FC_CHECKED;
