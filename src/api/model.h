/* What stands behind the handles of featcol.h. */
#pragma once

#include "model/model.h"
#include "public/featcol.h"

struct featcol_model {
    fc_model model;
    fc_arena arena;
    fc_buffer warnings;
    featcol_input *inputs;
    size_t input_count;
};

/* What the functions that open a model have in common. Its rows may be typed, whatever `spec` says.
 */
featcol_status fc_api_compile(fc_spec spec, featcol_model **model, featcol_error *error);

/* Passes the status on, and a failure's place and message to the caller if it asks. */
featcol_status fc_api_status(fc_status status, const fc_error *failure, featcol_error *error);
