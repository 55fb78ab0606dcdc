/* A pass's statistics as a file, which docs/stored.md lays out. */
#pragma once

#include "run/fit/coverage.h"
#include "run/fit/fit.h"

/* What a state says besides its statistics. All zeros is that of no rows. */
typedef struct {
    uint64_t rows;
    uint64_t skipped;
    uint64_t split;         /* fc_rows_id of the rows that were learnt from */
    const char *split_from; /* who said so; NULL while any would do */
    fc_coverage coverage;
} fc_state;

/* Differs if the first share or the choice of rows does; 0 without either. */
uint64_t fc_rows_id(const fc_job *job);

/* Adds the file's statistics to the pass, and the rest to the state. */
fc_status fc_state_merge(fc_state *state, fc_fit *fit, const char *path,
                         fc_error *error) FC_CHECKED;
/* Uses the statistics up, and closes the file. `inputs` is what the pass read; NULL if it merged.
 */
fc_status fc_state_save(fc_state *state, fc_fit *fit, const fc_inputs *inputs, fc_file *file,
                        fc_error *error) FC_CHECKED;
