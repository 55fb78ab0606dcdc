/* What a run says on standard error when it is done. */
#ifndef FEATCOL_CLI_SUMMARY_H
#define FEATCOL_CLI_SUMMARY_H

#include "engine/transform.h"

/* Seconds on a clock that only goes forward. */
double cli_now(void);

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
/* What is legal but probably wrong. The plan has the selection that the report is of. */
void cli_say_warnings(const fc_plan *plan, const fc_report *report);
/* The bad rows that were skipped, and titles that may be data. Not even --quiet hides this. */
void cli_say_skipped(const fc_report *report, const char *rejects_path);

#endif
