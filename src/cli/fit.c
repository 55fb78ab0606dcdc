/* featcol fit */
#include <inttypes.h>

#include "cli/progress.h"
#include "cli/summary.h"
#include "run/fit/job.h"

enum { MOST_WARNINGS = 50 };

static const cli_option OPTIONS[] = {
    {"output", 'o', "PATH", "The folder to write; with --partial, the state file."},
    {"extend", 0, NULL, "Keep what is fitted already, and append new words to vocabularies."},
    {"partial", 0, NULL, "Write the statistics as a state, for --merge."},
    {"merge", 0, NULL, "Read states instead of CSV files."},
    {0},
};

static fc_status check_options(const fc_fit_job *self, const cli_arguments *arguments,
                               fc_error *error) {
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

/* These are about the files written, so not even --quiet hides them. */
static void say_fit_warnings(const fc_fit_job *self) {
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

static void say_summary(const fc_fit_job *self, double seconds) {
    if (self->merges) {
        cli_say("merged %zu state(s) of %" PRIu64 " row(s) in %.2f s", self->job->inputs.path_count,
                self->state.rows, seconds);
        return;
    }
    cli_say_summary(&self->report, seconds);
    cli_say_warnings(&self->fit.program, &self->report);
}

static fc_status fit_spec(fc_fit_job *self, const cli_arguments *arguments, cli_job *job,
                          fc_error *error) {
    double start = fc_now();
    FC_TRY(check_options(self, arguments, error));
    FC_TRY(cli_load_model(arguments, self->fit.model, error));
    FC_TRY(cli_job_start(job, arguments, self->fit.model, error));
    FC_TRY(cli_job_split(job, arguments, error));
    self->fit.threads = job->job.threads;
    cli_progress bar = {0};
    cli_progress_start(&bar, job);
    fc_status status = fc_fit_job_run(self, error);
    cli_progress_end(&bar);
    if (status == FC_BAD_DATA && self->has_all_rows) /* they may be why a column has no values */
        cli_say_skipped(&self->report, NULL);
    FC_TRY(status);
    FC_TRY(cli_job_publish(job, arguments, error));
    if (!job->quiet)
        say_summary(self, fc_now() - start);
    say_fit_warnings(self);
    cli_say_skipped(&self->report, cli_value(arguments, "rejects"));
    return FC_OK;
}

static fc_status fit(const cli_arguments *arguments, fc_error *error) {
    fc_model model = {0};
    cli_job job = {0};
    fc_fit_job self = {{&model, cli_overrides(arguments), cli_value(arguments, "extend") != NULL},
                       &job.job,
                       arguments->stage,
                       cli_value(arguments, "output"),
                       cli_value(arguments, "merge") != NULL,
                       cli_value(arguments, "partial") != NULL};
    fc_status status = fit_spec(&self, arguments, &job, error);
    fc_fit_job_free(&self);
    cli_job_free(&job);
    fc_model_free(&model);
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
