/* Whether a spec still gives the tensors of an older one, and if not, why. */
#pragma once

#include "tool/check/meaning.h"

/* Reports an error in the model's document for each change that reaches an output of `old`. The
 * model is valid. With `names_old`, as one among several, each says which spec it is against. */
fc_status fc_compare(const fc_meaning *old, bool names_old, const fc_model *model,
                     fc_json_document *document, fc_error *error) FC_CHECKED;
