/* The rejects file: a line of JSON for each bad row that is skipped. */
#pragma once

#include "run/engine.h"

/* All zeros is a closed one. */
typedef struct {
    fc_file file;
    fc_buffer lines;
} fc_rejects;

/* Stages the file, and has the job write to it. */
fc_status fc_rejects_open(fc_rejects *rejects, fc_stage *stage, const char *path, fc_job *job,
                          fc_error *error) FC_CHECKED;
/* Does nothing if it was never opened. */
fc_status fc_rejects_finish(fc_rejects *rejects, fc_error *error) FC_CHECKED;
void fc_rejects_free(fc_rejects *rejects);
