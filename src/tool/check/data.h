/* How well a spec suits a file: its bad rows, its rates of missing and unknown values and of hash
 * collisions, and its distributions. */
#pragma once

#include "run/engine.h"
#include "tool/check/meaning.h"
#include "tool/check/summary.h"

typedef struct {
    fc_names only; /* the outputs; none stands for all */
    fc_gates gates;
    /* With this, distributions are gathered. It is of the spec without any overrides. */
    const fc_meaning *meaning;
    const fc_earlier_data *baseline; /* may be NULL; it needs the meaning */
    const char *name;                /* of the source; NULL for its path */
} fc_data_request;

/* Reads the job's inputs through the outputs asked for, as far as they await no fit. Bad rows and
 * failed gates go to the document's diagnostics. So does a file that cannot be read to its end as
 * CSV, which gives FC_BAD_DATA and no summary. */
fc_status fc_check_data(const fc_model *model, fc_json_document *document, fc_job job,
                        const fc_data_request *request, fc_data_summary *summary,
                        fc_error *error) FC_CHECKED;
