/* How far a column has moved from its baseline, and whether chance could have done that. */
#pragma once

#include "base/figures.h"
#include "tool/check/baseline.h"
#include "tool/check/chart.h"
#include "tool/check/gatherer.h"

typedef struct {
    double index;      /* the population stability index */
    double bound;      /* what two samples of one distribution stay below */
    const char *moves; /* in words: what has changed the most */
    fc_chart chart;
} fc_drift;

static inline bool fc_is_beyond_chance(const fc_drift *drift) {
    return drift->index > drift->bound;
}

/* For a table: "0.312", in brackets if chance could have done it. Returns `out`. */
char *fc_drift_figure(const fc_drift *drift, char out[FC_FIGURE_BYTES]);
#define FC_DRIFT_FIGURE(drift) fc_drift_figure(drift, (char[FC_FIGURE_BYTES]){0})

/* Of a column with values on both sides. `rows` are today's, and `columns` is how many are being
 * compared. Lack of memory shows in the arena. */
fc_drift fc_drift_of(const fc_node *column, const fc_profile *today, uint64_t rows,
                     const fc_earlier_column *baseline, size_t columns, fc_arena *arena);
