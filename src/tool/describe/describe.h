/* The report of `featcol describe`. The model needs no program, and may await a fit. */
#pragma once

#include "model/model.h"

/* Of a long list it shows only the ends, unless `all`. */
fc_status fc_describe_text(const fc_model *model, bool all, fc_buffer *out,
                           fc_error *error) FC_CHECKED;
fc_status fc_describe_json(const fc_model *model, fc_buffer *out, fc_error *error) FC_CHECKED;
