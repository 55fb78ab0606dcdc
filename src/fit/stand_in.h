/* A fit must leave out the rows that `run` would skip, yet some columns cannot be evaluated before
 * they are fitted. Each of those gets a stand-in, which reads its input and finds its bad rows as
 * the column will, but gives a value that is harmless downstream. The whole plan can then run. */
#ifndef FEATCOL_FIT_STAND_IN_H
#define FEATCOL_FIT_STAND_IN_H

#include "spec/plan.h"

/* Selects the outputs, and the columns that learn. The plan is then of use only for fitting. */
fc_status fc_select_with_stand_ins(fc_plan *plan, fc_error *error) FC_CHECKED;

/* The numeric column that this one reads, if that awaits its fit; else NULL. */
const fc_column *fc_unfitted_source(const fc_column *column);

#endif
