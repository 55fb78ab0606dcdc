/* Whether a spec still gives the tensors of an older one, and if not, why. */
#ifndef FEATCOL_TOOL_CHECK_COMPARE_H
#define FEATCOL_TOOL_CHECK_COMPARE_H

#include "tool/check/meaning.h"

/* Adds an error to the plan's diagnostics for each change that reaches an output of `old`. The
 * plan is valid. With `names_old`, as one among several, each says which spec it is against. */
fc_status fc_compare(const fc_meaning *old, bool names_old, fc_plan *plan,
                     fc_error *error) FC_CHECKED;

#endif
