/* What a finished task has to warn of. Each appends lines, which end with a line end. */
#pragma once

#include "run/fit/job.h"
#include "task/run.h"

/* What is legal but probably wrong. */
void fc_warn_of_values(const fc_program *program, const fc_report *report, fc_buffer *lines);
/* The bad rows that were skipped, and titles that may be data. `rejects` may be NULL. */
void fc_warn_of_skipped(const fc_report *report, const char *rejects, fc_buffer *lines);
/* What the result's usual readers get wrong, and an earlier run's copied cells beside it. */
void fc_warn_of_result(const fc_run *run, fc_buffer *lines);
/* About the files that a fit wrote. */
void fc_warn_of_fit(const fc_fit_job *fit, fc_buffer *lines);
