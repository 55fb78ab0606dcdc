/* featcol run */
#include <unistd.h>

#include "cli/progress.h"
#include "cli/request.h"
#include "cli/summary.h"
#include "sink/stage/place.h"

static const cli_option ROW_OPTIONS[] = {
    {"limit", 0, "N", "Stop after N rows."},
    {"epochs", 0, "N", "Pass over the files N times."},
    {"summary", 0, "FILE", "Write the counts of rows there, as JSON."},
    {0},
};

static fc_status read_row_options(cli_job *job, const cli_arguments *arguments, fc_error *error) {
    FC_TRY(cli_count(arguments, "limit", 0, INT64_MAX, &job->job.limit, error));
    FC_TRY(cli_count(arguments, "epochs", 1, INT32_MAX, &job->job.inputs.epochs, error));
    if (job->job.inputs.epochs > 1 && job->job.inputs.pipe != NULL)
        return fc_fail(error, FC_BAD_USAGE,
                       "--epochs reads its input again, but %s is a pipe; name a file",
                       FC_PATH(job->job.inputs.pipe));
    return FC_OK;
}

typedef struct {
    const cli_arguments *arguments;
    fc_model model;
    fc_program program;
    cli_job job;
    fc_destination destination;
    fc_file summary;
    fc_report report;
    fc_hazards hazards[FC_HAZARD_KINDS];
} running;

static fc_status prepare(running *self, fc_error *error) {
    const cli_arguments *arguments = self->arguments;
    cli_job *job = &self->job;
    FC_TRY(cli_choose_destination(arguments, &job->arena, &self->destination, error));
    FC_TRY(cli_load_model(arguments, &self->model, error));
    FC_TRY(fc_program_start(&self->program, &self->model, FC_TO_RUN, error));
    FC_TRY(cli_select_request(arguments, &self->program, &self->destination.request, error));
    FC_TRY(cli_job_start(job, arguments, &self->model, error));
    FC_TRY(read_row_options(job, arguments, error));
    FC_TRY(cli_job_split(job, arguments, error));
    FC_TRY(fc_job_adopt(&job->job, &self->program, error));
    self->destination.share_names = job->share_names;
    /* Row by row, a compressed stream would hardly be compressed. */
    job->job.inputs.is_eager |=
        fc_is_stream(self->destination.path) && self->destination.request.packing == FC_PACK_NONE;
    const char *summary = cli_value(arguments, "summary");
    return summary != NULL ? fc_stage_file(arguments->stage, summary, &self->summary, error)
                           : FC_OK;
}

static fc_status write_result(running *self, fc_error *error) {
    cli_progress progress = {0};
    /* Rows on the terminal would break into the bar. */
    if (!cli_is_standard_output(self->destination.path) || !isatty(STDOUT_FILENO))
        cli_progress_start(&progress, &self->job);
    fc_status status = fc_transform(&self->job.job, &self->destination, self->arguments->stage,
                                    &self->report, self->hazards, error);
    cli_progress_end(&progress);
    return status;
}

static fc_status write_summary(running *self, fc_error *error) {
    if (!fc_file_is_open(&self->summary))
        return FC_OK;
    fc_buffer text = {0};
    cli_write_counts(&self->destination, &self->report, &text);
    return fc_file_complete(&self->summary, &text, error);
}

static fc_status transform(running *self, fc_error *error) {
    double start = fc_now();
    FC_TRY(prepare(self, error));
    FC_TRY(write_result(self, error));
    FC_TRY(write_summary(self, error));
    FC_TRY(cli_job_publish(&self->job, self->arguments, error));
    if (!self->job.quiet) {
        cli_say_summary(&self->report, fc_now() - start);
        cli_say_result(&self->destination, &self->report);
        cli_say_warnings(&self->program, &self->report);
    }
    cli_say_skipped(&self->report, cli_value(self->arguments, "rejects"));
    cli_say_hazards(&self->destination, self->hazards);
    cli_say_stale_passthrough(&self->destination);
    return FC_OK;
}

static fc_status run(const cli_arguments *arguments, fc_error *error) {
    running self = {arguments};
    fc_status status = transform(&self, error);
    fc_file_abandon(&self.summary);
    fc_report_free(&self.report);
    cli_job_free(&self.job);
    fc_program_free(&self.program);
    fc_model_free(&self.model);
    return status;
}

const cli_command CLI_RUN = {
    .name = "run",
    .operands = "SPEC [FILE...]",
    .summary = "Transform rows into tensors.",
    .description = "Applies the spec to CSV files, read in order as one data set. With no FILE, or "
                   "with -, it reads standard input. gzip and zstd are unpacked.",
    .option_lists = (const cli_option *const[]){CLI_OUTPUT_OPTIONS, ROW_OPTIONS, CLI_SPLIT_OPTIONS,
                                                CLI_JOB_OPTIONS, CLI_INPUT_OPTIONS, NULL},
    .examples =
        FC_LIST("featcol run spec.json train.csv -o train",
                "featcol run spec.json train.csv | head -3 | jq",
                "zcat day0.gz | featcol run spec.json -f libsvm | gzip > day0.svm.gz",
                "featcol run spec.json all.csv -f npz -o data --split train=0.8,test=0.2",
                "featcol run spec.json day*.gz -o days --on-error skip --rejects bad.jsonl"),
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .main = run,
};
