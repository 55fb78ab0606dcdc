/* featcol fit */
#include <inttypes.h>

#include "cli/progress.h"
#include "cli/summary.h"
#include "task/fit.h"
#include "tool/common/grid.h"

static const cli_option OPTIONS[] = {
    {"output", 'o', "PATH", "The folder to write; with --partial, the state file."},
    {"extend", 0, NULL, "Keep what is fitted already, and append new words to vocabularies."},
    {"partial", 0, NULL, "Write the statistics as a state, for --merge."},
    {"merge", 0, NULL, "Read states instead of rows."},
    {0},
};

static void say_summary(const fc_fit_job *self, double seconds) {
    if (self->merges)
        cli_say("merged %zu state(s) of %" PRIu64 " row(s) in %.2f s", self->job->inputs.path_count,
                self->state.rows, seconds);
    else
        cli_say_summary(&self->fit.program, &self->report, seconds);
}

static void add_gist(const fc_gist *gist, const char *name, fc_buffer *rows) {
    fc_buffer_format(rows, "%s\t%s\t%s%s\t%s\t%s\n", FC_NAME(name), FC_GROUPED(gist->size),
                     gist->unit, fc_plural(gist->size),
                     gist->seen > 0 ? FC_PERCENT(fc_rate(gist->covered, gist->seen)) : "-",
                     gist->details);
}

static void say_gists(const fc_fit *fit) {
    enum { MOST_COLUMNS = 100 };
    fc_buffer rows = {0};
    size_t count = 0;
    for (size_t i = 0; i < fit->model->column_count; i++) {
        if (fit->gists[i].unit == NULL || count++ >= MOST_COLUMNS)
            continue;
        if (count == 1)
            fc_buffer_add(&rows, "column\tsize\t\tcoverage\tlearnt\n");
        add_gist(&fit->gists[i], fit->model->columns[i]->name, &rows);
    }
    if (count > MOST_COLUMNS)
        fc_buffer_format(&rows, "and %s more\n", FC_GROUPED(count - MOST_COLUMNS));
    fc_buffer lines = {0};
    fc_grid_write(&rows, "  ", "lrlrl", &lines);
    cli_say_lines("", &lines);
}

static fc_status fit_spec(fc_fit_job *self, const cli_arguments *arguments, fc_task *task,
                          fc_error *error) {
    double start = fc_now();
    FC_TRY(cli_load_model(arguments, self->fit.model, error));
    FC_TRY(fc_fit_prepare(self, task, cli_inputs(arguments), error));
    cli_progress bar = {0};
    cli_progress_start(&bar, arguments, &task->job);
    fc_status status = fc_fit_job_run(self, error);
    cli_progress_end(&bar);
    if (status == FC_OK)
        status = fc_task_publish(task, error);
    const bool is_quiet = cli_value(arguments, "quiet") != NULL;
    if (status == FC_OK && !is_quiet) {
        say_summary(self, fc_now() - start);
        say_gists(&self->fit);
    }
    fc_buffer warnings = {0};
    fc_warn_of_fit(self, status, task->given.rejects, !is_quiet, &warnings);
    cli_warn(&warnings);
    return status;
}

static fc_status fit(const cli_arguments *arguments, fc_error *error) {
    fc_model model = {0};
    fc_task task = {cli_settings(arguments), arguments->stage};
    fc_fit_job self;
    fc_status status = fc_fit_choose(&self, &task, &model, arguments->operand_count - 1, error);
    if (status == FC_OK)
        status = fit_spec(&self, arguments, &task, error);
    if (status != FC_OK)
        fc_error_absorb_place(error);
    fc_fit_job_free(&self);
    fc_task_free(&task);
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
                                                CLI_JOIN_OPTIONS, CLI_INPUT_OPTIONS, NULL},
    .examples = FC_LIST("featcol fit spec.json train.csv -o fitted",
                        "featcol fit fitted/spec.json new.csv --extend -o extended",
                        "featcol fit spec.json train.csv --shard 0/2 --partial -o 0.state",
                        "featcol fit spec.json --merge 0.state 1.state -o fitted"),
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .main = fit,
};
