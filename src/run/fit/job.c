#include "run/fit/job.h"

#include <stdlib.h>

#include "base/figures.h"

static size_t spool_count(const fc_inputs *inputs) {
    return inputs->feed != NULL ? 1 : inputs->path_count;
}

/* Has the pass copy what can be read only once, for those that follow. */
static fc_status open_spools(fc_fit_job *self, fc_error *error) {
    fc_inputs *inputs = &self->job->inputs;
    if ((inputs->spools = calloc(spool_count(inputs), sizeof(fc_file))) == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < spool_count(inputs); i++)
        if (inputs->feed != NULL || inputs->are_pipes[i])
            FC_TRY(fc_stage_scratch(self->stage, self->path, &inputs->spools[i], error));
    return FC_OK;
}

static void close_spools(fc_inputs *inputs) {
    for (size_t i = 0; inputs->spools != NULL && i < spool_count(inputs); i++)
        fc_file_abandon(&inputs->spools[i]);
    free(inputs->spools);
    inputs->spools = NULL;
}

/* A round that forgot the split would learn from the rows that are held out. A merge needs no
 * such check: it takes only states that were made with this very spec. */
static fc_status check_round(const fc_fit_job *self, fc_error *error) {
    const fc_settings *names = &FC_SETTINGS;
    const char *earlier = fc_json_string(fc_json_member(self->fit.rewrite.root, FC_ROWS_CHECKSUM));
    if (!self->fit.extends || earlier == NULL || strcmp(earlier, FC_HEX(self->state.split)) == 0)
        return FC_OK;
    return fc_fail_in(
        error, FC_BAD_USAGE, self->fit.spec_path, 0,
        "the earlier rounds had another %s, %s, %s, %s or %s than this one; give every "
        "round the same, or remove \"" FC_ROWS_CHECKSUM "\" if the rows are the same",
        names->split, names->split_by, names->where, names->sample, names->seed);
}

static void record_round(fc_fit_job *self) {
    fc_rewrite *rewrite = &self->fit.rewrite;
    fc_json_remove(rewrite->root, FC_ROWS_CHECKSUM);
    if (self->fit.waiting != NULL)
        fc_json_add_string(&rewrite->builder, rewrite->root, FC_ROWS_CHECKSUM,
                           FC_HEX(self->state.split));
}

static fc_status read_rows(fc_fit_job *self, fc_error *error) {
    FC_TRY(check_round(self, error));
    fc_inputs *inputs = &self->job->inputs;
    inputs->is_spooled = inputs->spools != NULL;
    if (self->fit.waiting != NULL && !self->is_partial && inputs->pipe != NULL &&
        !inputs->is_spooled)
        FC_TRY(open_spools(self, error));
    fc_report_free(&self->report);
    FC_TRY(fc_fit_read(&self->fit, self->job, &self->report, error));
    self->state.rows = self->report.rows;
    self->state.skipped = self->report.skipped;
    self->has_all_rows = true;
    return FC_OK;
}

static fc_status merge_states(fc_fit_job *self, fc_error *error) {
    const fc_inputs *states = &self->job->inputs;
    if (self->job->split.count > 0 || self->fit.model->choice_id != 0)
        self->state.split_from = "this command has";
    for (size_t i = 0; i < states->path_count; i++)
        FC_TRY(fc_state_merge(&self->state, &self->fit, states->paths[i], error));
    return self->is_partial ? FC_OK : fc_coverage_check_whole(&self->state.coverage, error);
}

static fc_status gather(fc_fit_job *self, fc_error *error) {
    self->has_all_rows = false;
    FC_TRY(fc_fit_begin_pass(&self->fit, error));
    FC_TRY(fc_job_adopt(self->job, &self->fit.program, error));
    self->state.split = fc_rows_id(self->job);
    return self->merges ? merge_states(self, error) : read_rows(self, error);
}

static fc_status write_state(fc_fit_job *self, fc_error *error) {
    FC_TRY(fc_stage_file(self->stage, self->path, &self->state_file, error));
    FC_TRY(gather(self, error));
    return fc_state_save(&self->state, &self->fit, self->merges ? NULL : &self->job->inputs,
                         &self->state_file, error);
}

static fc_status write_folder(fc_fit_job *self, fc_error *error) {
    FC_TRY(fc_fitted_open(&self->target, self->stage, self->path, error));
    do {
        FC_TRY(gather(self, error));
        FC_TRY(fc_fit_finish_pass(&self->fit, &self->target, error));
    } while (self->fit.waiting != NULL && !self->merges);
    record_round(self);
    return fc_fit_write(&self->fit, &self->target, self->path, error);
}

fc_status fc_fit_job_run(fc_fit_job *self, fc_error *error) {
    self->stage->syncs = true; /* tensors can be made again, but a model needs its own fit */
    FC_TRY(fc_fit_start(&self->fit, error));
    fc_status status = self->is_partial ? write_state(self, error) : write_folder(self, error);
    close_spools(&self->job->inputs);
    return status;
}

void fc_fit_job_free(fc_fit_job *self) {
    fc_file_abandon(&self->state_file);
    fc_report_free(&self->report);
    fc_coverage_free(&self->state.coverage);
    fc_fit_free(&self->fit);
}
