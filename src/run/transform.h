/* The job of `featcol run`: rows into a format. */
#pragma once

#include "run/shuffle.h"

typedef struct {
    const fc_format *format;
    fc_request request;
    const char *path;               /* "-" is standard output */
    const char *const *share_names; /* if set, `path` is a folder with a result for each share */
    fc_order order;
} fc_destination;

/* Values that were written as asked, but that a usual reader gets wrong. */
typedef struct {
    uint64_t count;
    const fc_format *format; /* which says what they are */
} fc_hazards;

/* Those of the result, and those of the file with the copied cells. */
enum { FC_HAZARD_KINDS = 2 };

/* Writes the result onto the stage, which the caller then publishes. Free the report, which starts
 * as zeros, whatever the outcome. */
fc_status fc_transform(const fc_job *job, const fc_destination *destination, fc_stage *stage,
                       fc_report *report, fc_hazards hazards[FC_HAZARD_KINDS],
                       fc_error *error) FC_CHECKED;
