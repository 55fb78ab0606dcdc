#include "tool/check/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "json/writer.h"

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

static const char *severity(const fc_diagnostic *diagnostic) {
    return diagnostic->is_warning ? "warning" : "error";
}

static void write_sentence(const char *spec, const fc_diagnostic *diagnostic, fc_buffer *out) {
    fc_buffer_format(out, "%s; %s", diagnostic->message, diagnostic->hint);
    bool has_path = strcmp(diagnostic->path, "$") != 0;
    if (strcmp(diagnostic->file, spec) != 0)
        fc_buffer_format(out, " (for %s%s%s)", FC_PATH(spec), has_path ? " at " : "",
                         has_path ? FC_PATH(diagnostic->path) : "");
    else if (has_path)
        fc_buffer_format(out, " (at %s)", FC_PATH(diagnostic->path));
}

static void write_text(const char *spec, const fc_diagnostic *diagnostic, fc_buffer *out) {
    fc_buffer_add(out, FC_PATH(diagnostic->file));
    if (diagnostic->line > 0)
        fc_buffer_format(out, ":%zu:%zu", diagnostic->line, diagnostic->column);
    fc_buffer_format(out, ": %s: ", severity(diagnostic));
    write_sentence(spec, diagnostic, out);
    fc_buffer_format(out, " [%s]\n", diagnostic->code);
}

/* The items of the report's two lists are gathered apart, so a list is taken up where it was left.
 */
static fc_json_writer list_in(fc_buffer *items) {
    enum { TWO_LEVELS_IN = 4 };
    return (fc_json_writer){items, FC_JSON_LINES, TWO_LEVELS_IN, .count = items->size > 0};
}

static void write_json(const char *spec, const fc_diagnostic *diagnostic, fc_buffer *out) {
    fc_json_writer list = list_in(out);
    fc_json_writer entry = fc_json_open_object(&list, NULL, FC_JSON_INLINE);
    fc_json_put_string(&entry, "severity", severity(diagnostic));
    fc_json_put_string(&entry, "code", diagnostic->code);
    fc_json_put_string(&entry, "file", diagnostic->file);
    fc_json_put_place(&entry, "line", diagnostic->line);
    fc_json_put_place(&entry, "column", diagnostic->line > 0 ? diagnostic->column : 0);
    fc_json_put_string(&entry, "spec", spec);
    fc_json_put_string(&entry, "path", diagnostic->path);
    fc_json_put_string(&entry, "message", diagnostic->message);
    fc_json_put_string(&entry, "suggestion", diagnostic->hint);
    fc_json_close(&entry);
}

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

static void write_github(const char *spec, const fc_diagnostic *diagnostic, fc_buffer *out) {
    fc_buffer message = {0};
    write_sentence(spec, diagnostic, &message);
    write_annotation(severity(diagnostic), diagnostic, &message, out);
}

void fc_report_diagnostic(fc_check_report *report, const char *spec, fc_diagnostic diagnostic) {
    static void (*const WRITERS[])(const char *, const fc_diagnostic *,
                                   fc_buffer *) = {write_text, write_json, write_github};
    if (diagnostic.hint == NULL)
        diagnostic.hint = suggestion_for(diagnostic.code);
    if (diagnostic.path == NULL)
        diagnostic.path = "$";
    report->errors += !diagnostic.is_warning;
    report->warnings += diagnostic.is_warning;
    WRITERS[report->format](spec, &diagnostic, &report->findings);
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

static double collision_rate(const fc_collisions *collisions) {
    return fc_rate(collisions->values - collisions->ids, collisions->values);
}

static void write_percent(bool applies, const char *mark, double rate, fc_buffer *out) {
    fc_buffer cell = {0};
    if (applies)
        fc_buffer_format(&cell, rate > 0 && rate < 1e-4 ? "%s<0.01%%" : "%s%.2f%%", mark,
                         100 * rate);
    fc_buffer_format(out, " %10s", applies ? fc_buffer_string(&cell) : "-");
    out->failed |= cell.failed;
    fc_buffer_free(&cell);
}

/* Names come last, so that no width of theirs can shift the numbers. */
static void write_heading(const fc_data_summary *summary, fc_buffer *out) {
    fc_buffer_format(out, "%s on %s: %" PRIu64 " good row%s, %" PRIu64 " bad\n",
                     FC_PATH(summary->spec), FC_PATH(summary->file), summary->rows,
                     summary->rows == 1 ? "" : "s", summary->bad_rows);
    fc_buffer_format(out, "%12s %10s %10s %10s", "values", "missing", "unknown", "collisions");
}

static void write_line(const fc_rates *rates, fc_buffer *out) {
    fc_buffer_format(out, "\n%12" PRIu64, rates->values);
    write_percent(!fc_is_join(rates->subject), "", fc_rate(rates->missing, rates->values), out);
    write_percent(rates->subject->has_unknowns, "", fc_rate(rates->unknown, rates->looked_up), out);
    write_percent(rates->subject->is_hashed, rates->collisions.is_exact ? "" : "~",
                  collision_rate(&rates->collisions), out);
    fc_buffer_format(out, "  %s %s", fc_node_noun(rates->subject), FC_NAME(rates->subject->name));
    fc_buffer_add(out, fc_is_join(rates->subject) ? " (unmatched keys)" : "");
}

static size_t escaped_size(fc_text text) {
    size_t size = text.size;
    for (size_t i = 0; i < text.size; i++)
        size += is_escaped(text.data[i], "") ? 2 : 0;
    return size;
}

/* GitHub cuts a message at 4,096 characters, so a long table is several, each with the heading. */
static void write_notices(const fc_data_summary *summary, fc_buffer *out) {
    enum { MOST_BYTES = 4096, LONGEST_LINE_BYTES = 640 };
    size_t next = 0;
    do {
        fc_buffer table = {0};
        write_heading(summary, &table);
        while (next < summary->rate_count) {
            write_line(&summary->rates[next++], &table);
            if (escaped_size(fc_buffer_text(&table)) + LONGEST_LINE_BYTES > MOST_BYTES)
                break;
        }
        write_annotation("notice", &(fc_diagnostic){.code = "rates", .file = summary->spec}, &table,
                         out);
    } while (next < summary->rate_count);
}

static void write_rates_json(const fc_rates *rates, fc_json_writer *section) {
    const fc_collisions *collisions = &rates->collisions;
    fc_json_writer entry = fc_json_open_object(section, rates->subject->name, FC_JSON_INLINE);
    fc_json_put_count(&entry, "values", rates->values);
    const bool is_join = fc_is_join(rates->subject);
    if (!is_join) {
        fc_json_put_count(&entry, "missing", rates->missing);
        fc_json_put_number(&entry, "missing_rate", fc_rate(rates->missing, rates->values));
    }
    if (rates->subject->has_unknowns) {
        fc_json_put_count(&entry, is_join ? "unmatched" : "oov", rates->unknown);
        fc_json_put_number(&entry, is_join ? "unmatched_rate" : "oov_rate",
                           fc_rate(rates->unknown, rates->looked_up));
    }
    if (rates->subject->is_hashed) {
        fc_json_put_number(&entry, "collision_rate", collision_rate(collisions));
        fc_json_put_bool(&entry, "sampled", !collisions->is_exact);
    }
    if (rates->subject->is_hashed && collisions->is_exact) {
        fc_json_put_count(&entry, "distinct_values", collisions->values);
        fc_json_put_count(&entry, "distinct_ids", collisions->ids);
    }
    fc_json_close(&entry);
}

static void write_section(const fc_data_summary *summary, const char *name,
                          bool (*belongs)(const fc_node *), fc_json_writer *entry) {
    fc_json_writer section = fc_json_open_object(entry, name, FC_JSON_LINES);
    for (size_t i = 0; i < summary->rate_count; i++)
        if (belongs(summary->rates[i].subject))
            write_rates_json(&summary->rates[i], &section);
    fc_json_close(&section);
}

static void write_summary_json(const fc_data_summary *summary, fc_buffer *out) {
    fc_json_writer list = list_in(out);
    fc_json_writer entry = fc_json_open_object(&list, NULL, FC_JSON_INLINE);
    fc_json_put_string(&entry, "spec", summary->spec);
    fc_json_put_string(&entry, "file", summary->file);
    fc_json_put_count(&entry, "rows", summary->rows);
    fc_json_put_count(&entry, "bad_rows", summary->bad_rows);
    write_section(summary, "columns", fc_is_column, &entry);
    write_section(summary, "fields", fc_is_field, &entry);
    for (size_t i = 0; i < summary->rate_count; i++) {
        if (fc_is_join(summary->rates[i].subject)) {
            write_section(summary, "joins", fc_is_join, &entry);
            break;
        }
    }
    fc_json_close(&entry);
}

void fc_report_rates(fc_check_report *report, const fc_data_summary *summary) {
    if (report->format == FC_REPORT_JSON) {
        write_summary_json(summary, &report->rates);
    } else if (report->format == FC_REPORT_TEXT) {
        write_heading(summary, &report->rates);
        for (size_t i = 0; i < summary->rate_count; i++)
            write_line(&summary->rates[i], &report->rates);
        fc_buffer_add(&report->rates, "\n");
    } else {
        write_notices(summary, &report->rates);
    }
}

static void append(const fc_buffer *part, fc_buffer *out) {
    fc_text text = fc_buffer_text(part);
    fc_buffer_append(out, text.data, text.size);
}

static void write_list(fc_json_writer *top, const char *name, const fc_buffer *items) {
    fc_json_writer list = fc_json_open_array(top, name, FC_JSON_LINES);
    append(items, top->out);
    list.count = items->size > 0;
    fc_json_close(&list);
}

void fc_report_write(const fc_check_report *report, bool passed, fc_buffer *out) {
    out->failed |= report->findings.failed || report->rates.failed;
    if (report->format != FC_REPORT_JSON) {
        if (report->format == FC_REPORT_GITHUB)
            append(&report->findings, out);
        append(&report->rates, out);
        return;
    }
    fc_json_writer top = fc_json_open_object(&(fc_json_writer){out}, NULL, FC_JSON_LINES);
    fc_json_put_integer(&top, "format_version", 1);
    fc_json_put_bool(&top, "ok", passed);
    fc_json_put_count(&top, "errors", report->errors);
    fc_json_put_count(&top, "warnings", report->warnings);
    write_list(&top, "diagnostics", &report->findings);
    write_list(&top, "data", &report->rates);
    fc_json_end(&top);
}

void fc_check_report_free(fc_check_report *report) {
    fc_buffer_free(&report->findings);
    fc_buffer_free(&report->rates);
}
