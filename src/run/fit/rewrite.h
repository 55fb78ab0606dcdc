/* The spec on its way to being written again. */
#pragma once

#include "model/model.h"
#include "model/node/learner.h"

/* All zeros may be freed. It borrows nothing from a model, and compiles to the same columns in the
 * same order. */
typedef struct {
    fc_json *root;
    /* For each of the model's columns. NULL for one that stays in its group. */
    fc_json **declarations;
    bool *is_learnt;     /* likewise: the files that it names are in the new folder */
    fc_json **shortcuts; /* likewise: its learner's, or NULL */
    size_t column_count;
    fc_json_builder builder;
} fc_rewrite;

/* Copies the model's spec and states every dtype. A group whose members will differ, because they
 * are fitted or name files, is written out. */
fc_status fc_rewrite_start(fc_rewrite *rewrite, const fc_model *model, fc_error *error) FC_CHECKED;
/* Removes what the `fit` of the column at that place fills in. Returns whether there was any. */
bool fc_rewrite_forget(fc_rewrite *rewrite, size_t place, const fc_node *column);
/* Puts what was learnt in its stead. A column that could be extended is marked as counted. */
void fc_rewrite_fill(fc_rewrite *rewrite, size_t place, fc_learner *learner);
/* The fit is finished, so no column is marked as counted any longer. */
void fc_rewrite_finish(fc_rewrite *rewrite);
/* Makes the spec quick to compile, with the same layout. It is then no longer fit to be run. */
void fc_rewrite_take_shortcuts(fc_rewrite *rewrite);
fc_status fc_rewrite_print(const fc_rewrite *rewrite, fc_buffer *text, fc_error *error) FC_CHECKED;
void fc_rewrite_free(fc_rewrite *rewrite);
