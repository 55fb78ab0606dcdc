/* Finds how a sampled file is laid out: its delimiter, titles, header and comments. */
#pragma once

#include "tool/common/draft.h"
#include "tool/init/sample.h"

typedef enum { FC_HEADER_PRESENT, FC_HEADER_ABSENT, FC_HEADER_UNKNOWN } fc_header_choice;

typedef struct {
    size_t width;       /* cells in a row */
    fc_text *names;     /* one for each, in the draft's arena; all empty without a header */
    bool header_fits;   /* there is one, and it has `width` cells */
    size_t title_count; /* rows above the header, or else above the data */
    fc_text first_title;
    uint64_t top_line; /* where the titles end */
} fc_layout;

/* Completes the sample's dialect, and leaves it with just the well-formed data rows. */
fc_status fc_find_layout(fc_sample *sample, fc_header_choice header, fc_draft *draft,
                         fc_layout *layout, fc_error *error) FC_CHECKED;
