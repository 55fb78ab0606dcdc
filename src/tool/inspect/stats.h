/* Statistics of a view's elements, from two passes in constant memory. */
#pragma once

#include "tool/common/decimal.h"
#include "tool/inspect/view.h"

enum { FC_MOST_BINS = 16 };

/* All but the counts of NaN and infinities are of the finite elements. */
typedef struct {
    fc_dtype dtype;
    uint64_t finite, zeros, nans, infinities;
    double low, high;              /* of floats */
    int64_t whole_low, whole_high; /* of the other dtypes */
    long double mean;
    long double squares; /* of the distances from the mean */

    size_t bin_count;
    uint64_t whole_bin_width;
    double edges[FC_MOST_BINS + 1]; /* of floats' bins */
    uint64_t bins[FC_MOST_BINS];
} fc_stats;

/* A message about bad data does not name the place. */
fc_status fc_view_stats(const fc_view *view, fc_stats *stats, fc_error *error) FC_CHECKED;

/* The figures' names, ending with NULL, and the figure at a place in that list. */
extern const char *const FC_STATS_NAMES[];
void fc_stats_write_figure(const fc_stats *stats, size_t figure, fc_buffer *out);
void fc_stats_write_histogram(const fc_stats *stats, fc_buffer *out);
