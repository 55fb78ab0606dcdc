/* What the commands that read a spec and CSV have in common. */
#ifndef FEATCOL_CLI_JOB_H
#define FEATCOL_CLI_JOB_H

#include "cli/command.h"
#include "engine/rejects.h"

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
    uint64_t input_bytes; /* 0 if not known; for a shard, an estimate */
    const char *pipe;     /* the name of an input that can be read only once, or NULL */
    const char **share_names;
    fc_arena arena;
} cli_job;

fc_overrides cli_overrides(const cli_arguments *arguments);
/* Prints one diagnostic as a line of text on standard error. */
void cli_say_diagnostic(const fc_diagnostic *diagnostic);
/* Compiles the spec with the overrides given, and prints its faults and warnings. */
fc_status cli_load_plan(const cli_arguments *arguments, const char *path, fc_plan *plan,
                        fc_error *error) FC_CHECKED;

/* The best scanner, unless FEATCOL_SIMD says "scalar". */
fc_status cli_choose_simd(fc_simd *simd, fc_error *error) FC_CHECKED;

/* Sets the job up from whichever of the options above the command has. No paths means standard
 * input. The inputs, the spec and its files are protected from being overwritten. */
fc_status cli_job_start(cli_job *job, const cli_arguments *arguments, const fc_plan *plan,
                        const char *const *paths, size_t path_count, fc_error *error) FC_CHECKED;
/* Reads the split options, and adds the cell of --split-by to the plan's selection. */
fc_status cli_job_split(cli_job *job, const cli_arguments *arguments, fc_plan *plan,
                        fc_error *error) FC_CHECKED;
/* Completes the rejects, and puts every staged result in its place. */
fc_status cli_job_publish(cli_job *job, const cli_arguments *arguments, fc_error *error) FC_CHECKED;
void cli_job_free(cli_job *job);

#endif
