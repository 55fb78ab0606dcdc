/* The options of `run` that say what is written, and where. */
#pragma once

#include "cli/job.h"
#include "run/transform.h"

/* -o, -f, --only, --passthrough and the formats' own. */
extern const cli_option CLI_OUTPUT_OPTIONS[];

/* Reads the options that need no spec: the path, the format and its settings. */
fc_status cli_choose_destination(const cli_arguments *arguments, fc_arena *arena,
                                 fc_destination *destination, fc_error *error) FC_CHECKED;
/* Selects the outputs of --only, or all, and the cells of --passthrough. */
fc_status cli_select_request(const cli_arguments *arguments, fc_program *program,
                             fc_request *request, fc_error *error) FC_CHECKED;

bool cli_is_standard_output(const char *path);
