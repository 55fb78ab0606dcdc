/* How a column's values are spread over a few dozen bins. */
#pragma once

#include "model/node/node.h"
#include "stats/id_counts.h"
#include "stats/key_counts.h"

enum { FC_MOST_COMMON_IDS = 24, FC_MOST_EVEN_BINS = 16 };

typedef struct {
    int64_t id;
    uint64_t count;
} fc_common_id;

/* Each value is counted once. A bin runs from its edge up to the next. For numbers, the last edge
 * is the highest, which the last bin includes. For ids, the bins hold what is not among the
 * commonest, and are runs of counters (stats/id_counts.h), unless the ids are cut as numbers. */
typedef struct {
    uint64_t missing, unknown;
    fc_common_id *commonest;
    size_t common_count;
    double *edges; /* one more than the bins, if there are any */
    uint64_t *counts;
    size_t bin_count;
    uint64_t below, above; /* numbers outside the edges, which a column's own bins never leave */
    double median;
    bool is_even; /* else an empty bin is the gap after a frequent number */
} fc_distribution;

/* The ids that are counted: all but those of missing and unknown values. Counters number them from
 * the first on. */
typedef struct {
    int64_t first;
    uint64_t count;
    bool are_words; /* more may be appended */
    /* Shared counters would lose their order, in which new ids come after old ones. */
    bool are_cut_as_numbers;
} fc_id_range;

fc_id_range fc_id_range_of(const fc_node *column);
static inline fc_id_counts fc_counts_of_range(fc_id_range range) {
    return fc_id_counts_for(range.count, range.are_words);
}

/* The kind of float whose keys stand for the column's numbers. Those of floats are finest near
 * zero, which suits the long tails of counts too. */
static inline fc_kind fc_key_kind(const fc_node *column) {
    return column->kind == FC_KIND_FLOAT32 ? FC_KIND_FLOAT32 : FC_KIND_FLOAT64;
}

/* The count of the bin that an id falls in, or NULL if it lies outside them all. */
uint64_t *fc_bin_of_id(fc_id_range range, const fc_distribution *distribution, int64_t id);
uint64_t fc_distribution_total(const fc_distribution *distribution);

/* Each of these leaves `missing` alone, and shows a lack of memory in the arena. Ids that are cut
 * as numbers come to the last two with their bins. */

/* Into bins of about equal counts. A number that fills one has it to itself. */
void fc_cut_at_quantiles(const fc_node *column, const fc_key_counts *numbers, fc_arena *arena,
                         fc_distribution *made);
/* Into bins of equal width, for drawing. Their counts are as exact as the cells. */
void fc_cut_evenly(const fc_node *column, const fc_key_counts *numbers, fc_arena *arena,
                   fc_distribution *made);
void fc_rank_ids(fc_id_range range, const fc_id_counts *counts, fc_arena *arena,
                 fc_distribution *made);
/* Into another distribution's bins. Words that it did not have count as unknown, as they did
 * there. */
void fc_recount_ids(fc_id_range range, const fc_id_counts *counts, const fc_distribution *other,
                    fc_arena *arena, fc_distribution *made);
