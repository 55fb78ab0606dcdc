/* The job of `featcol fit`: rows or states into a fitted folder or a state. */
#pragma once

#include "run/fit/state.h"

/* Set the members down to `is_partial`, as fc_fit asks of its own, and zero the rest. */
typedef struct {
    fc_fit fit;
    fc_job *job;
    fc_stage *stage;
    const char *path;
    bool merges;     /* the job's inputs are states */
    bool is_partial; /* the result is a state */

    fc_state state;
    fc_report report;  /* of the last pass */
    bool has_all_rows; /* of that pass, so a failure is not one of reading them */
    fc_fit_target target;
    fc_file state_file;
} fc_fit_job;

/* Writes the result onto the stage, which the caller then publishes. */
fc_status fc_fit_job_run(fc_fit_job *self, fc_error *error) FC_CHECKED;
void fc_fit_job_free(fc_fit_job *self);
