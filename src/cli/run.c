/* featcol run */
#include "cli/job.h"
#include "cli/summary.h"
#include "engine/transform.h"

static const cli_option OPTIONS[] = {
    {"output", 'o', "PATH", "The folder to write."},
    {0},
};

static fc_status transform(const cli_arguments *arguments, fc_plan *plan, cli_job *job,
                           fc_report *report, fc_error *error) {
    double start = cli_now();
    const char *path = cli_value(arguments, "output");
    if (path == NULL)
        return fc_fail(error, FC_BAD_USAGE, "run needs -o PATH");
    FC_TRY(cli_load_plan(arguments, arguments->operands[0], plan, error));
    FC_TRY(fc_plan_select_outputs(plan, NULL, error));
    FC_TRY(cli_job_start(job, arguments, plan, arguments->operands + 1,
                         arguments->operand_count - 1, error));
    FC_TRY(fc_transform(&job->job, &FC_NPY, arguments->stage, path, report, error));
    FC_TRY(cli_job_publish(job, arguments, error));
    if (!job->quiet) {
        cli_say_summary(report, cli_now() - start);
        cli_say_warnings(plan, report);
    }
    cli_say_skipped(report, cli_value(arguments, "rejects"));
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
    .option_lists = (const cli_option *const[]){OPTIONS, CLI_JOB_OPTIONS, CLI_INPUT_OPTIONS, NULL},
    .examples =
        FC_LIST("featcol run spec.json train.csv -o train",
                "featcol run spec.json day*.gz -o days --on-error skip --rejects bad.jsonl"),
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .main = run,
};
