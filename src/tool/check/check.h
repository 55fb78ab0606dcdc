/* The job of `featcol check`: each spec alone, against older ones, and against data. */
#pragma once

#include "run/engine.h"
#include "tool/check/report.h"

typedef struct {
    const char *const *paths;
    size_t count;
} fc_paths;

typedef struct {
    fc_paths specs, olds, data;
    bool is_strict; /* warnings fail too */
    bool allows_append;
    /* For the data. */
    fc_names only; /* the outputs; none stands for all */
    fc_gates gates;
    const char *baseline;          /* its path, or NULL */
    const fc_overrides *overrides; /* NULL if there are none */
    fc_job job;                    /* but for its program and inputs */
} fc_check_request;

/* Fills the report, and gives the worst that was found as `verdict`. It fails only where the other
 * specs cannot be checked either. */
fc_status fc_check(const fc_check_request *request, fc_check_report *report, fc_status *verdict,
                   fc_error *error) FC_CHECKED;

/* A compiled spec, and rows that count as one file. */
typedef struct {
    const fc_model *spec;
    const fc_model *overridden; /* the same, as it reads the rows */
    const char *name;
    fc_job job;       /* measured */
    fc_text baseline; /* if `data` is not NULL, it stands for the contents of the request's */
} fc_checked_source;

/* The same for that alone, with the request's outputs, gates and baseline. It fails for all that is
 * no finding about the spec, the baseline or the rows. */
fc_status fc_check_source(const fc_check_request *request, const fc_checked_source *source,
                          fc_check_report *report, fc_status *verdict, fc_error *error) FC_CHECKED;
