/* Drafts a spec from a sample of a file. */
#pragma once

#include "tool/init/reading.h"

typedef struct {
    const char *path;
    const char *label;           /* NULL: a column named "label" or "target", if there is one */
    const char *words, *numbers; /* each NULL, or the names of columns that are such */
    bool skips_errors;           /* rows that do not fit are left out, as `fit` will be told to */
    fc_date_order dates;
    fc_overrides overrides;
} fc_init_options;

/* Leaves the spec in the draft's `text`. Free the draft whatever the outcome. */
fc_status fc_init(const fc_init_options *options, fc_draft *draft, fc_error *error) FC_CHECKED;
