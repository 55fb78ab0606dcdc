/* The job of `featcol check`: each spec alone, against older ones, and against data. */
#pragma once

#include "tool/check/report.h"

typedef struct {
    const char *const *paths;
    size_t count;
} fc_paths;

typedef struct {
    fc_paths specs, olds, data;
    bool is_strict; /* warnings fail too */
    /* For the data. */
    fc_names only; /* the outputs; none stands for all */
    fc_gates gates;
    const fc_overrides *overrides; /* NULL if there are none */
    fc_job job;                    /* but for its program and inputs */
} fc_check_request;

/* Fills the report, and gives the worst that was found as `verdict`. It fails only where the other
 * specs cannot be checked either. */
fc_status fc_check(const fc_check_request *request, fc_check_report *report, fc_status *verdict,
                   fc_error *error) FC_CHECKED;
