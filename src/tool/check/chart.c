#include "tool/check/chart.h"

#include "base/figures.h"
#include "model/column/column.h"

typedef struct {
    const fc_node *column;
    const fc_distribution *today, *baseline;
    uint64_t total, baseline_total;
    fc_arena *arena;
    fc_chart chart;
} drawing;

fc_text fc_label_of_id(const fc_node *column, int64_t id, fc_arena *arena) {
    fc_buffer name = {0};
    fc_column_name_id(column, id, &name);
    arena->out_of_memory |= name.failed;
    const fc_text label = {fc_arena_copy(arena, fc_buffer_text(&name)), name.size};
    fc_buffer_free(&name);
    return label;
}

static void add_bar(drawing *self, fc_bar_kind kind, fc_text label, uint64_t count,
                    uint64_t baseline_count) {
    if (label.data != NULL && (count > 0 || baseline_count > 0 || kind == FC_BAR_NUMBERS))
        FC_APPEND(self->arena, self->chart.bars, self->chart.count,
                  (fc_bar){kind, label, fc_rate(count, self->total),
                           fc_rate(baseline_count, self->baseline_total)});
}

FC_PRINTF(2) static fc_text worded(const drawing *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *label = fc_arena_vformat(self->arena, format, arguments);
    va_end(arguments);
    return label != NULL ? fc_text_of(label) : (fc_text){0};
}

static bool is_gap(const drawing *self, size_t bin) {
    return !self->today->is_even && bin < self->today->bin_count &&
           self->baseline->counts[bin] == 0;
}

/* Whether a bin is as good as the number at its edge. */
static bool is_point(const drawing *self, size_t bin) {
    enum { NEGLIGIBLE_PART = 100 };
    const double *edges = self->today->edges;
    const double width = edges[bin + 1] - edges[bin];
    if (bin + 1 == self->today->bin_count && !self->today->is_even)
        return width == 0;
    return (self->column->kind == FC_KIND_INT64 && width == 1) ||
           (is_gap(self, bin + 1) && width < (edges[bin + 2] - edges[bin + 1]) / NEGLIGIBLE_PART);
}

static int digits_of_edges(const drawing *self) {
    const double *edges = self->today->edges;
    int digits = FC_USUAL_DIGITS;
    for (size_t i = 0; i < self->today->bin_count; i++)
        if (!is_point(self, i))
            digits = FC_MAX(digits, fc_digits_to_tell(edges[i], edges[i + 1]));
    return digits;
}

/* As a bucket is named: "18..25" is from 18 up to 25. */
static void draw_bin(drawing *self, size_t bin, int digits) {
    const double *edges = self->today->edges;
    const bool is_between = bin > 0 && is_gap(self, bin);
    const char *low = FC_ROUNDED(edges[bin - (is_between && is_point(self, bin - 1))], digits);
    add_bar(self, is_between ? FC_BAR_OUTSIDE : FC_BAR_NUMBERS,
            worded(self,
                   is_between            ? "between %s and %s"
                   : is_point(self, bin) ? "%s"
                                         : "%s..%s",
                   low, FC_ROUNDED(edges[bin + 1], digits)),
            self->today->counts[bin], self->baseline->counts[bin]);
}

static void draw_rest(drawing *self, size_t bin) {
    const fc_distribution *bins = self->today;
    const fc_id_range range = fc_id_range_of(self->column);
    const double first = range.are_cut_as_numbers ? 0 : (double)range.first;
    const fc_text label = bins->bin_count == 1 ? fc_text_of("other ids")
                          : self->column->is_hashed && !range.are_words
                              ? worded(self, "other ids, part %zu of %zu", bin + 1, bins->bin_count)
                              : worded(self, "other ids %s..%s",
                                       FC_ROUNDED(first + bins->edges[bin], FC_USUAL_DIGITS),
                                       FC_ROUNDED(first + bins->edges[bin + 1], FC_USUAL_DIGITS));
    add_bar(self, FC_BAR_REST, label, bins->counts[bin], self->baseline->counts[bin]);
}

static void draw_bins(drawing *self) {
    const fc_distribution *today = self->today, *baseline = self->baseline;
    const size_t count = today->bin_count;
    if (count == 0) {
        add_bar(self, FC_BAR_OUTSIDE, fc_text_of("present"), today->above, baseline->above);
        return;
    }
    const int digits = digits_of_edges(self);
    add_bar(self, FC_BAR_OUTSIDE, worded(self, "below %s", FC_ROUNDED(today->edges[0], digits)),
            today->below, baseline->below);
    for (size_t i = 0; i < count; i++) {
        if (self->column->num_ids > 0)
            draw_rest(self, i);
        else
            draw_bin(self, i, digits);
    }
    add_bar(self, FC_BAR_OUTSIDE, worded(self, "above %s", FC_ROUNDED(today->edges[count], digits)),
            today->above, baseline->above);
}

/* Buckets and a few plain numbers stand in their own order, and other ids by their counts. */
static size_t place_of(const drawing *self, size_t rank) {
    const fc_distribution *bins = self->today;
    const fc_node *column = self->column;
    const bool has_order =
        column->type->is_positional ||
        (!column->type->names_ids && fc_id_range_of(column).count <= FC_MOST_COMMON_IDS);
    for (size_t place = 0; has_order && place < bins->common_count; place++) {
        size_t lower = 0;
        for (size_t i = 0; i < bins->common_count; i++)
            lower += bins->commonest[i].id < bins->commonest[place].id;
        if (lower == rank)
            return place;
    }
    return rank;
}

static void draw_commonest(drawing *self) {
    const fc_distribution *today = self->today, *baseline = self->baseline;
    for (size_t rank = 0; rank < today->common_count; rank++) {
        const size_t i = place_of(self, rank);
        add_bar(self, FC_BAR_ID, fc_label_of_id(self->column, today->commonest[i].id, self->arena),
                today->commonest[i].count, baseline->commonest[i].count);
    }
}

/* A vocabulary's bins end where its words did. */
static const char *label_of_unknown(const drawing *self) {
    const fc_distribution *bins = self->today;
    const bool has_grown =
        self->column->type->knows != NULL &&
        (double)fc_id_range_of(self->column).count > bins->edges[bins->bin_count];
    return has_grown ? "unknown or added since" : "unknown";
}

fc_chart fc_chart_of(const fc_node *column, const fc_distribution *today,
                     const fc_distribution *baseline, fc_arena *arena) {
    drawing self = {column,
                    today,
                    baseline != NULL ? baseline : today,
                    fc_distribution_total(today),
                    baseline != NULL ? fc_distribution_total(baseline) : 0,
                    arena};
    draw_commonest(&self);
    draw_bins(&self);
    add_bar(&self, FC_BAR_ABSENT, fc_text_of(label_of_unknown(&self)), today->unknown,
            self.baseline->unknown);
    add_bar(&self, FC_BAR_ABSENT, fc_text_of("missing"), today->missing, self.baseline->missing);
    return self.chart;
}
