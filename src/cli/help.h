#pragma once

#include "cli/command.h"

void cli_write_overview(fc_buffer *out);
/* `arguments` lists the command's options. */
void cli_write_help(const cli_command *command, const cli_arguments *arguments, fc_buffer *out);
