/* The textual steps of a field: from its cells to the items that are then parsed. */
#pragma once

#include "model/field/field.h"

/* Finds missing cells, splits, normalises and lowers. A missing item is an empty text; a missing
 * list has one for each of its defaults. The texts may be the batch's own cells. */
bool fc_field_items(const fc_field *field, fc_batch *batch, fc_value *items) FC_CHECKED;
