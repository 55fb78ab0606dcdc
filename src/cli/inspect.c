#include "cli/command.h"

static fc_status refuse(const cli_arguments *arguments, fc_error *error) {
    (void)arguments;
    return fc_fail(error, FC_BAD_USAGE, "inspect is not built yet");
}

const cli_command CLI_INSPECT = {"inspect",
                                 "",
                                 "Not built yet.",
                                 "Not built yet.",
                                 (const cli_option *const[]){NULL},
                                 (const char *const[]){NULL},
                                 0,
                                 SIZE_MAX,
                                 refuse};
