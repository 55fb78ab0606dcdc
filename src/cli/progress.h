/* The progress bar on standard error. */
#pragma once

#include "base/threads.h"
#include "cli/job.h"

/* All zeros is a bar that was never started. */
typedef struct {
    uint64_t total_bytes; /* 0 if not known */
    uint64_t limit;
    double start;
    double next_drawing;
    uint64_t bytes_seen;
    bool is_drawn;
} cli_progress;

/* Hooks the bar into the job, unless it is to be quiet or standard error is no terminal. Call it
 * once the job's limit and epochs are set. */
void cli_progress_start(cli_progress *progress, const cli_arguments *arguments, fc_job *job);
/* Wipes the bar. Call it before anything else is said, whatever the outcome. */
void cli_progress_end(cli_progress *progress);

/* Whether it is a terminal that can show more than plain text. */
bool cli_is_capable_terminal(int descriptor);
/* Whether standard error is a terminal and NO_COLOR allows colour on it. */
bool cli_has_colour(void);
