#include "tool/inspect/stats.h"

#include <inttypes.h>
#include <math.h>

#include "tensor/cast.h"
#include "tool/common/grid.h"

/* Ten, as in np.histogram. Whole numbers get a bin each if FC_MOST_BINS are enough. */
enum { USUAL_BINS = 10, LONGEST_BAR = 40 };

static int64_t whole_at(const fc_stats *stats, const void *elements, size_t i) {
    int64_t whole = fc_element_int64(stats->dtype, elements, i);
    return stats->dtype == FC_BOOL ? whole != 0 : whole;
}

/* The first pass. `mean` holds the sum. */
static void add_extent(void *context, const void *elements, size_t count) {
    fc_stats *stats = context;
    for (size_t i = 0; !FC_DTYPES[stats->dtype].is_float && i < count; i++) {
        int64_t whole = whole_at(stats, elements, i);
        stats->whole_low = FC_MIN(stats->whole_low, whole);
        stats->whole_high = FC_MAX(stats->whole_high, whole);
        stats->mean += (long double)whole;
        stats->zeros += whole == 0;
        stats->finite++;
    }
    for (size_t i = 0; FC_DTYPES[stats->dtype].is_float && i < count; i++) {
        double value = fc_element_float64(stats->dtype, elements, i);
        if (!isfinite(value)) {
            ++*(isnan(value) ? &stats->nans : &stats->infinities);
            continue;
        }
        stats->low = FC_MIN(stats->low, value);
        stats->high = FC_MAX(stats->high, value);
        stats->mean += value;
        stats->zeros += value == 0;
        stats->finite++;
    }
}

static void lay_out_bins(fc_stats *stats) {
    if (!FC_DTYPES[stats->dtype].is_float) {
        uint64_t span = (uint64_t)stats->whole_high - (uint64_t)stats->whole_low;
        stats->whole_bin_width = span < FC_MOST_BINS ? 1 : span / USUAL_BINS + 1;
        stats->bin_count = span / stats->whole_bin_width + 1;
        return;
    }
    stats->bin_count = stats->low < stats->high ? USUAL_BINS : 1;
    long double span = (long double)stats->high - stats->low;
    for (size_t i = 0; i < stats->bin_count; i++)
        stats->edges[i] = (double)(stats->low + span * (long double)i / USUAL_BINS);
    stats->edges[stats->bin_count] = stats->high;
}

/* The second pass. */
static void add_spread(void *context, const void *elements, size_t count) {
    fc_stats *stats = context;
    for (size_t i = 0; i < count; i++) {
        long double distance = -stats->mean;
        size_t bin = 0;
        if (FC_DTYPES[stats->dtype].is_float) {
            double value = fc_element_float64(stats->dtype, elements, i);
            if (!isfinite(value))
                continue;
            for (size_t edge = 1; edge < stats->bin_count; edge++)
                bin += value >= stats->edges[edge];
            distance += value;
        } else {
            int64_t whole = whole_at(stats, elements, i);
            bin = ((uint64_t)whole - (uint64_t)stats->whole_low) / stats->whole_bin_width;
            distance += (long double)whole;
        }
        /* The file may have changed since the first pass. */
        stats->bins[FC_MIN(bin, stats->bin_count - 1)]++;
        stats->squares += distance * distance;
    }
}

fc_status fc_view_stats(const fc_view *view, fc_stats *stats, fc_error *error) {
    *stats = (fc_stats){view->tensor->header.dtype, .low = INFINITY, .high = -INFINITY,
                        .whole_low = INT64_MAX, .whole_high = INT64_MIN};
    FC_TRY(fc_view_visit(view, add_extent, stats, error));
    if (stats->finite == 0)
        return FC_OK;
    stats->mean /= (long double)stats->finite;
    lay_out_bins(stats);
    return fc_view_visit(view, add_spread, stats, error);
}

enum { MIN, MAX, MEAN, STD, ZEROS, NANS, INFINITIES };

const char *const FC_STATS_NAMES[] = {"min", "max", "mean", "std", "zeros", "nan", "inf", NULL};

static void write_extreme(const fc_stats *stats, double number, int64_t whole, fc_buffer *out) {
    union {
        uint16_t float16;
        float float32;
        double float64;
    } element;
    if (FC_DTYPES[stats->dtype].is_float &&
        fc_cast(FC_KIND_FLOAT64, &number, 1, stats->dtype, &element))
        fc_buffer_add(out, FC_ELEMENT(stats->dtype, &element, 0));
    else
        fc_buffer_format(out, "%" PRId64, whole);
}

void fc_stats_write_figure(const fc_stats *stats, size_t figure, fc_buffer *out) {
    if (figure >= ZEROS)
        fc_buffer_add(out, FC_GROUPED(figure == ZEROS  ? stats->zeros
                                      : figure == NANS ? stats->nans
                                                       : stats->infinities));
    else if (stats->finite == 0)
        fc_buffer_add(out, "-");
    else if (figure == MIN)
        write_extreme(stats, stats->low, stats->whole_low, out);
    else if (figure == MAX)
        write_extreme(stats, stats->high, stats->whole_high, out);
    else
        fc_buffer_format(out, "%.6Lg",
                         figure == MEAN ? stats->mean
                                        : sqrtl(stats->squares / (long double)stats->finite));
}

/* Enough significant digits to tell neighbouring edges apart. */
static int edge_digits(const fc_stats *stats) {
    long double span = (long double)stats->high - stats->low;
    double size = fmax(fabs(stats->low), fabs(stats->high));
    int digits = span > 0 ? 4 + (int)ceill(log10l(size / span)) : 0;
    return FC_MIN(FC_MAX(digits, 6), 17);
}

static void write_bin_range(const fc_stats *stats, size_t bin, fc_buffer *out) {
    bool is_last = bin + 1 == stats->bin_count;
    if (FC_DTYPES[stats->dtype].is_float) {
        int digits = edge_digits(stats);
        fc_buffer_format(out, "[%.*g, %.*g%c", digits, stats->edges[bin], digits,
                         stats->edges[bin + 1], is_last ? ']' : ')');
        return;
    }
    uint64_t first = (uint64_t)stats->whole_low + bin * stats->whole_bin_width;
    if (stats->whole_bin_width == 1)
        fc_buffer_format(out, "%" PRId64, (int64_t)first);
    else
        fc_buffer_format(out, "[%" PRId64 ", %" PRId64 "]", (int64_t)first,
                         is_last ? stats->whole_high
                                 : (int64_t)(first + stats->whole_bin_width - 1));
}

void fc_stats_write_histogram(const fc_stats *stats, fc_buffer *out) {
    uint64_t fullest = 1;
    for (size_t bin = 0; bin < stats->bin_count; bin++)
        fullest = FC_MAX(fullest, stats->bins[bin]);
    fc_buffer rows = {0};
    for (size_t bin = 0; bin < stats->bin_count; bin++) {
        double count = (double)stats->bins[bin];
        write_bin_range(stats, bin, &rows);
        fc_buffer_format(&rows, "\t%s\t%.1f%%\t", FC_GROUPED(stats->bins[bin]),
                         100 * count / (double)stats->finite);
        /* Rounded up, so that no bin with anything in it looks empty. */
        for (int left = (int)ceil(LONGEST_BAR * count / (double)fullest); left > 0; left--)
            fc_buffer_add(&rows, "#");
        fc_buffer_add(&rows, "\n");
    }
    fc_grid_write(&rows, "", "rrrl", out);
}
