/* What the commands that read a spec and CSV have in common. */
#pragma once

#include "cli/command.h"
#include "task/task.h"
#include "tool/common/draft.h"

/* --delimiter and the other overrides of `input`. */
extern const cli_option CLI_INPUT_OPTIONS[];
/* --threads, --on-error, --max-errors, --rejects, --shard and --quiet. */
extern const cli_option CLI_JOB_OPTIONS[];
/* --split, --split-by, --where, --sample and --seed. */
extern const cli_option CLI_SPLIT_OPTIONS[];
/* --join. */
extern const cli_option CLI_JOIN_OPTIONS[];

/* The values of those of the command's options that are settings. */
fc_settings cli_settings(const cli_arguments *arguments);
fc_overrides cli_overrides(const cli_arguments *arguments);
/* The operands after the first, or else standard input. */
fc_inputs cli_inputs(const cli_arguments *arguments);

/* Compiles the first operand with the overrides given, and prints its faults and warnings. */
fc_status cli_load_model(const cli_arguments *arguments, fc_model *model,
                         fc_error *error) FC_CHECKED;
/* Prints the draft and its notes if `status` is FC_OK, and frees it. */
fc_status cli_print_draft(fc_status status, fc_draft *draft, fc_error *error) FC_CHECKED;
