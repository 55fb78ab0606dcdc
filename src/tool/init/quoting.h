/* Finds a sampled file's quote and escape, once its delimiter is known. */
#pragma once

#include "tool/init/syntax.h"

/* Keeps those that are `given`, and scans all of the sample. Others may change the `width`. */
fc_status fc_find_quoting(fc_sample *sample, const fc_overrides *given, fc_draft *draft,
                          size_t *width, fc_error *error) FC_CHECKED;
