/* featcol run */
#include <unistd.h>

#include "cli/progress.h"
#include "cli/request.h"
#include "cli/summary.h"

static const cli_option ROW_OPTIONS[] = {
    {"limit", 0, "N", "Stop after N rows."},
    {"epochs", 0, "N", "Pass over the files N times."},
    {0},
};

static fc_status read_row_options(cli_job *job, const cli_arguments *arguments, fc_error *error) {
    FC_TRY(cli_count(arguments, "limit", 0, INT64_MAX, &job->job.limit, error));
    FC_TRY(cli_count(arguments, "epochs", 1, INT32_MAX, &job->job.inputs.epochs, error));
    if (job->job.inputs.epochs > 1 && job->pipe != NULL)
        return fc_fail(error, FC_BAD_USAGE,
                       "--epochs reads its input again, but %s is a pipe; name a file",
                       FC_PATH(job->pipe));
    return FC_OK;
}

static fc_status write_result(cli_job *job, const fc_destination *destination, fc_stage *stage,
                              fc_report *report, fc_error *error) {
    cli_progress progress = {0};
    /* Rows on the terminal would break into the bar. */
    if (!cli_is_standard_output(destination->path) || !isatty(STDOUT_FILENO))
        cli_progress_start(&progress, job);
    fc_status status = fc_transform(&job->job, destination, stage, report, error);
    cli_progress_end(&progress);
    return status;
}

static fc_status transform(const cli_arguments *arguments, fc_plan *plan, cli_job *job,
                           fc_report *report, fc_error *error) {
    double start = cli_now();
    fc_destination destination = {0};
    FC_TRY(cli_choose_destination(arguments, &job->arena, &destination, error));
    FC_TRY(cli_load_plan(arguments, arguments->operands[0], plan, error));
    FC_TRY(cli_select_request(arguments, plan, &destination.request, error));
    FC_TRY(cli_job_start(job, arguments, plan, arguments->operands + 1,
                         arguments->operand_count - 1, error));
    FC_TRY(read_row_options(job, arguments, error));
    FC_TRY(cli_job_split(job, arguments, plan, error));
    destination.share_names = job->share_names;
    FC_TRY(write_result(job, &destination, arguments->stage, report, error));
    FC_TRY(cli_job_publish(job, arguments, error));
    if (!job->quiet) {
        cli_say_summary(report, cli_now() - start);
        cli_say_result(&destination, report);
        cli_say_warnings(plan, report);
    }
    cli_say_skipped(report, cli_value(arguments, "rejects"));
    cli_say_stale_passthrough(&destination);
    return FC_OK;
}

static fc_status run(const cli_arguments *arguments, fc_error *error) {
    fc_plan plan = {0};
    cli_job job = {0};
    fc_report report = {0};
    fc_status status = transform(arguments, &plan, &job, &report, error);
    fc_report_free(&report);
    cli_job_free(&job);
    fc_plan_free(&plan);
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
