/* Finds how a sampled file is laid out: its titles, its header and its rows. */
#pragma once

#include "tool/init/syntax.h"

/* It starts as zeros. */
typedef struct {
    size_t width;         /* cells in a row */
    char separator;       /* not 0 if each line is one list */
    const fc_text *names; /* one for each cell, in the draft's arena; all empty if there are none */
    bool header_fits;     /* there is one, and it has `width` cells */
    size_t title_count;   /* rows above the header, or else above the data */
    fc_text first_title;
    uint64_t title_line, top_line; /* where the titles begin and end */
} fc_layout;

/* Completes the sample's dialect, but for what is `given`, and leaves it with just the data rows.
 */
fc_status fc_find_layout(fc_sample *sample, fc_layout *layout, fc_error *error) FC_CHECKED;
