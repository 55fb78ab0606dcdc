#include "tool/check/report.h"

#include <stdio.h>
#include <stdlib.h>

/* For the messages that come without a hint of their own. */
static const char *suggestion_for(const char *code) {
    static const char *const SUGGESTIONS[][2] = {
        {"bad-data", "mend the file, or describe it in the spec's \"input\""},
        {"bad-expr", "mend the expression there"},
        {"bad-group", "write one group in a name, such as C{1..26} or {user,item}_id"},
        {"bad-row", "mend the row, or let the spec allow for it"},
        {"bad-shape", "make the shape and the number of elements agree"},
        {"bad-table", "save a table of finite numbers, with a row for each id"},
        {"bad-value", "replace it with a value that is allowed"},
        {"bad-vocabulary", "give the file one word a line, and as many as the spec says"},
        {"json-syntax", "remove or rewrite the text there"},
        {"limit", "make it smaller, or split the spec"},
        {"unknown-field", "correct the name, or add it to \"names\""},
        {"unreadable", "check the path and its permissions"},
        {"wrong-column", "name a column of a type that the output takes"},
        {"wrong-source", "name a column of a type that this one can read"},
        {"wrong-type", "write a value of that type"},
    };
    for (size_t i = 0; i < FC_COUNT(SUGGESTIONS); i++)
        if (strcmp(SUGGESTIONS[i][0], code) == 0)
            return SUGGESTIONS[i][1];
    return "change or remove it";
}

void fc_word_place(const fc_diagnostic *finding, fc_buffer *out) {
    fc_buffer_add(out, FC_PATH(finding->file));
    if (finding->line > 0)
        fc_buffer_format(out, ":%zu:%zu", finding->line, finding->column);
}

void fc_word_finding(const char *spec, const fc_diagnostic *finding, fc_buffer *out) {
    fc_buffer_format(out, "%s; %s", finding->message, finding->hint);
    bool has_path = strcmp(finding->path, "$") != 0;
    if (strcmp(finding->file, spec) != 0)
        fc_buffer_format(out, " (for %s%s%s)", FC_PATH(spec), has_path ? " at " : "",
                         has_path ? FC_PATH(finding->path) : "");
    else if (has_path)
        fc_buffer_format(out, " (at %s)", FC_PATH(finding->path));
}

void fc_word_allowed(fc_allowed allowed, fc_buffer *out) {
    fc_buffer_format(out, "%s against %s: ", FC_PATH(allowed.spec), FC_PATH(allowed.old));
    fc_word_append(allowed.append, out);
}

void fc_report_diagnostic(fc_check_report *report, const char *spec, fc_diagnostic diagnostic) {
    if (diagnostic.hint == NULL)
        diagnostic.hint = suggestion_for(diagnostic.code);
    if (diagnostic.path == NULL)
        diagnostic.path = "$";
    for (; report != NULL; report = report->twin) {
        report->errors += !diagnostic.is_warning;
        report->warnings += diagnostic.is_warning;
        report->format->add_finding(report, spec, &diagnostic);
    }
}

/* What concerns a whole file comes after its lines. Ties stay in the order found. */
static int compare_places(const void *left, const void *right) {
    const fc_diagnostic *a = *(const fc_diagnostic *const *)left;
    const fc_diagnostic *b = *(const fc_diagnostic *const *)right;
    int order = strcmp(a->file, b->file);
    if (order != 0)
        return order;
    if (a->line != b->line)
        return a->line - 1 < b->line - 1 ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a > b) - (a < b);
}

static void report_dropped(fc_check_report *report, const char *spec, const fc_diagnostics *list) {
    char message[64];
    (void)snprintf(message, sizeof message, "%zu more findings are not listed", list->dropped);
    fc_report_diagnostic(report, spec,
                         (fc_diagnostic){list->error_count == 0, "not-listed", spec,
                                         .message = message,
                                         .hint = "mend these, and check again"});
}

void fc_report_diagnostics(fc_check_report *report, const char *spec, fc_diagnostics *list) {
    const fc_diagnostic *sorted[FC_MAX_DIAGNOSTICS];
    for (size_t i = 0; i < list->count; i++)
        sorted[i] = &list->items[i];
    qsort(sorted, list->count, sizeof(fc_diagnostic *), compare_places);
    for (size_t i = 0; i < list->count; i++)
        fc_report_diagnostic(report, spec, *sorted[i]);
    if (list->dropped > 0)
        report_dropped(report, spec, list);
    report->findings.failed |= list->arena.out_of_memory;
    fc_diagnostics_free(list);
}

void fc_report_append(fc_check_report *report, fc_allowed allowed) {
    for (; report != NULL; report = report->twin)
        report->format->add_append(allowed, &report->appends);
}

void fc_report_rates(fc_check_report *report, const fc_data_summary *summary) {
    for (; report != NULL; report = report->twin)
        report->format->add_rates(summary, &report->rates);
}

void fc_report_write(const fc_check_report *report, bool passed, fc_buffer *out) {
    out->failed |= report->findings.failed;
    report->format->write(report, passed, out);
}

void fc_check_report_free(fc_check_report *report) {
    fc_buffer_free(&report->findings);
    fc_buffer_free(&report->warnings_apart);
    fc_buffer_free(&report->appends);
    fc_buffer_free(&report->rates);
}
