/* Fitting a spec: start it, then for each pass begin, read the data or merge states, and finish;
 * then write the folder. Saving a state takes the place of finishing. job.h does all this. */
#pragma once

#include "run/engine.h"
#include "run/fit/folder.h"

/* A column's learner, and what it takes to run that. */
typedef struct {
    fc_learner learner; /* without a type if the column is idle in this pass */
    pthread_mutex_t lock;
    fc_file file;
    bool is_awaited; /* a later pass needs the column's values, or its words */
    bool must_wait;  /* a column that feeds it reads an unfitted one */
} fc_pupil;

/* Set the first six members, and zero the rest. */
typedef struct {
    fc_model *model; /* replaced by a new one whenever the spec changes */
    fc_overrides overrides;
    bool extends;
    size_t threads;
    fc_names only;      /* if it names outputs, the columns that they do not need stay unfitted */
    fc_fit_files files; /* of these, only the held ones are the caller's to set */

    const char *spec_path;
    uint64_t spec_hash;      /* of the spec as it was given */
    uint64_t *table_digests; /* likewise, of each join's rows */
    fc_rewrite rewrite;
    fc_buffer warnings; /* each ends with a NUL byte */
    fc_gist *gists;     /* of all passes so far: one for each of the model's columns */

    /* The current pass. */
    fc_program program;
    fc_pupil *pupils; /* one for each of the model's columns */
    size_t pupil_count;
    const fc_node **feeds; /* the columns whose values go to a learner */
    size_t feed_count;
    /* A column that reads an unfitted one, and so waits for the next pass. NULL in the last. */
    const fc_node *waiting;
} fc_fit;

/* Unless it extends, as it does an unfinished spec, that loses all that an earlier fit filled in.
 */
fc_status fc_fit_start(fc_fit *fit, fc_error *error) FC_CHECKED;
/* Makes the program, and the learners. */
fc_status fc_fit_begin_pass(fc_fit *fit, fc_error *error) FC_CHECKED;
/* The job has adopted that program. Free the report whatever the outcome. */
fc_status fc_fit_read(fc_fit *fit, const fc_job *job, fc_report *report,
                      fc_error *error) FC_CHECKED;
/* Fills in the parameters, and frees the statistics. */
fc_status fc_fit_finish_pass(fc_fit *fit, const fc_fit_target *target, fc_error *error) FC_CHECKED;
/* Completes the folder, which the user calls `path`, and checks that its spec compiles. */
fc_status fc_fit_write(fc_fit *fit, const fc_fit_target *target, const char *path,
                       fc_error *error) FC_CHECKED;
void fc_fit_free(fc_fit *fit);
