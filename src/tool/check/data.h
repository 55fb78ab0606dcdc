/* How well a spec suits a file: its bad rows, and its rates of missing and unknown values and of
 * hash collisions. */
#pragma once

#include "run/engine.h"
#include "tool/check/collisions.h"

/* The highest rates that pass. 1 lets all pass. */
typedef struct {
    double max_missing;
    double max_oov;
} fc_gates;

/* Of a column; of a join, whose unknown values are its unmatched keys; or of a field whose missing
 * cells no column would count, because it has a default or its column awaits a fit. */
typedef struct {
    const fc_node *subject;
    uint64_t values;
    uint64_t missing;

    uint64_t looked_up; /* the values that could have been unknown */
    uint64_t unknown;

    fc_collisions collisions;
} fc_rates;

/* All zeros is an empty one. */
typedef struct {
    const char *spec;
    const char *file;
    uint64_t rows; /* the good ones, which the rates are of */
    uint64_t bad_rows;
    fc_rates *rates;
    size_t rate_count;
    fc_arena arena; /* for the caller to free */
} fc_data_summary;

/* Reads the job's one file through the outputs in `only`, or else all, as far as they await no fit.
 * Bad rows and failed gates go to the document's diagnostics. So does a file that cannot be read to
 * its end as CSV, which gives FC_BAD_DATA and no summary. */
fc_status fc_check_data(const fc_model *model, fc_json_document *document, fc_job job,
                        fc_names only, fc_gates gates, fc_data_summary *summary,
                        fc_error *error) FC_CHECKED;
