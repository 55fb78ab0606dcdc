/* A distribution's bins with their names, beside a baseline's if there is one. */
#pragma once

#include "tool/check/distribution.h"

typedef enum {
    FC_BAR_NUMBERS,
    FC_BAR_OUTSIDE, /* numbers beyond the edges, or in a gap */
    FC_BAR_ID,
    FC_BAR_REST,
    FC_BAR_ABSENT, /* the unknown, or the missing */
} fc_bar_kind;

typedef struct {
    fc_bar_kind kind;
    fc_text label; /* it may be a user's word, as it is */
    double share, baseline_share;
} fc_bar;

typedef struct {
    fc_bar *bars;
    size_t count;
} fc_chart;

/* `baseline` is NULL, or has the same bins. A bin that is empty in both has no bar, unless it lies
 * between numbers. Lack of memory shows in the arena. */
fc_chart fc_chart_of(const fc_node *column, const fc_distribution *today,
                     const fc_distribution *baseline, fc_arena *arena);
/* What an id stands for, or else its number. `data` is NULL if memory ran out. */
fc_text fc_label_of_id(const fc_node *column, int64_t id, fc_arena *arena);
