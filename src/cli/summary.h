/* What a run says on standard error when it is done. */
#pragma once

#include "task/warnings.h"

/* Rows, rates, and the lines that held no data. */
void cli_say_summary(const fc_program *program, const fc_report *report, double seconds);
/* Each output's dtype and shape, and each share's rows. */
void cli_say_result(const fc_destination *destination, const fc_report *report);
/* Says each line as a warning, and frees the buffer. */
void cli_warn(fc_buffer *lines);
