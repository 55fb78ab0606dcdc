/* The textual steps of a field: from its cells to the items that are then parsed. */
#pragma once

#include "model/field/field.h"

typedef struct {
    fc_value value; /* of texts */
    /* NULL, or for each item the typed value that its text only stands for; NULL for a real text.
     */
    const featcol_value **typed;
    const bool *lacks_list; /* for lists of any length: whether each row's is missing as a whole */
} fc_items;

/* Finds missing cells, splits, normalises and lowers. A missing item is an empty text; a missing
 * list has one for each of its defaults. The texts may be the batch's own cells. */
bool fc_field_items(const fc_field *field, fc_batch *batch, fc_items *items) FC_CHECKED;
