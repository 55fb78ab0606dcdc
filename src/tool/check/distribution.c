#include "tool/check/distribution.h"

#include <float.h>
#include <math.h>

#include "base/c_locale.h"
#include "base/digits.h"
#include "model/node/learner.h"
#include "stats/quantiles.h"

/* In smaller bins, and among rarer ids, chance would drown any change. */
enum { MOST_QUANTILES = 20, FEWEST_IN_A_BIN = 20, FEWEST_OF_A_COMMON_ID = 5 };
/* A full cell takes a bin, may cut another in two, and may have a gap after it. */
enum { MOST_BINS = 4 * MOST_QUANTILES };
/* An id among others in a counter must stand well clear of them. */
enum { LEAST_COMMON_SHARE = FC_SHARED_COUNTERS / 4 };

fc_id_range fc_id_range_of(const fc_node *column) {
    if (column->type->knows == NULL) {
        const uint64_t count = (uint64_t)(column->num_ids - column->reserves_zero);
        return (fc_id_range){column->reserves_zero, count,
                             .are_cut_as_numbers = count > FC_MOST_EXACT_IDS && !column->is_hashed};
    }
    const fc_id_stamp stamp = column->type->learner->stamp(column, 0);
    return (fc_id_range){column->num_ids - (int64_t)(stamp.later_words + stamp.ids_after_words),
                         stamp.later_words, true};
}

static uint64_t *bin_at(const fc_distribution *distribution, double place) {
    size_t bin = 0;
    while (bin + 1 < distribution->bin_count && distribution->edges[bin + 1] <= place)
        bin++;
    return &distribution->counts[bin];
}

uint64_t *fc_bin_of_id(fc_id_range range, const fc_distribution *distribution, int64_t id) {
    const fc_id_counts layout = fc_counts_of_range(range);
    const double *edges = distribution->edges;
    const size_t count = distribution->bin_count;
    const double place = range.are_cut_as_numbers
                             ? (double)id
                             : (double)fc_counter_of(&layout, (uint64_t)(id - range.first));
    const bool is_inside =
        count > 0 && place >= edges[0] &&
        (range.are_cut_as_numbers ? place <= edges[count] : place < edges[count]);
    return is_inside ? bin_at(distribution, place) : NULL;
}

uint64_t fc_distribution_total(const fc_distribution *distribution) {
    uint64_t total =
        distribution->missing + distribution->unknown + distribution->below + distribution->above;
    for (size_t i = 0; i < distribution->common_count; i++)
        total += distribution->commonest[i].count;
    for (size_t i = 0; i < distribution->bin_count; i++)
        total += distribution->counts[i];
    return total;
}

static bool allocate_bins(size_t count, fc_arena *arena, fc_distribution *made) {
    made->edges = fc_arena_zeroed(arena, count + 1, sizeof *made->edges);
    made->counts = fc_arena_zeroed(arena, count, sizeof *made->counts);
    return made->edges != NULL && made->counts != NULL;
}

/* Takes cells in rising order, and joins them into bins. */
typedef struct {
    fc_distribution *made;
    uint64_t full; /* what a bin is to hold */
    uint64_t taken;
    bool is_closed;
} cutter;

static cutter cutter_of(uint64_t total, fc_distribution *made) {
    const uint64_t bins = FC_MAX(FC_MIN(total / FEWEST_IN_A_BIN, MOST_QUANTILES), 2);
    return (cutter){made, FC_MAX((total + bins - 1) / bins, 1), .is_closed = true};
}

static void take_cell(cutter *self, double edge, uint64_t count) {
    fc_distribution *made = self->made;
    if (self->is_closed || count >= self->full)
        made->edges[made->bin_count++] = edge;
    made->counts[made->bin_count - 1] += count;
    self->is_closed = (self->taken + count) / self->full > self->taken / self->full;
    self->taken += count;
}

static double number_of(const fc_node *column, uint64_t key) {
    return fc_short_number_of_key(fc_key_kind(column), key);
}

/* The column's first number at or above the key. */
static double number_from(const fc_node *column, uint64_t key) {
    const double number = number_of(column, key);
    return column->kind == FC_KIND_INT64 ? ceil(number) + 0.0 : number;
}

static double start_of(const fc_node *column, const fc_key_counts *numbers, size_t cell) {
    return number_from(column, fc_cell_start(numbers, cell));
}

/* Of all that the median's cell may hold, the number with the fewest digits. */
static double median_of(const fc_node *column, const fc_key_counts *numbers) {
    const size_t cell = fc_cell_at(numbers, (numbers->count - 1) / 2);
    const double low = start_of(column, numbers, cell);
    const double high = number_of(column, fc_cell_end(numbers, cell));
    for (int digits = 1; low != 0 && digits < DBL_DECIMAL_DIG; digits++) {
        char text[FC_DIGITS_BYTES];
        double rounded = 0;
        fc_format_into(text, sizeof text, "%.*g", digits, low / 2 + high / 2);
        if (fc_read_float64(text, strlen(text), &rounded) == FC_DIGITS_OK && rounded >= low &&
            rounded <= high)
            return rounded;
    }
    return low;
}

static void cut_numbers(const fc_node *column, const fc_key_counts *numbers, cutter cuts,
                        fc_arena *arena) {
    fc_distribution *made = cuts.made;
    if (numbers->count == 0 || !allocate_bins(MOST_BINS, arena, made))
        return;
    const fc_bin *cells = numbers->cells.items;
    for (size_t cell = 0; cell < numbers->cells.count; cell++) {
        const double start = start_of(column, numbers, cell);
        /* Without an empty bin after it, a frequent number could rise unseen. */
        if (cell > 0 && cells[cell - 1].count >= cuts.full) {
            const double gap = number_from(column, fc_cell_end(numbers, cell - 1) + 1);
            made->edges[made->bin_count] = gap;
            made->bin_count += gap < start;
        }
        take_cell(&cuts, start, cells[cell].count);
    }
    made->edges[made->bin_count] = number_of(column, numbers->highest);
    made->median = median_of(column, numbers);
}

void fc_cut_at_quantiles(const fc_node *column, const fc_key_counts *numbers, fc_arena *arena,
                         fc_distribution *made) {
    cut_numbers(column, numbers, cutter_of(numbers->count, made), arena);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least) {
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

void fc_cut_evenly(const fc_node *column, const fc_key_counts *numbers, fc_arena *arena,
                   fc_distribution *made) {
    if (numbers->cells.count <= FC_MOST_EVEN_BINS) {
        cut_numbers(column, numbers, (cutter){made, 1}, arena);
        return;
    }
    const uint64_t tail = numbers->count / 100; /* outliers would squeeze the rest into one bin */
    const double low = start_of(column, numbers, fc_cell_at(numbers, tail));
    const double high = start_of(column, numbers, fc_cell_at(numbers, numbers->count - 1 - tail));
    double step = round_step((high - low) / (FC_MOST_EVEN_BINS - 1));
    step = column->kind == FC_KIND_INT64 && step < 1 ? 1 : step;
    const double first = floor(low / step);
    if (!isnormal(step) || !isfinite(fabs(low) + fabs(high) + step) || !(fabs(first) < 1e12)) {
        fc_cut_at_quantiles(column, numbers, arena, made);
        return;
    }
    const size_t count = (size_t)fmin(floor(high / step) - first + 1, FC_MOST_EVEN_BINS);
    if (!allocate_bins(count, arena, made))
        return;
    made->bin_count = count;
    made->is_even = true;
    for (size_t i = 0; i <= count; i++)
        made->edges[i] = (first + (double)i) * step;
    for (size_t cell = 0; cell < numbers->cells.count; cell++) {
        /* 0.3 / 0.1 is just below 3. */
        const double bin = floor(start_of(column, numbers, cell) / step - first + 1e-6);
        *(bin < 0                ? &made->below
          : bin >= (double)count ? &made->above
                                 : &made->counts[(size_t)bin]) += numbers->cells.items[cell].count;
    }
}

/* Ties go to the one offered first. */
static void offer(fc_distribution *made, fc_common_id offered) {
    fc_common_id *ranked = made->commonest;
    size_t at = made->common_count;
    for (; at > 0 && ranked[at - 1].count < offered.count; at--)
        ranked[at] = ranked[at - 1];
    ranked[at] = offered;
    made->common_count = FC_MIN(made->common_count + 1, FC_MOST_COMMON_IDS);
}

static void find_commonest(fc_id_range range, const fc_id_counts *counts, uint64_t total,
                           fc_distribution *made) {
    uint64_t least = range.count <= FC_MOST_COMMON_IDS ? 1 : FEWEST_OF_A_COMMON_ID;
    if (counts->tag_bits > 0)
        least = FC_MAX(least, total / LEAST_COMMON_SHARE);
    for (size_t counter = 0; counter < counts->counter_count; counter++) {
        uint64_t id = 0;
        if (fc_counter_total(counts, counter) >= least && fc_leading_id(counts, counter, &id) &&
            id < range.count && fc_id_count(counts, id) >= least)
            offer(made, (fc_common_id){range.first + (int64_t)id, fc_id_count(counts, id)});
    }
}

/* What a counter holds besides the commonest. */
static uint64_t rest_in(fc_id_range range, const fc_id_counts *counts, const fc_distribution *made,
                        size_t counter) {
    uint64_t rest = fc_counter_total(counts, counter);
    for (const fc_common_id *at = made->commonest;
         rest > 0 && at < made->commonest + made->common_count; at++)
        if (fc_counter_of(counts, (uint64_t)(at->id - range.first)) == counter)
            rest -= FC_MIN(rest, at->count);
    return rest;
}

static void take_out_commonest(fc_id_range range, fc_distribution *made) {
    for (const fc_common_id *at = made->commonest; at < made->commonest + made->common_count;
         at++) {
        uint64_t *bin = fc_bin_of_id(range, made, at->id);
        if (bin != NULL)
            *bin -= FC_MIN(*bin, at->count);
    }
}

static void cut_counters(fc_id_range range, const fc_id_counts *counts, cutter cuts) {
    fc_distribution *made = cuts.made;
    for (size_t counter = 0; counter < counts->counter_count; counter++) {
        const uint64_t rest = rest_in(range, counts, made, counter);
        if (rest > 0)
            take_cell(&cuts, (double)counter, rest);
    }
    made->bin_count = FC_MAX(made->bin_count, 1);
    made->edges[0] = 0;
    made->edges[made->bin_count] = (double)counts->counter_count;
}

void fc_rank_ids(fc_id_range range, const fc_id_counts *counts, fc_arena *arena,
                 fc_distribution *made) {
    made->commonest = fc_arena_alloc(arena, FC_MOST_COMMON_IDS + 1, sizeof *made->commonest);
    if (made->commonest == NULL)
        return;
    uint64_t total = 0;
    for (size_t counter = 0; counter < counts->counter_count; counter++)
        total += fc_counter_total(counts, counter);
    find_commonest(range, counts, total, made);
    if (range.are_cut_as_numbers)
        take_out_commonest(range, made);
    else if (allocate_bins(MOST_BINS, arena, made))
        cut_counters(range, counts, cutter_of(total, made));
}

static void recount_rest(fc_id_range range, const fc_id_counts *counts, fc_distribution *made) {
    for (size_t counter = 0; counter < counts->counter_count; counter++) {
        const uint64_t rest = rest_in(range, counts, made, counter);
        if ((double)counter >= made->edges[made->bin_count])
            made->unknown += rest;
        else if (rest > 0)
            *bin_at(made, (double)counter) += rest;
    }
}

void fc_recount_ids(fc_id_range range, const fc_id_counts *counts, const fc_distribution *other,
                    fc_arena *arena, fc_distribution *made) {
    made->commonest = fc_arena_alloc(arena, other->common_count, sizeof *made->commonest);
    if (made->commonest == NULL)
        return;
    for (; made->common_count < other->common_count; made->common_count++) {
        const int64_t id = other->commonest[made->common_count].id;
        made->commonest[made->common_count] =
            (fc_common_id){id, fc_id_count(counts, (uint64_t)(id - range.first))};
    }
    made->edges = other->edges;
    made->bin_count = other->bin_count;
    if (range.are_cut_as_numbers)
        take_out_commonest(range, made);
    else if ((made->counts = fc_arena_zeroed(arena, other->bin_count, sizeof *made->counts)) !=
             NULL)
        recount_rest(range, counts, made);
}
