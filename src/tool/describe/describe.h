/* The report of `featcol describe`. The plan needs no selection, and may await a fit. */
#ifndef FEATCOL_TOOL_DESCRIBE_DESCRIBE_H
#define FEATCOL_TOOL_DESCRIBE_DESCRIBE_H

#include "spec/plan.h"

/* Of a long list it shows only the ends, unless `all`. */
fc_status fc_describe_text(const fc_plan *plan, bool all, fc_buffer *out,
                           fc_error *error) FC_CHECKED;
fc_status fc_describe_json(const fc_plan *plan, fc_buffer *out, fc_error *error) FC_CHECKED;

#endif
