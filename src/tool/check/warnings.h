/* What is valid in a spec, but likely not meant. */
#pragma once

#include "model/model.h"

/* The document's diagnostics are still those of the compiler. Of a model that has faults, only the
 * sound fields and columns are looked at: its outputs may be half read. */
fc_status fc_add_warnings(const fc_model *model, fc_json_document *document,
                          fc_error *error) FC_CHECKED;
/* Whether a model could take the output's padding for an id of the column. */
bool fc_pad_is_an_id(const fc_output *output, const fc_node *column);
