/* The task of `fit`. */
#pragma once

#include "run/fit/job.h"
#include "task/task.h"

/* Reads the settings that need no spec. `model` is to hold the spec before the fit is prepared.
 * Free the fit whatever the outcome. */
fc_status fc_fit_choose(fc_fit_job *fit, fc_task *task, fc_model *model, size_t path_count,
                        fc_error *error) FC_CHECKED;
/* Makes the job, for fc_fit_job_run. */
fc_status fc_fit_prepare(fc_fit_job *fit, fc_task *task, fc_inputs inputs,
                         fc_error *error) FC_CHECKED;
