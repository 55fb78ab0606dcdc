/* featcol run */
#include <unistd.h>

#include "cli/progress.h"
#include "cli/summary.h"

static const cli_option OUTPUT_OPTIONS[] = {
    {"output", 'o', "PATH",
     "The file or folder to write; by default, standard output. A further ending of .gz or .zst "
     "compresses the formats that stream."},
    {"format", 'f', "FORMAT",
     "npy, npz or safetensors; or, streaming: tfrecord, libsvm, jsonl, csv, raw, parquet or arrow. "
     "By default, what PATH's ending says, else npy; without -o, jsonl."},
    {"only", 0, "A,B", "Write just these outputs, and read just the fields that they need."},
    {"passthrough", 0, "A,B",
     "Copy these cells row for row: inline in jsonl, csv, parquet and arrow, else into "
     "passthrough.csv in the folder, or PATH.passthrough.csv."},
    {"escape-formulas", 0, NULL,
     "In CSV, put ' before a copied cell or name that a spreadsheet would run, such as =3+3."},
    {"fields", 0, NULL, "For tfrecord: write the parsed fields instead of the outputs."},
    {"index-base", 0, "0|1", "For libsvm: the first feature's index; by default, 0."},
    {0},
};

static const cli_option ROW_OPTIONS[] = {
    {"limit", 0, "N", "Stop after N rows."},
    {"epochs", 0, "N", "Pass over the files N times."},
    {"shuffle", 0, NULL,
     "Write the rows in a random order, new for each epoch. What does not fit in memory waits in "
     "a scratch file beside the result."},
    {"shuffle-seed", 0, "N", "Choose that order; by default, 0."},
    {"summary", 0, "FILE", "Write the counts of rows there, as JSON."},
    {0},
};

static fc_status write_result(fc_run *run, const cli_arguments *arguments, fc_error *error) {
    cli_progress progress = {0};
    /* Rows on the terminal would break into the bar. */
    if (!fc_is_standard_output(run->destination.path) || !isatty(STDOUT_FILENO))
        cli_progress_start(&progress, arguments, &run->task->job);
    fc_status status = fc_run_write(run, error);
    cli_progress_end(&progress);
    return status;
}

static fc_status transform(fc_run *run, const cli_arguments *arguments, fc_model *model,
                           fc_error *error) {
    double start = fc_now();
    FC_TRY(fc_run_choose(run, error));
    FC_TRY(cli_load_model(arguments, model, error));
    FC_TRY(fc_run_prepare(run, model, cli_inputs(arguments), error));
    FC_TRY(write_result(run, arguments, error));
    FC_TRY(fc_task_publish(run->task, error));
    const bool is_quiet = cli_value(arguments, "quiet") != NULL;
    if (!is_quiet) {
        cli_say_summary(&run->program, &run->report, fc_now() - start);
        cli_say_result(&run->destination, &run->report);
    }
    fc_buffer warnings = {0};
    fc_warn_of_run(run, !is_quiet, &warnings);
    cli_warn(&warnings);
    return FC_OK;
}

static fc_status run(const cli_arguments *arguments, fc_error *error) {
    fc_model model = {0};
    fc_task task = {cli_settings(arguments), arguments->stage};
    fc_run self = {&task};
    fc_status status = transform(&self, arguments, &model, error);
    if (status != FC_OK)
        fc_error_absorb_place(error);
    fc_run_free(&self);
    fc_task_free(&task);
    fc_model_free(&model);
    return status;
}

const cli_command CLI_RUN = {
    .name = "run",
    .operands = "SPEC [FILE...]",
    .summary = "Transform rows into tensors.",
    .description = "Applies the spec to CSV files, or to Parquet or Arrow files and folders, read "
                   "in order as one data set. With no FILE, or with -, it reads standard input. "
                   "gzip and zstd are unpacked.",
    .option_lists =
        (const cli_option *const[]){OUTPUT_OPTIONS, ROW_OPTIONS, CLI_SPLIT_OPTIONS, CLI_JOB_OPTIONS,
                                    CLI_JOIN_OPTIONS, CLI_INPUT_OPTIONS, NULL},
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
