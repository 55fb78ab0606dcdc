/* What a run says on standard error when it is done. */
#pragma once

#include "run/transform.h"

/* Rows, rates, and the lines that held no data. */
void cli_say_summary(const fc_report *report, double seconds);
/* Each output's dtype and shape, and each share's rows. */
void cli_say_result(const fc_destination *destination, const fc_report *report);
/* Warns of what the result's usual readers get wrong. Not even --quiet hides this. */
void cli_say_hazards(const fc_destination *destination, const fc_hazards hazards[FC_HAZARD_KINDS]);

/* The counts as JSON, for --summary. */
void cli_write_counts(const fc_destination *destination, const fc_report *report, fc_buffer *out);

/* Warns of an earlier run's copied cells beside the result, which no longer match its rows. */
void cli_say_stale_passthrough(const fc_destination *destination);
/* What is legal but probably wrong. */
void cli_say_warnings(const fc_program *program, const fc_report *report);
/* The bad rows that were skipped, and titles that may be data. Not even --quiet hides this. */
void cli_say_skipped(const fc_report *report, const char *rejects_path);
