/* Fitting a spec: start it, then for each pass begin, read the data or merge states, and finish;
 * then write the folder. Saving a state takes the place of finishing. */
#ifndef FEATCOL_FIT_FIT_H
#define FEATCOL_FIT_FIT_H

#include "engine/engine.h"
#include "fit/folder.h"

/* Set the first four members, and zero the rest. */
typedef struct {
    fc_plan *plan; /* compiled again, in place, as the spec changes */
    fc_overrides overrides;
    bool extends;
    size_t threads;

    const char *spec_path;
    uint64_t spec_hash; /* of the spec as it was given */
    fc_rewrite rewrite;
    fc_buffer warnings; /* each ends with a NUL byte */

    /* The current pass. */
    fc_learner *learners; /* one for each of the plan's columns; without a type if it is idle */
    size_t learner_count;
    struct fc_feed *feeds;
    size_t feed_count;
    /* A column that reads an unfitted one, and so waits for the next pass. NULL in the last. */
    const fc_column *waiting;
} fc_fit;

/* Unless it extends, the spec loses all that an earlier fit filled in. */
fc_status fc_fit_start(fc_fit *fit, fc_error *error) FC_CHECKED;
/* Makes the plan's selection, and the learners. */
fc_status fc_fit_begin_pass(fc_fit *fit, fc_error *error) FC_CHECKED;
/* Free the report whatever the outcome. */
fc_status fc_fit_read(fc_fit *fit, const fc_job *job, fc_report *report,
                      fc_error *error) FC_CHECKED;
/* Fills in the parameters, and frees the statistics. */
fc_status fc_fit_finish_pass(fc_fit *fit, const fc_fit_target *target, fc_error *error) FC_CHECKED;
/* Completes the folder, which the user calls `path`, and checks that its spec compiles. */
fc_status fc_fit_write(fc_fit *fit, const fc_fit_target *target, const char *path,
                       fc_error *error) FC_CHECKED;
void fc_fit_free(fc_fit *fit);

#endif
