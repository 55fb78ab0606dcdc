/* What a finished task has to warn of. Each appends lines, which end with a line end. */
#pragma once

#include "run/fit/job.h"
#include "task/run.h"

/* With `of_values`, they begin with what is legal in the data but probably wrong. */
void fc_warn_of_run(const fc_run *run, bool of_values, fc_buffer *lines);
/* `status` is the fit's outcome, and `rejects` the path of that file or NULL. */
void fc_warn_of_fit(const fc_fit_job *fit, fc_status status, const char *rejects, bool of_values,
                    fc_buffer *lines);
