/* The findings of `check`, worded for a person, a script or GitHub Actions. */
#pragma once

#include "tool/check/append.h"
#include "tool/check/summary.h"

typedef struct fc_check_report fc_check_report;

/* An append that was allowed, and between which specs. */
typedef struct {
    const char *spec, *old;
    const fc_append *append;
} fc_allowed;

/* A format gathers the parts of a report as they come, and then puts them together. */
typedef struct {
    bool has_distributions;
    void (*add_finding)(fc_check_report *report, const char *spec, const fc_diagnostic *finding);
    void (*add_append)(fc_allowed allowed, fc_buffer *out);
    void (*add_rates)(const fc_data_summary *summary, fc_buffer *out);
    void (*write)(const fc_check_report *report, bool passed, fc_buffer *out);
} fc_report_format;

/* The first two leave the findings for standard error. The second also draws histograms. */
extern const fc_report_format FC_TEXT_REPORT, FC_TERMINAL_REPORT, FC_GITHUB_REPORT, FC_JSON_REPORT,
    FC_HTML_REPORT;

/* Set the first two members, and zero the rest. Lack of memory shows in the buffers. */
struct fc_check_report {
    const fc_report_format *format;
    fc_check_report *twin; /* NULL, or one in another format that gets the same */
    bool lists_appends;
    size_t errors;
    size_t warnings;
    fc_buffer findings;
    fc_buffer warnings_apart; /* for a format that puts the errors first */
    fc_buffer appends;
    fc_buffer rates;
};

/* `spec` is the one whose check found it; its own file may be a vocabulary or the data. */
void fc_report_diagnostic(fc_check_report *report, const char *spec, fc_diagnostic diagnostic);
/* Words the diagnostics in the order of their places, and empties the list. */
void fc_report_diagnostics(fc_check_report *report, const char *spec, fc_diagnostics *list);
void fc_report_append(fc_check_report *report, fc_allowed allowed);
void fc_report_rates(fc_check_report *report, const fc_data_summary *summary);
/* Writes all that belongs on standard output. */
void fc_report_write(const fc_check_report *report, bool passed, fc_buffer *out);
void fc_check_report_free(fc_check_report *report);

/* For the formats. */

static inline const char *fc_severity(const fc_diagnostic *finding) {
    return finding->is_warning ? "warning" : "error";
}

/* "FILE:LINE:COLUMN". */
void fc_word_place(const fc_diagnostic *finding, fc_buffer *out);
/* Its message, its hint, and what in the spec it is about. */
void fc_word_finding(const char *spec, const fc_diagnostic *finding, fc_buffer *out);
void fc_word_allowed(fc_allowed allowed, fc_buffer *out);
