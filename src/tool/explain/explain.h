/* The report of `featcol explain`: one row's way from cells to slots. */
#ifndef FEATCOL_TOOL_EXPLAIN_EXPLAIN_H
#define FEATCOL_TOOL_EXPLAIN_EXPLAIN_H

#include "tool/explain/find.h"

/* The plan has its outputs selected. Of long lists it shows only a part, unless `all`. A bad row is
 * explained as far as it goes, and then fails with the message that `run` gives. */
fc_status fc_explain(const fc_plan *plan, const fc_row_query *query, bool all, fc_buffer *out,
                     fc_error *error) FC_CHECKED;

#endif
