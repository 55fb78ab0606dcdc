/* The task of `run`: rows through a model's outputs. */
#pragma once

#include "run/transform.h"
#include "task/task.h"

/* Set `task`, and zero the rest. Then choose, prepare, write, and publish the task. */
typedef struct {
    fc_task *task;
    fc_program program;
    fc_destination destination;
    fc_file summary;
    fc_report report;
    fc_hazards hazards[FC_HAZARD_KINDS];
} fc_run;

/* Reads the settings that need no spec: the path, the format and its own. */
fc_status fc_run_choose(fc_run *run, fc_error *error) FC_CHECKED;
/* Makes the program and the job. If nothing was chosen, the rows are for the caller. */
fc_status fc_run_prepare(fc_run *run, const fc_model *model, fc_inputs inputs,
                         fc_error *error) FC_CHECKED;
/* Writes the result and the summary onto the stage. */
fc_status fc_run_write(fc_run *run, fc_error *error) FC_CHECKED;
void fc_run_free(fc_run *run);

bool fc_is_standard_output(const char *path);
