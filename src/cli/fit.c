/* featcol fit */
#include <inttypes.h>

#include "cli/progress.h"
#include "cli/summary.h"
#include "fit/stand_in.h"
#include "fit/state.h"

enum { MOST_WARNINGS = 50 };

static const cli_option OPTIONS[] = {
    {"output", 'o', "PATH", "The folder to write; with --partial, the state file."},
    {"extend", 0, NULL, "Keep what is fitted already, and append new words to vocabularies."},
    {"partial", 0, NULL, "Write the statistics as a state, for --merge."},
    {"merge", 0, NULL, "Read states instead of CSV files."},
    {0},
};

typedef struct {
    const cli_arguments *arguments;
    const char *path;
    bool is_partial;
    bool merges;
    fc_plan plan;
    cli_job job;
    fc_fit fit;
    fc_state state;
    fc_report report; /* of the last pass */
    fc_fit_target target;
    fc_file state_file;
} fitting;

static fc_status check_options(const fitting *self, fc_error *error) {
    const cli_arguments *arguments = self->arguments;
    if (self->path == NULL)
        return fc_fail(error, FC_BAD_USAGE, "fit needs -o %s", self->is_partial ? "STATE" : "DIR");
    if (!self->is_partial && strcmp(self->path, "-") == 0)
        return fc_fail(error, FC_BAD_USAGE, "fit writes a folder, so -o cannot be -");
    if (self->merges && arguments->operand_count < 2)
        return fc_fail(error, FC_BAD_USAGE, "--merge needs at least one STATE after the spec");
    for (const char *const *name = FC_LIST("shard", "rejects"); self->merges && *name; name++)
        if (cli_value(arguments, *name) != NULL)
            return fc_fail(error, FC_BAD_USAGE, "--merge reads no rows, so it takes no --%s",
                           *name);
    if (cli_value(arguments, "shard") != NULL && !self->is_partial)
        return fc_fail(error, FC_BAD_USAGE,
                       "--shard needs --partial; merge all the shards' states with --merge");
    return FC_OK;
}

static fc_status read_rows(fitting *self, fc_error *error) {
    const fc_column *waiting = self->fit.waiting;
    if (waiting != NULL && self->job.pipe != NULL && !self->is_partial)
        return fc_fail(error, FC_BAD_USAGE,
                       "column %s can be fitted only after column %s, which takes a second pass, "
                       "but %s is a pipe and can be read only once; save it to a file",
                       FC_NAME(waiting->name), FC_NAME(fc_unfitted_source(waiting)->name),
                       FC_PATH(self->job.pipe));
    cli_progress bar = {0};
    fc_report_free(&self->report);
    cli_progress_start(&bar, &self->job);
    fc_status status = fc_fit_read(&self->fit, &self->job.job, &self->report, error);
    cli_progress_end(&bar);
    self->state.rows = self->report.rows;
    self->state.skipped = self->report.skipped;
    return status;
}

static fc_status merge_states(fitting *self, fc_error *error) {
    if (cli_value(self->arguments, "split") != NULL)
        self->state.split_from = "this command has";
    for (size_t i = 1; i < self->arguments->operand_count; i++)
        FC_TRY(fc_state_merge(&self->state, &self->fit, self->arguments->operands[i], error));
    return self->is_partial ? FC_OK : fc_coverage_check_whole(&self->state.coverage, error);
}

static fc_status gather(fitting *self, fc_error *error) {
    FC_TRY(fc_fit_begin_pass(&self->fit, error));
    FC_TRY(cli_job_split(&self->job, self->arguments, &self->plan, error));
    self->state.split = fc_split_id(&self->job.job);
    return self->merges ? merge_states(self, error) : read_rows(self, error);
}

static fc_status write_state(fitting *self, fc_error *error) {
    FC_TRY(fc_stage_file(self->arguments->stage, self->path, &self->state_file, error));
    FC_TRY(gather(self, error));
    return fc_state_save(&self->state, &self->fit, self->merges ? NULL : &self->job.job.inputs,
                         &self->state_file, error);
}

static fc_status write_folder(fitting *self, fc_error *error) {
    FC_TRY(fc_fitted_open(&self->target, self->arguments->stage, self->path, error));
    do {
        FC_TRY(gather(self, error));
        fc_status status = fc_fit_finish_pass(&self->fit, &self->target, error);
        if (status == FC_BAD_DATA) /* they may be why a column has no values */
            cli_say_skipped(&self->report, NULL);
        FC_TRY(status);
    } while (self->fit.waiting != NULL && !self->merges);
    return fc_fit_write(&self->fit, &self->target, self->path, error);
}

/* These are about the files written, so not even --quiet hides them. */
static void say_fit_warnings(const fitting *self) {
    const fc_buffer *warnings = &self->fit.warnings;
    size_t count = 0;
    for (size_t at = 0; at < warnings->size; at += strlen(warnings->data + at) + 1)
        if (count++ < MOST_WARNINGS)
            cli_say("warning: %s", warnings->data + at);
    if (count > MOST_WARNINGS)
        cli_say("warning: and %zu more about columns", count - MOST_WARNINGS);
    if (self->is_partial)
        return;
    if (self->merges && self->state.skipped > 0)
        cli_say("warning: the states left out %" PRIu64 " bad row(s)", self->state.skipped);
    if (self->fit.waiting != NULL)
        cli_say("warning: column %s needs a second round: repeat these steps with --extend, on the "
                "spec %s/" FC_UNFINISHED_SPEC,
                FC_NAME(self->fit.waiting->name), FC_PATH(self->path));
}

static void say_summary(const fitting *self, double seconds) {
    if (self->merges) {
        cli_say("merged %zu state(s) of %" PRIu64 " row(s) in %.2f s",
                self->arguments->operand_count - 1, self->state.rows, seconds);
        return;
    }
    cli_say_summary(&self->report, seconds);
    cli_say_warnings(&self->plan, &self->report);
}

static fc_status fit_spec(fitting *self, fc_error *error) {
    const cli_arguments *arguments = self->arguments;
    double start = cli_now();
    FC_TRY(check_options(self, error));
    arguments->stage->syncs = true; /* tensors can be made again, but a model needs its own fit */
    FC_TRY(cli_load_plan(arguments, arguments->operands[0], &self->plan, error));
    FC_TRY(cli_job_start(&self->job, arguments, &self->plan, arguments->operands + 1,
                         arguments->operand_count - 1, error));
    self->fit = (fc_fit){&self->plan, cli_overrides(arguments),
                         cli_value(arguments, "extend") != NULL, self->job.job.threads};
    FC_TRY(fc_fit_start(&self->fit, error));
    FC_TRY(self->is_partial ? write_state(self, error) : write_folder(self, error));
    FC_TRY(cli_job_publish(&self->job, arguments, error));
    if (!self->job.quiet)
        say_summary(self, cli_now() - start);
    say_fit_warnings(self);
    cli_say_skipped(&self->report, cli_value(arguments, "rejects"));
    return FC_OK;
}

static fc_status fit(const cli_arguments *arguments, fc_error *error) {
    fitting self = {arguments, cli_value(arguments, "output"),
                    cli_value(arguments, "partial") != NULL, cli_value(arguments, "merge") != NULL};
    fc_status status = fit_spec(&self, error);
    fc_file_abandon(&self.state_file);
    fc_report_free(&self.report);
    fc_coverage_free(&self.state.coverage);
    fc_fit_free(&self.fit);
    cli_job_free(&self.job);
    fc_plan_free(&self.plan);
    return status;
}

const cli_command CLI_FIT = {
    .name = "fit",
    .operands = "SPEC [FILE...]",
    .summary = "Learn vocabularies, boundaries and scales from the data.",
    .description = "Learns what the columns' \"fit\" members ask for, and writes a folder with "
                   "spec.json, its parameters filled in, and every file that it names. With "
                   "--split it learns from the first share only. With --partial and --merge the "
                   "same is done in parts, for many machines.",
    .option_lists = (const cli_option *const[]){OPTIONS, CLI_JOB_OPTIONS, CLI_SPLIT_OPTIONS,
                                                CLI_INPUT_OPTIONS, NULL},
    .examples = FC_LIST("featcol fit spec.json train.csv -o fitted",
                        "featcol fit fitted/spec.json new.csv --extend -o extended",
                        "featcol fit spec.json train.csv --shard 0/2 --partial -o 0.state",
                        "featcol fit spec.json --merge 0.state 1.state -o fitted"),
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .main = fit,
};
