/* The report as lines: for a person, or as the workflow commands of GitHub Actions. */
#include "tool/check/report.h"
#include "tool/check/table.h"

static void add_line(fc_check_report *report, const char *spec, const fc_diagnostic *finding) {
    fc_buffer *out = &report->findings;
    fc_word_place(finding, out);
    fc_buffer_format(out, ": %s: ", fc_severity(finding));
    fc_word_finding(spec, finding, out);
    fc_buffer_format(out, " [%s]\n", finding->code);
}

static void add_append_line(fc_allowed allowed, fc_buffer *out) {
    fc_word_allowed(allowed, out);
    fc_buffer_add(out, "\n");
}

static void write_table(fc_rates_table table, fc_buffer *out) {
    fc_write_table_heading(table, out);
    for (size_t i = 0; i < table.summary->rate_count; i++)
        fc_write_table_row(table, &table.summary->rates[i], out);
    fc_buffer_add(out, "\n");
}

static void add_plain_table(const fc_data_summary *summary, fc_buffer *out) {
    write_table((fc_rates_table){summary}, out);
}

static void add_drawn_table(const fc_data_summary *summary, fc_buffer *out) {
    write_table((fc_rates_table){summary, .has_histograms = true}, out);
}

static void write_results(const fc_check_report *report, bool passed, fc_buffer *out) {
    (void)passed;
    fc_buffer_join(out, &report->appends);
    fc_buffer_join(out, &report->rates);
}

const fc_report_format FC_TEXT_REPORT = {false, add_line, add_append_line, add_plain_table,
                                         write_results};
const fc_report_format FC_TERMINAL_REPORT = {true, add_line, add_append_line, add_drawn_table,
                                             write_results};

/* A workflow command ends at a line end, and a property of it at any of `reserved`. */
static bool is_escaped(char byte, const char *reserved) {
    return (uint8_t)byte < ' ' || byte == '%' || strchr(reserved, byte) != NULL;
}

static void write_escaped(fc_text text, const char *reserved, fc_buffer *out) {
    for (const char *at = text.data; at < text.data + text.size; at++) {
        if (is_escaped(*at, reserved))
            fc_buffer_format(out, "%%%02X", (uint8_t)*at);
        else
            fc_buffer_append(out, at, 1);
    }
}

/* Frees the message. */
static void write_annotation(const char *level, const fc_diagnostic *place, fc_buffer *message,
                             fc_buffer *out) {
    fc_buffer_format(out, "::%s file=", level);
    write_escaped(fc_text_of(place->file), ":,", out);
    if (place->line > 0)
        fc_buffer_format(out, ",line=%zu,col=%zu", place->line, place->column);
    fc_buffer_format(out, ",title=%s::", place->code);
    write_escaped(fc_buffer_text(message), "", out);
    fc_buffer_add(out, "\n");
    out->failed |= message->failed;
    fc_buffer_free(message);
}

static void add_annotation(fc_check_report *report, const char *spec,
                           const fc_diagnostic *finding) {
    fc_buffer message = {0};
    fc_word_finding(spec, finding, &message);
    write_annotation(fc_severity(finding), finding, &message, &report->findings);
}

static void add_append_notice(fc_allowed allowed, fc_buffer *out) {
    fc_buffer message = {0};
    fc_word_allowed(allowed, &message);
    write_annotation("notice", &(fc_diagnostic){.code = "append", .file = allowed.spec}, &message,
                     out);
}

static size_t escaped_size(fc_text text) {
    size_t size = text.size;
    for (size_t i = 0; i < text.size; i++)
        size += is_escaped(text.data[i], "") ? 2 : 0;
    return size;
}

/* GitHub cuts a message at 4,096 characters, so a long table is several, each with the heading. */
static void add_notices(const fc_data_summary *summary, fc_buffer *out) {
    enum { MOST_BYTES = 4096, LONGEST_LINE_BYTES = 640 };
    size_t next = 0;
    do {
        fc_buffer table = {0};
        fc_write_table_heading((fc_rates_table){summary}, &table);
        while (next < summary->rate_count) {
            fc_write_table_row((fc_rates_table){summary}, &summary->rates[next++], &table);
            if (escaped_size(fc_buffer_text(&table)) + LONGEST_LINE_BYTES > MOST_BYTES)
                break;
        }
        write_annotation("notice", &(fc_diagnostic){.code = "rates", .file = summary->spec}, &table,
                         out);
    } while (next < summary->rate_count);
}

static void write_commands(const fc_check_report *report, bool passed, fc_buffer *out) {
    fc_buffer_join(out, &report->findings);
    write_results(report, passed, out);
}

const fc_report_format FC_GITHUB_REPORT = {false, add_annotation, add_append_notice, add_notices,
                                           write_commands};
