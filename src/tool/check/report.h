/* The findings of `check`, worded for a person, a script or GitHub Actions. */
#pragma once

#include "tool/check/data.h"

typedef enum { FC_REPORT_TEXT, FC_REPORT_JSON, FC_REPORT_GITHUB } fc_report_format;

/* Set `format`, and zero the rest. Lack of memory shows in the buffers. */
typedef struct {
    fc_report_format format;
    size_t errors;
    size_t warnings;
    fc_buffer findings;
    fc_buffer rates;

} fc_check_report;

/* `spec` is the one whose check found it; its own file may be a vocabulary or the data. */
void fc_report_diagnostic(fc_check_report *report, const char *spec, fc_diagnostic diagnostic);
/* Words the diagnostics in the order of their places, and empties the list. */
void fc_report_diagnostics(fc_check_report *report, const char *spec, fc_diagnostics *list);
void fc_report_rates(fc_check_report *report, const fc_data_summary *summary);
/* Writes all that belongs on standard output. In text, the findings do not. */
void fc_report_write(const fc_check_report *report, bool passed, fc_buffer *out);
void fc_check_report_free(fc_check_report *report);
