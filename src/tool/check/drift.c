#include "tool/check/drift.h"

#include <math.h>

#include "base/c_locale.h"

/* The chance that any column of two samples of one distribution is over its bound, if the bins are
 * well filled. Sparse ones raise it a little. */
#define FALSE_ALARMS 1e-4
/* With less, the same small change would count for more and more as the rows grow. */
#define LEAST_SMOOTHING 1e-4
/* An id is among the commonest, and not among the rest, partly by luck, which the next sample does
 * not repeat. */
enum { DEGREES_OF_A_CHOSEN_ID = 3 };

typedef struct {
    const fc_node *column;
    const fc_profile *today;
    const fc_distribution *baseline;
    double smoothing; /* the same share is added on both sides, so equal ones stay equal */
    fc_arena *arena;
    fc_buffer words;
} comparison;

static double term_of(const comparison *self, const fc_bar *bar) {
    return (bar->share - bar->baseline_share) *
           log((bar->share + self->smoothing) / (bar->baseline_share + self->smoothing));
}

static bool has_rest(fc_chart chart) {
    for (size_t i = 0; i < chart.count; i++)
        if (chart.bars[i].kind == FC_BAR_REST)
            return true;
    return false;
}

/* The index of two samples, over 1/n + 1/m, has a chi-squared distribution. This is Laurent and
 * Massart's bound on its upper tail. */
static double bound_of(const comparison *self, fc_chart chart, double scale, size_t columns) {
    double degrees = (double)FC_MAX(chart.count, 2) - 1;
    if (has_rest(chart))
        degrees += (DEGREES_OF_A_CHOSEN_ID - 1) * (double)self->baseline->common_count;
    const double surprise = log((double)columns / FALSE_ALARMS);
    return scale * (degrees + 2 * sqrt(degrees * surprise) + 2 * surprise);
}

static fc_buffer *next_clause(comparison *self) {
    fc_buffer_add(&self->words, self->words.size > 0 ? ", " : "");
    return &self->words;
}

static void tell_median(comparison *self) {
    const double then = self->baseline->median, now = self->today->own.median;
    const int digits = fc_digits_to_tell(then, now);
    if (self->baseline->bin_count > 0 && self->today->own.bin_count > 0 && then != now)
        fc_buffer_format(next_clause(self), "median %s to %s", FC_ROUNDED(then, digits),
                         FC_ROUNDED(now, digits));
}

static void tell_bar(comparison *self, const fc_bar *bar, const char *qualifier) {
    fc_buffer *out = next_clause(self);
    if (bar->kind == FC_BAR_ID && self->column->type->names_ids)
        fc_buffer_add(out, FC_QUOTE(bar->label));
    else
        fc_buffer_format(out,
                         bar->kind == FC_BAR_ABSENT    ? "%.*s"
                         : bar->kind == FC_BAR_ID      ? "id %.*s:"
                         : bar->kind == FC_BAR_OUTSIDE ? "share %.*s:"
                                                       : "share of %.*s:",
                         FC_TEXT_ARGS(bar->label));
    fc_buffer_format(out, " %s%s to %s", qualifier, FC_PERCENT(bar->baseline_share),
                     FC_PERCENT(bar->share));
}

static bool was_common(const fc_distribution *baseline, int64_t id) {
    for (size_t i = 0; i < baseline->common_count; i++)
        if (baseline->commonest[i].id == id)
            return true;
    return false;
}

/* Names the id that makes up most of a rise among the rest. Returns false if there is none. */
static bool tell_newcomer(comparison *self, const fc_bar *rest) {
    const fc_distribution *own = &self->today->own, *baseline = self->baseline;
    const fc_id_range range = fc_id_range_of(self->column);
    for (const fc_common_id *at = own->commonest; at < own->commonest + own->common_count; at++) {
        const uint64_t *bin = fc_bin_of_id(range, baseline, at->id);
        if (bin == NULL || was_common(baseline, at->id))
            continue;
        const fc_bar bar = {FC_BAR_ID, fc_label_of_id(self->column, at->id, self->arena),
                            fc_rate(at->count, fc_distribution_total(own)),
                            fc_rate(*bin, fc_distribution_total(baseline))};
        if (bar.label.data == NULL ||
            bar.share - bar.baseline_share < (rest->share - rest->baseline_share) / 2)
            return false;
        tell_bar(self, &bar, bar.baseline_share > 0 ? "at most " : "");
        return true;
    }
    return false;
}

/* The bar that adds the most to the index, among those that rose or those that fell. */
static const fc_bar *greatest_move(const comparison *self, fc_chart chart, bool is_rise) {
    const fc_bar *greatest = NULL;
    for (const fc_bar *bar = chart.bars; bar < chart.bars + chart.count; bar++)
        if ((is_rise ? bar->share > bar->baseline_share : bar->share < bar->baseline_share) &&
            (greatest == NULL || term_of(self, bar) > term_of(self, greatest)))
            greatest = bar;
    return greatest;
}

static const char *word_moves(comparison *self, fc_chart chart) {
    const fc_bar *rise = greatest_move(self, chart, true);
    const fc_bar *fall = greatest_move(self, chart, false);
    if (self->column->num_ids == 0)
        tell_median(self);
    if (rise != NULL && (rise->kind != FC_BAR_REST || !tell_newcomer(self, rise)))
        tell_bar(self, rise, "");
    if (rise != NULL && fall != NULL && term_of(self, fall) > term_of(self, rise) / 2)
        tell_bar(self, fall, "");
    const char *moves = fc_arena_copy(self->arena, fc_buffer_text(&self->words));
    self->arena->out_of_memory |= self->words.failed;
    fc_buffer_free(&self->words);
    return moves;
}

char *fc_drift_figure(const fc_drift *drift, char out[FC_FIGURE_BYTES]) {
    fc_format_into(out, FC_FIGURE_BYTES, fc_is_beyond_chance(drift) ? "%.3f" : "(%.3f)",
                   drift->index);
    return out;
}

fc_drift fc_drift_of(const fc_node *column, const fc_profile *today, uint64_t rows,
                     const fc_earlier_column *baseline, size_t columns, fc_arena *arena) {
    /* The items of one row go together, so they count as one. */
    const uint64_t now = FC_MIN(fc_distribution_total(&today->own), rows);
    const uint64_t then = FC_MIN(fc_distribution_total(&baseline->distribution), baseline->rows);
    fc_drift drift = {.chart =
                          fc_chart_of(column, &today->recounted, &baseline->distribution, arena)};
    if (arena->out_of_memory)
        return drift;
    comparison self = {column, today, &baseline->distribution,
                       fmax(0.5 / (double)FC_MIN(now, then), LEAST_SMOOTHING), arena};
    for (size_t i = 0; i < drift.chart.count; i++)
        drift.index += term_of(&self, &drift.chart.bars[i]);
    drift.bound = bound_of(&self, drift.chart, 1 / (double)now + 1 / (double)then, columns);
    drift.moves = word_moves(&self, drift.chart);
    return drift;
}
