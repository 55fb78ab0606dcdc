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

/* As a bucket is named: "18..25" is from 18 up to 25. */
static fc_text label_of_numbers(const drawing *self, size_t bin, int digits) {
    const fc_distribution *bins = self->today;
    const double low = bins->edges[bin], high = bins->edges[bin + 1];
    const bool is_one_integer =
        self->column->kind == FC_KIND_INT64 && high == low + 1 && bin + 1 < bins->bin_count;
    return worded(self, bins->is_discrete || is_one_integer || low == high ? "%s" : "%s..%s",
                  FC_ROUNDED(low, digits), FC_ROUNDED(high, digits));
}

static void draw_numbers(drawing *self) {
    const fc_distribution *today = self->today, *baseline = self->baseline;
    const size_t count = today->bin_count;
    if (count == 0) {
        add_bar(self, FC_BAR_OUTSIDE, fc_text_of("present"), today->above, baseline->above);
        return;
    }
    int digits = FC_USUAL_DIGITS;
    for (size_t i = 0; i < count; i++)
        digits = FC_MAX(digits, fc_digits_to_tell(today->edges[i], today->edges[i + 1]));
    add_bar(self, FC_BAR_OUTSIDE, worded(self, "below %s", FC_ROUNDED(today->edges[0], digits)),
            today->below, baseline->below);
    for (size_t i = 0; i < count; i++)
        add_bar(self, FC_BAR_NUMBERS, label_of_numbers(self, i, digits), today->counts[i],
                baseline->counts[i]);
    add_bar(self, FC_BAR_OUTSIDE, worded(self, "above %s", FC_ROUNDED(today->edges[count], digits)),
            today->above, baseline->above);
}

static fc_text label_of_rest(const drawing *self, size_t bin) {
    const fc_distribution *bins = self->today;
    const fc_id_range range = fc_id_range_of(self->column);
    if (bins->bin_count == 1)
        return fc_text_of("the rest");
    if (self->column->type->name_id == NULL || fc_counts_of_range(range).tag_bits > 0)
        return worded(self, "rest %zu of %zu", bin + 1, bins->bin_count);
    return worded(self, "other ids %s..%s", FC_GROUPED(range.first + (int64_t)bins->edges[bin]),
                  FC_GROUPED(range.first + (int64_t)bins->edges[bin + 1]));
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

static void draw_ids(drawing *self) {
    const fc_distribution *today = self->today, *baseline = self->baseline;
    for (size_t rank = 0; rank < today->common_count; rank++) {
        const size_t i = place_of(self, rank);
        add_bar(self, FC_BAR_ID, fc_label_of_id(self->column, today->commonest[i].id, self->arena),
                today->commonest[i].count, baseline->commonest[i].count);
    }
    for (size_t i = 0; i < today->bin_count; i++)
        add_bar(self, FC_BAR_REST, label_of_rest(self, i), today->counts[i], baseline->counts[i]);
    add_bar(self, FC_BAR_ABSENT, fc_text_of("unknown"), today->unknown, baseline->unknown);
}

fc_chart fc_chart_of(const fc_node *column, const fc_distribution *today,
                     const fc_distribution *baseline, fc_arena *arena) {
    drawing self = {column,
                    today,
                    baseline != NULL ? baseline : today,
                    fc_distribution_total(today),
                    baseline != NULL ? fc_distribution_total(baseline) : 0,
                    arena};
    (column->num_ids > 0 ? draw_ids : draw_numbers)(&self);
    add_bar(&self, FC_BAR_ABSENT, fc_text_of("missing"), today->missing, self.baseline->missing);
    return self.chart;
}
