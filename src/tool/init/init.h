/* Drafts a spec from a sample of a file. */
#pragma once

#include "model/model.h"
#include "tool/init/layout.h"
#include "tool/init/reading.h"

typedef struct {
    const char *path;
    const char *label; /* NULL: a column named "label" or "target", if there is one */
    fc_header_choice header;
    fc_date_order dates;
    fc_overrides overrides;
} fc_init_options;

/* Leaves the spec in the draft's `text`. Free the draft whatever the outcome. */
fc_status fc_init(const fc_init_options *options, fc_draft *draft, fc_error *error) FC_CHECKED;
