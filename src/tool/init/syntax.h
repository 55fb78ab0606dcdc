/* Finds how a sampled file's text is cut into cells. */
#pragma once

#include "tool/init/sample.h"

/* Completes the sample's syntax, but for what is `given`, and scans all of it. `width` becomes the
 * usual count of cells. */
fc_status fc_find_syntax(fc_sample *sample, size_t *width, fc_error *error) FC_CHECKED;

/* Keeps the quote and escape that are `given`, and scans all of the sample. Others may change the
 * `width`. */
fc_status fc_find_quoting(fc_sample *sample, size_t *width, fc_error *error) FC_CHECKED;

/* If the sample is ARFF, leaves it with the rows alone, and gives its dialect their names. */
fc_status fc_skip_arff_declarations(fc_sample *sample, fc_error *error) FC_CHECKED;
