/* What the commands that read a spec and CSV have in common. */
#pragma once

#include "cli/command.h"
#include "run/rejects.h"
#include "tool/common/draft.h"

/* --delimiter and the other overrides of `input`. */
extern const cli_option CLI_INPUT_OPTIONS[];
/* --threads, --on-error, --max-errors, --rejects, --shard and --quiet. */
extern const cli_option CLI_JOB_OPTIONS[];
/* --split, --split-by and --seed. */
extern const cli_option CLI_SPLIT_OPTIONS[];

/* All zeros is an empty one. */
typedef struct {
    fc_job job;
    fc_rejects rejects;
    bool quiet;

    const char **share_names;
    fc_arena arena;
} cli_job;

fc_overrides cli_overrides(const cli_arguments *arguments);
/* Prints one diagnostic as a line of text on standard error. */
void cli_say_diagnostic(const fc_diagnostic *diagnostic);
/* Compiles the first operand with the overrides given, and prints its faults and warnings. */
fc_status cli_load_model(const cli_arguments *arguments, fc_model *model,
                         fc_error *error) FC_CHECKED;

/* Prints the draft and its notes if `status` is FC_OK, and frees it. */
fc_status cli_print_draft(fc_status status, fc_draft *draft, fc_error *error) FC_CHECKED;

/* The best scanner, unless FEATCOL_SIMD says "scalar". */
fc_status cli_choose_simd(fc_simd *simd, fc_error *error) FC_CHECKED;

/* Sets a job up, but for its inputs, from whichever of the options above the command has. */
fc_status cli_read_job(const cli_arguments *arguments, fc_job *job, fc_error *error) FC_CHECKED;
/* The same with the operands after the first, or else standard input. They, the spec and its files
 * are protected from being overwritten. */
fc_status cli_job_start(cli_job *job, const cli_arguments *arguments, const fc_model *model,
                        fc_error *error) FC_CHECKED;
fc_status cli_job_split(cli_job *job, const cli_arguments *arguments, fc_error *error) FC_CHECKED;
/* Completes the rejects, and puts every staged result in its place. */
fc_status cli_job_publish(cli_job *job, const cli_arguments *arguments, fc_error *error) FC_CHECKED;
void cli_job_free(cli_job *job);
