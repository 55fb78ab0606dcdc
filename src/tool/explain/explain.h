/* The report of `featcol explain`: one row's way from cells to slots. */
#pragma once

#include "tool/explain/find.h"

/* Of long lists it shows only a part, unless `all`. A bad row
 * is explained as far as it goes, and then fails with the message that `run` gives. */
fc_status fc_explain(const fc_program *program, const fc_row_query *query, bool all, fc_buffer *out,
                     fc_error *error) FC_CHECKED;
