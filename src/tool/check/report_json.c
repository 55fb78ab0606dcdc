/* The report as JSON. Users keep it as a baseline, which baseline.c reads. */
#include <inttypes.h>
#include <math.h>

#include "base/c_locale.h"
#include "base/figures.h"
#include "tool/check/report.h"
#include "json/writer.h"

/* A longer word is cut: it is only there to be read. */
enum { MOST_NAME_BYTES = 80 };

/* The items of the report's lists are gathered apart, so a list is taken up where it was left.
 */
static fc_json_writer list_in(fc_buffer *items) {
    enum { TWO_LEVELS_IN = 4 };
    return (fc_json_writer){items, FC_JSON_LINES, TWO_LEVELS_IN, .count = items->size > 0};
}

static void add_finding(fc_check_report *report, const char *spec, const fc_diagnostic *finding) {
    fc_json_writer list = list_in(&report->findings);
    fc_json_writer entry = fc_json_open_object(&list, NULL, FC_JSON_INLINE);
    fc_json_put_string(&entry, "severity", fc_severity(finding));
    fc_json_put_string(&entry, "code", finding->code);
    fc_json_put_string(&entry, "file", finding->file);
    fc_json_put_place(&entry, "line", finding->line);
    fc_json_put_place(&entry, "column", finding->line > 0 ? finding->column : 0);
    fc_json_put_string(&entry, "spec", spec);
    fc_json_put_string(&entry, "path", finding->path);
    fc_json_put_string(&entry, "message", finding->message);
    fc_json_put_string(&entry, "suggestion", finding->hint);
    fc_json_close(&entry);
}

static void add_append(fc_allowed allowed, fc_buffer *out) {
    const fc_append *append = allowed.append;
    fc_json_writer list = list_in(out);
    fc_json_writer entry = fc_json_open_object(&list, NULL, FC_JSON_INLINE);
    fc_json_put_string(&entry, "spec", allowed.spec);
    fc_json_put_string(&entry, "against", allowed.old);
    fc_json_put_string(&entry, append->part->noun, append->part->name);
    fc_json_put_count(&entry, "gain", append->growth.gain);
    fc_json_put_string(&entry, "unit", append->growth.unit);
    fc_json_put_count(&entry, "table_rows", append->new_ids);
    fc_json_close(&entry);
}

static void write_rates(const fc_rates *rates, bool has_baseline, fc_json_writer *section) {
    const fc_collisions *collisions = &rates->collisions;
    fc_json_writer entry = fc_json_open_object(section, rates->subject->name, FC_JSON_INLINE);
    fc_json_put_count(&entry, "values", rates->values);
    const bool is_join = fc_is_join(rates->subject);
    if (!is_join) {
        fc_json_put_count(&entry, "missing", rates->missing);
        fc_json_put_number(&entry, "missing_rate", fc_missing_rate(rates));
    }
    if (rates->subject->has_unknowns) {
        fc_json_put_count(&entry, is_join ? "unmatched" : "oov", rates->unknown);
        fc_json_put_number(&entry, is_join ? "unmatched_rate" : "oov_rate", fc_unknown_rate(rates));
    }
    if (rates->subject->is_hashed) {
        fc_json_put_number(&entry, "collision_rate", fc_collision_rate(rates));
        fc_json_put_bool(&entry, "sampled", !collisions->is_exact);
    }
    if (rates->subject->is_hashed && collisions->is_exact) {
        fc_json_put_count(&entry, "distinct_values", collisions->values);
        fc_json_put_count(&entry, "distinct_ids", collisions->ids);
    }
    if (has_baseline && fc_is_column(rates->subject)) {
        const bool is_known = rates->standing == FC_COMPARED;
        fc_json_put_number(&entry, "drift", is_known ? rates->drift.index : NAN);
        fc_json_put_number(&entry, "drift_bound", is_known ? rates->drift.bound : NAN);
    }
    fc_json_close(&entry);
}

static void write_section(const fc_data_summary *summary, const char *name,
                          bool (*belongs)(const fc_node *), fc_json_writer *entry) {
    fc_json_writer section = fc_json_open_object(entry, name, FC_JSON_LINES);
    for (size_t i = 0; i < summary->rate_count; i++)
        if (belongs(summary->rates[i].subject))
            write_rates(&summary->rates[i], summary->baseline != NULL, &section);
    fc_json_close(&section);
}

static void write_bins(const char *name, const fc_distribution *bins, fc_json_writer *entry) {
    fc_json_writer object = fc_json_open_object(entry, name, FC_JSON_INLINE);
    fc_json_writer edges = fc_json_open_array(&object, "edges", FC_JSON_TIGHT);
    for (size_t i = 0; bins->bin_count > 0 && i <= bins->bin_count; i++)
        fc_json_put_number(&edges, NULL, bins->edges[i]);
    fc_json_close(&edges);
    fc_json_writer counts = fc_json_open_array(&object, "counts", FC_JSON_TIGHT);
    for (size_t i = 0; i < bins->bin_count; i++)
        fc_json_put_count(&counts, NULL, bins->counts[i]);
    fc_json_close(&counts);
    fc_json_close(&object);
}

/* Readers of JSON would round a large one. */
static void write_id(int64_t id, fc_json_writer *entry) {
    char digits[sizeof "-9223372036854775808"];
    fc_format_into(digits, sizeof digits, "%" PRId64, id);
    (id < INT64_C(1) << 53 ? fc_json_put_literal : fc_json_put_string)(entry, "id", digits);
}

static void write_commonest(const fc_node *column, const fc_distribution *ids,
                            fc_json_writer *entry) {
    fc_arena arena = {0};
    fc_json_writer list = fc_json_open_array(entry, "commonest", FC_JSON_TIGHT);
    for (const fc_common_id *at = ids->commonest; at < ids->commonest + ids->common_count; at++) {
        fc_json_writer item = fc_json_open_object(&list, NULL, FC_JSON_TIGHT);
        const fc_text name = fc_label_of_id(column, at->id, &arena);
        write_id(at->id, &item);
        if (column->type->name_id != NULL && name.size > MOST_NAME_BYTES)
            fc_json_put_string(
                &item, "name",
                fc_text_show(name, false, (char[MOST_NAME_BYTES]){0}, MOST_NAME_BYTES));
        else if (column->type->name_id != NULL && name.data != NULL)
            fc_json_put_text(&item, "name", name);
        fc_json_put_count(&item, "count", at->count);
        fc_json_close(&item);
    }
    fc_json_close(&list);
    entry->out->failed |= arena.out_of_memory;
    fc_arena_free(&arena);
}

static void write_distribution(const fc_rates *rates, fc_json_writer *section) {
    const fc_node *column = rates->subject;
    const fc_distribution *own = &rates->profile.own;
    fc_json_writer entry = fc_json_open_object(section, column->name, FC_JSON_INLINE);
    fc_json_put_string(&entry, "definition", FC_HEX(rates->definition));
    if (column->num_ids > 0 && fc_id_range_of(column).are_words)
        fc_json_put_count(&entry, "words", fc_id_range_of(column).count);
    fc_json_put_count(&entry, "missing", own->missing);
    if (column->num_ids > 0) {
        fc_json_put_count(&entry, "unknown", own->unknown);
        write_commonest(column, own, &entry);
    } else {
        fc_json_put_number(&entry, "median", own->bin_count > 0 ? own->median : NAN);
    }
    write_bins(column->num_ids > 0 ? "rest" : "bins", own, &entry);
    fc_json_close(&entry);
}

static void write_distributions(const fc_data_summary *summary, fc_json_writer *entry) {
    fc_json_writer section = fc_json_open_object(entry, "distributions", FC_JSON_LINES);
    for (size_t i = 0; i < summary->rate_count; i++)
        if (summary->rates[i].has_profile)
            write_distribution(&summary->rates[i], &section);
    fc_json_close(&section);
}

static void add_rates(const fc_data_summary *summary, fc_buffer *out) {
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
    write_distributions(summary, &entry);
    fc_json_close(&entry);
}

static void write_list(fc_json_writer *top, const char *name, const fc_buffer *items) {
    fc_json_writer list = fc_json_open_array(top, name, FC_JSON_LINES);
    fc_buffer_join(top->out, items);
    list.count = items->size > 0;
    fc_json_close(&list);
}

static void write_report(const fc_check_report *report, bool passed, fc_buffer *out) {
    fc_json_writer top = fc_json_open_object(&(fc_json_writer){out}, NULL, FC_JSON_LINES);
    fc_json_put_integer(&top, "format_version", FC_REPORT_VERSION);
    fc_json_put_bool(&top, "ok", passed);
    fc_json_put_count(&top, "errors", report->errors);
    fc_json_put_count(&top, "warnings", report->warnings);
    write_list(&top, "diagnostics", &report->findings);
    if (report->lists_appends)
        write_list(&top, "appends", &report->appends);
    write_list(&top, "data", &report->rates);
    fc_json_end(&top);
}

const fc_report_format FC_JSON_REPORT = {true, add_finding, add_append, add_rates, write_report};
