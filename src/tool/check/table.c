#include "tool/check/table.h"

#include <inttypes.h>
#include <math.h>

#include "base/c_locale.h"

enum { CELL_BYTES = 32, HISTOGRAM_WIDTH = FC_MOST_EVEN_BINS };

static void write_percent(bool applies, const char *mark, double rate, fc_buffer *out) {
    char cell[CELL_BYTES] = "-";
    if (applies)
        fc_format_into(cell, sizeof cell, rate > 0 && rate < 1e-4 ? "%s<0.01%%" : "%s%.2f%%", mark,
                       100 * rate);
    fc_buffer_format(out, " %10s", cell);
}

/* A closing bracket stands out, so that the digits line up. */
static void write_drift(const fc_rates *rates, fc_buffer *out) {
    const bool is_known = rates->standing == FC_COMPARED;
    fc_buffer_format(out, is_known && !fc_is_beyond_chance(&rates->drift) ? " %9s" : " %8s ",
                     is_known ? FC_DRIFT_FIGURE(&rates->drift) : "-");
}

/* The rest would dwarf the commonest ids, so it is drawn only if there are none. */
static void choose_bars(fc_chart chart, double shares[HISTOGRAM_WIDTH]) {
    size_t count = 0;
    for (size_t i = 0; i < chart.count && count < HISTOGRAM_WIDTH; i++) {
        const fc_bar_kind kind = chart.bars[i].kind;
        if (kind == FC_BAR_NUMBERS || kind == FC_BAR_ID ||
            (kind == FC_BAR_REST && chart.bars[0].kind == FC_BAR_REST))
            shares[count++] = chart.bars[i].share;
    }
}

static void write_histogram(const fc_rates *rates, fc_buffer *out) {
    static const char *const BLOCKS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t tallest_block = FC_COUNT(BLOCKS) - 1;
    fc_arena arena = {0};
    double shares[HISTOGRAM_WIDTH] = {0}, highest = 0;
    if (rates->has_profile)
        choose_bars(fc_chart_of(rates->subject, &rates->profile.drawn, NULL, &arena), shares);
    for (size_t i = 0; i < HISTOGRAM_WIDTH; i++)
        highest = fmax(highest, shares[i]);
    fc_buffer_add(out, "  ");
    for (size_t i = 0; i < HISTOGRAM_WIDTH; i++) {
        const double height = highest > 0 ? shares[i] / highest : 0;
        fc_buffer_add(out, BLOCKS[(size_t)ceil(height * (double)tallest_block)]);
    }
    out->failed |= arena.out_of_memory;
    fc_arena_free(&arena);
}

void fc_write_table_heading(fc_rates_table table, fc_buffer *out) {
    const fc_data_summary *summary = table.summary;
    fc_buffer_format(out, "%s on %s: %" PRIu64 " good row%s, %" PRIu64 " bad\n",
                     FC_PATH(summary->spec), FC_PATH(summary->file), summary->rows,
                     fc_plural(summary->rows), summary->bad_rows);
    fc_buffer_format(out, "%12s %10s %10s %10s", "values", "missing", "unknown", "collisions");
    if (summary->baseline != NULL)
        fc_buffer_format(out, " %8s%s", "drift", table.has_histograms ? " " : "");
    fc_buffer_add(out, table.has_histograms ? "  histogram" : "");
}

void fc_write_table_row(fc_rates_table table, const fc_rates *rates, fc_buffer *out) {
    const fc_node *subject = rates->subject;
    fc_buffer_format(out, "\n%12" PRIu64, rates->values);
    write_percent(!fc_is_join(subject), "", fc_missing_rate(rates), out);
    write_percent(subject->has_unknowns, "", fc_unknown_rate(rates), out);
    write_percent(subject->is_hashed, rates->collisions.is_exact ? "" : "~",
                  fc_collision_rate(rates), out);
    if (table.summary->baseline != NULL)
        write_drift(rates, out);
    if (table.has_histograms)
        write_histogram(rates, out);
    fc_buffer_format(out, "  %s %s%s", fc_node_noun(subject), FC_NAME(subject->name),
                     fc_is_join(subject) ? " (unmatched keys)" : "");
}
