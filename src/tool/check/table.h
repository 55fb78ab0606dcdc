/* A file's rates as a table of text. Names come last, so that no width of theirs can shift the
 * numbers. */
#pragma once

#include "tool/check/summary.h"

typedef struct {
    const fc_data_summary *summary;
    bool has_histograms;
} fc_rates_table;

/* Neither ends its last line, and a row begins by ending the one before. */
void fc_write_table_heading(fc_rates_table table, fc_buffer *out);
void fc_write_table_row(fc_rates_table table, const fc_rates *rates, fc_buffer *out);
