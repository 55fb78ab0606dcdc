/* The report as one page. It has no script, and its policy lets it load nothing. */
#include <math.h>
#include <stdlib.h>

#include "base/figures.h"
#include "tool/check/report.h"

enum { MOST_OPEN_FINDINGS = 12, MOST_OPEN_COLUMNS = 3, LABEL_BYTES = 160 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    ":root{color-scheme:light dark}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:70em;margin:1.5em auto;padding:0 1em;"
    "overflow-wrap:anywhere}\n"
    "h1{font-size:1.5em}h2{font-size:1.15em;margin:1.6em 0 .3em}p{margin:.4em 0}\n"
    "h1 small,h2 small,.quiet,.heading{color:#7d8590;font-weight:400}\n"
    ".failed,.error>b,.over{color:#e0362c;font-weight:600}.passed{color:#238636}"
    ".warning>b{color:#b07500}\n"
    ".finding{border-left:3px solid #b07500;padding-left:.7em}.error{border-color:#e0362c}\n"
    "summary{cursor:pointer}.rates{overflow-x:auto}.rates>*{min-width:46em}\n"
    ".heading,.rates summary,.plain{display:grid;gap:.8em;align-items:center;padding:.25em .4em;"
    "grid-template-columns:minmax(8em,1fr) repeat(4,6em) 15em;font-variant-numeric:tabular-nums}\n"
    ".heading>span+span,summary>span+span,.plain>span+span{text-align:right}\n"
    ".rates details,.plain{border-top:1px solid #8884}.rates summary:hover{background:#8882}\n"
    ".rates summary>:first-child::before{content:'\\25B8  '/'';color:#7d8590}\n"
    ".rates [open]>summary>:first-child::before{content:'\\25BE  '/''}\n"
    ".rates small{display:block;color:#7d8590;font-weight:400;line-height:1}\n"
    "svg{width:100%;height:2.2em;display:block}\n"
    ".now{fill:#2f7de1;background:#2f7de1}.then{fill:#a8b0ba;background:#a8b0ba}\n"
    ".key{display:inline-block;width:.8em;height:.8em;margin:0 .3em 0 .8em}\n"
    "details>div{padding:0 .4em .8em 1.5em}table{border-spacing:.8em 1px;font-size:.87em}\n"
    "th,td{text-align:right;font-weight:400;padding:0}th{width:14em;white-space:pre-wrap}\n"
    "td{width:4em}td:last-child{width:24em}td i{display:block;height:.45em}\n"
    "bdi.word{font-family:ui-monospace,monospace}\n"
    "</style>\n";

static void write_escaped(fc_text text, fc_buffer *out) {
    for (const char *at = text.data; at < text.data + text.size; at++) {
        if (strchr("<>&\"'", *at) != NULL)
            fc_buffer_format(out, "&#%d;", *at);
        else
            fc_buffer_append(out, at, 1);
    }
}

/* Frees the words. */
static void write_words(fc_buffer *words, fc_buffer *out) {
    write_escaped(fc_buffer_text(words), out);
    out->failed |= words->failed;
    fc_buffer_free(words);
}

/* Text that is written from right to left must not take its neighbours along. */
static void write_name(const char *style, const char *shown, fc_buffer *out) {
    fc_buffer_format(out, "<bdi class=%s>", style);
    write_escaped(fc_text_of(shown), out);
    fc_buffer_add(out, "</bdi>");
}

static void add_finding(fc_check_report *report, const char *spec, const fc_diagnostic *finding) {
    fc_buffer *out = finding->is_warning ? &report->warnings_apart : &report->findings;
    fc_buffer words = {0};
    fc_buffer_format(out, "<p class=\"finding %s\"><b>%s</b> ", fc_severity(finding),
                     finding->code);
    fc_word_finding(spec, finding, &words);
    write_words(&words, out);
    fc_buffer_add(out, " <span class=quiet>");
    fc_word_place(finding, &words);
    write_words(&words, out);
    fc_buffer_add(out, "</span></p>\n");
}

static void add_append(fc_allowed allowed, fc_buffer *out) {
    fc_buffer words = {0};
    fc_buffer_add(out, out->size == 0 ? "<h2>Appends</h2>\n<p>" : "<p>");
    fc_word_allowed(allowed, &words);
    write_words(&words, out);
    fc_buffer_add(out, "</p>\n");
}

/* A chart, with what is needed to draw it. */
typedef struct {
    fc_chart chart;
    bool is_paired;
    double highest;
} picture;

static picture picture_of(const fc_rates *rates, fc_arena *arena) {
    const bool is_paired = rates->standing == FC_COMPARED;
    picture made = {is_paired ? rates->drift.chart
                              : fc_chart_of(rates->subject, &rates->profile.drawn, NULL, arena),
                    is_paired};
    for (size_t i = 0; i < made.chart.count; i++)
        made.highest =
            fmax(made.highest, fmax(made.chart.bars[i].share, made.chart.bars[i].baseline_share));
    return made;
}

/* In percent of the highest. Only an empty bin has none. */
static int size_of(picture self, double share) {
    return share > 0 ? (int)fmax(round(100 * share / self.highest), 2) : 0;
}

enum { BIN_UNITS = 10, FEWEST_DRAWN_BINS = 8 };

static void draw_series(picture self, bool is_baseline, fc_buffer *out) {
    const int width = self.is_paired ? BIN_UNITS / 2 - 1 : BIN_UNITS - 1;
    const size_t start = self.is_paired && !is_baseline ? (size_t)width : 0;
    fc_buffer_format(out, "<path class=%s d=\"", is_baseline ? "then" : "now");
    for (size_t i = 0; i < self.chart.count; i++) {
        const fc_bar *bar = &self.chart.bars[i];
        const int size = size_of(self, is_baseline ? bar->baseline_share : bar->share);
        fc_buffer_format(out, "M%zu 100v-%dh%dv%dz", i * BIN_UNITS + start, size, width, size);
    }
    fc_buffer_add(out, "\"/>");
}

static void draw_histogram(picture self, fc_buffer *out) {
    fc_buffer_format(
        out, "<svg viewBox=\"0 0 %zu 100\" preserveAspectRatio=none role=img aria-label=histogram>",
        FC_MAX(self.chart.count, FEWEST_DRAWN_BINS) * BIN_UNITS);
    if (self.is_paired)
        draw_series(self, true, out);
    draw_series(self, false, out);
    fc_buffer_add(out, "</svg>");
}

static void write_percent(double rate, fc_buffer *out) {
    write_escaped(fc_text_of(FC_PERCENT(rate)), out);
}

static void write_bin(picture self, const fc_bar *bar, fc_buffer *out) {
    fc_buffer_add(out, "<tr><th>");
    write_name(bar->kind == FC_BAR_ID ? "word" : "bin",
               fc_text_show(bar->label, false, (char[LABEL_BYTES]){0}, LABEL_BYTES), out);
    if (self.is_paired) {
        fc_buffer_add(out, "<td class=quiet>");
        write_percent(bar->baseline_share, out);
    }
    fc_buffer_add(out, "<td>");
    write_percent(bar->share, out);
    fc_buffer_add(out, "<td>");
    if (self.is_paired)
        fc_buffer_format(out, "<i class=then style=width:%d%%></i>",
                         size_of(self, bar->baseline_share));
    fc_buffer_format(out, "<i class=now style=width:%d%%></i>\n", size_of(self, bar->share));
}

static void write_bins(const fc_rates *rates, picture self, fc_buffer *out) {
    fc_buffer_format(out, "<div><p class=quiet>%s value%s", FC_GROUPED(rates->values),
                     fc_plural(rates->values));
    if (rates->subject->num_ids == 0 && rates->profile.own.bin_count > 0)
        fc_buffer_format(out, ", with a median of %s",
                         FC_ROUNDED(rates->profile.own.median, FC_USUAL_DIGITS));
    if (self.is_paired && fc_is_beyond_chance(&rates->drift)) {
        fc_buffer_add(out, ". Moved: ");
        write_escaped(fc_text_of(rates->drift.moves), out);
    } else if (self.is_paired) {
        fc_buffer_format(out, ". Chance alone can give a drift of %s",
                         FC_ROUNDED(rates->drift.bound, 2));
    } else if (rates->standing != FC_NOT_ASKED) {
        fc_buffer_format(out, ". Not compared: %s", fc_standing_text(rates->standing));
    }
    fc_buffer_add(out, ".</p><table>\n");
    for (size_t i = 0; i < self.chart.count; i++)
        write_bin(self, &self.chart.bars[i], out);
    fc_buffer_add(out, "</table></div>");
}

static void open_cell(bool is_over, fc_buffer *out) {
    fc_buffer_add(out, is_over ? "<span class=over>" : "<span>");
}

/* A rate that does not apply is NaN. */
static void write_rate(double rate, double earlier, bool is_over, fc_buffer *out) {
    open_cell(is_over, out);
    if (!isnan(rate))
        write_percent(rate, out);
    if (!isnan(rate) && earlier >= 0 && earlier <= 1 && (rate > 0 || earlier > 0)) {
        fc_buffer_add(out, "<small>was ");
        write_percent(earlier, out);
        fc_buffer_add(out, "</small>");
    }
    fc_buffer_add(out, "</span>");
}

static void write_drift(const fc_rates *rates, fc_buffer *out) {
    open_cell(rates->fails[FC_DRIFT_GATE], out);
    if (rates->standing == FC_COMPARED)
        fc_buffer_add(out, FC_DRIFT_FIGURE(&rates->drift));
    else if (rates->standing != FC_NOT_ASKED)
        fc_buffer_add(out, "not known");
    fc_buffer_add(out, "</span>");
}

static void write_cells(const fc_rates *rates, fc_buffer *out) {
    const fc_node *subject = rates->subject;
    const fc_earlier_column none = {.missing_rate = NAN, .oov_rate = NAN, .collision_rate = NAN};
    const fc_earlier_column *earlier = rates->earlier != NULL ? rates->earlier : &none;
    fc_buffer_add(out, "<span>");
    if (!fc_is_column(subject))
        fc_buffer_format(out, "<span class=quiet>%s</span> ", fc_node_noun(subject));
    write_name("name", FC_PATH(subject->name), out);
    fc_buffer_add(out, "</span>");
    write_drift(rates, out);
    write_rate(fc_is_join(subject) ? NAN : fc_missing_rate(rates), earlier->missing_rate,
               rates->fails[FC_MISSING_GATE], out);
    write_rate(subject->has_unknowns ? fc_unknown_rate(rates) : NAN, earlier->oov_rate,
               rates->fails[FC_OOV_GATE], out);
    write_rate(subject->is_hashed ? fc_collision_rate(rates) : NAN, earlier->collision_rate, false,
               out);
}

static void write_row(const fc_rates *rates, bool is_open, fc_buffer *out) {
    if (!rates->has_profile) {
        fc_buffer_add(out, "<div class=plain>");
        write_cells(rates, out);
        fc_buffer_add(out, "</div>\n");
        return;
    }
    fc_arena arena = {0};
    const picture drawn = picture_of(rates, &arena);
    fc_buffer_add(out, is_open ? "<details open><summary>" : "<details><summary>");
    write_cells(rates, out);
    draw_histogram(drawn, out);
    fc_buffer_add(out, "</summary>");
    write_bins(rates, drawn, out);
    fc_buffer_add(out, "</details>\n");
    out->failed |= arena.out_of_memory;
    fc_arena_free(&arena);
}

static bool has_failed(const fc_rates *rates) {
    return rates->fails[FC_MISSING_GATE] || rates->fails[FC_OOV_GATE] ||
           rates->fails[FC_DRIFT_GATE];
}

/* Those with no drift come after all that have one, and first among them what has failed. */
static double badness_of(const fc_rates *rates) {
    return rates->standing == FC_COMPARED ? rates->drift.index : has_failed(rates) ? -1 : -2;
}

static int compare_badness(const void *left, const void *right) {
    const fc_rates *a = *(const fc_rates *const *)left, *b = *(const fc_rates *const *)right;
    if (badness_of(a) != badness_of(b))
        return badness_of(a) > badness_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}

static void write_heading(const fc_data_summary *summary, fc_buffer *out) {
    fc_buffer_add(out, "<h2>");
    write_name("name", FC_PATH(summary->spec), out);
    fc_buffer_add(out, " <small>on</small> ");
    write_name("name", FC_PATH(summary->file), out);
    fc_buffer_format(out, "</h2>\n<p><i class=\"key now\"></i>%s good row%s, %s bad",
                     FC_GROUPED(summary->rows), fc_plural(summary->rows),
                     FC_GROUPED(summary->bad_rows));
    if (summary->baseline != NULL) {
        fc_buffer_format(out, " <i class=\"key then\"></i>the baseline: %s row%s of ",
                         FC_GROUPED(summary->baseline->rows), fc_plural(summary->baseline->rows));
        write_name("name", FC_PATH(summary->baseline->file), out);
        fc_buffer_add(out, ". <span class=quiet>A drift in brackets could be chance.</span>");
    }
    fc_buffer_format(out,
                     "</p>\n<div class=rates><div class=heading><span>column</span><span>%s</span>"
                     "<span>missing</span><span>unknown</span><span>collisions</span></div>\n",
                     summary->baseline != NULL ? "drift" : "");
}

static void add_rates(const fc_data_summary *summary, fc_buffer *out) {
    const fc_rates **sorted = calloc(summary->rate_count + 1, sizeof(fc_rates *));
    if (sorted == NULL) {
        out->failed = true;
        return;
    }
    for (size_t i = 0; i < summary->rate_count; i++)
        sorted[i] = &summary->rates[i];
    qsort(sorted, summary->rate_count, sizeof(fc_rates *), compare_badness);
    write_heading(summary, out);
    for (size_t i = 0, failed = 0; i < summary->rate_count; i++)
        write_row(sorted[i], has_failed(sorted[i]) && failed++ < MOST_OPEN_COLUMNS, out);
    fc_buffer_add(out, "</div>\n");
    free(sorted);
}

/* Each is one line. */
static void write_findings(const fc_buffer *findings, size_t count, const char *noun,
                           fc_buffer *out) {
    fc_text rest = fc_buffer_text(findings);
    for (size_t i = 0; rest.size > 0; i++) {
        if (i == MOST_OPEN_FINDINGS)
            fc_buffer_format(out, "<details><summary>%zu more %s%s</summary>\n", count - i, noun,
                             fc_plural(count - i));
        const fc_text line = fc_take_until(&rest, '\n');
        fc_buffer_format(out, "%.*s\n", FC_TEXT_ARGS(line));
    }
    fc_buffer_add(out, count > MOST_OPEN_FINDINGS ? "</details>\n" : "");
    out->failed |= findings->failed;
}

static void write_page(const fc_check_report *report, bool passed, fc_buffer *out) {
    const char *verdict = passed ? "passed" : "failed";
    fc_buffer_add(out, HEAD);
    fc_buffer_format(out,
                     "<title>featcol check %s</title>\n<h1>featcol check <span class=%s>%s</span> "
                     "<small>%zu error%s, %zu warning%s</small></h1>\n",
                     verdict, verdict, verdict, report->errors, fc_plural(report->errors),
                     report->warnings, fc_plural(report->warnings));
    write_findings(&report->findings, report->errors, "error", out);
    write_findings(&report->warnings_apart, report->warnings, "warning", out);
    fc_buffer_join(out, &report->appends);
    fc_buffer_join(out, &report->rates);
    fc_buffer_add(out, "</html>\n");
}

const fc_report_format FC_HTML_REPORT = {true, add_finding, add_append, add_rates, write_page};
