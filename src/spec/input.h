/* The spec's `input`. */
#ifndef FEATCOL_SPEC_INPUT_H
#define FEATCOL_SPEC_INPUT_H

#include "spec/plan.h"

/* Sets the plan's dialect and missing markers. `node` may be NULL. A fault of the spec goes to the
 * diagnostics; one of an override fails with FC_BAD_USAGE. */
fc_status fc_read_input(fc_plan *plan, const cJSON *node, const fc_overrides *overrides,
                        fc_error *error) FC_CHECKED;

/* The dialect of a spec that says nothing. */
fc_dialect fc_default_dialect(void);
fc_status fc_override_dialect(fc_dialect *dialect, const fc_overrides *overrides,
                              fc_error *error) FC_CHECKED;

#endif
