/* What is valid in a spec, but likely not meant. */
#ifndef FEATCOL_TOOL_CHECK_WARNINGS_H
#define FEATCOL_TOOL_CHECK_WARNINGS_H

#include "spec/plan.h"

/* Adds to the plan's diagnostics. Of a plan that has faults, only the sound fields and columns are
 * looked at: its outputs may be half read. */
fc_status fc_add_warnings(fc_plan *plan, fc_error *error) FC_CHECKED;

#endif
