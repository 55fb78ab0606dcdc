/* A sample of Parquet or Arrow files. Each value is spelt as the CSV cell that gives the same, so
 * that the draft comes by the usual rules, and its column's type is kept to settle their doubts. */
#pragma once

#include "tool/init/layout.h"

/* The request's first input is open, and is one of columns. It does the work of fc_sample_read and
 * fc_find_layout. */
fc_status fc_sample_typed(fc_sample *sample, const fc_source_request *request, fc_layout *layout,
                          fc_error *error) FC_CHECKED;
