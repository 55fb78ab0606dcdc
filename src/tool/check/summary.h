/* What a check finds in one file. */
#pragma once

#include "tool/check/collisions.h"
#include "tool/check/drift.h"
#include "tool/check/gates.h"

/* Of a column; of a join, whose unknown values are its unmatched keys; or of a field whose missing
 * cells no column would count, because it has a default or its column awaits a fit. */
typedef struct {
    const fc_node *subject;
    uint64_t values;
    uint64_t missing;

    uint64_t looked_up; /* the values that could have been unknown */
    uint64_t unknown;

    fc_collisions collisions;

    bool has_profile; /* it is a column, and distributions were asked for */
    fc_profile profile;
    uint64_t definition; /* see fc_lasting_digest */

    fc_standing standing;
    const fc_earlier_column *earlier; /* these two are set if it is FC_COMPARED */
    fc_drift drift;

    bool fails[FC_GATE_KINDS];
} fc_rates;

/* All zeros is an empty one. */
typedef struct {
    const char *spec;
    const char *file;
    uint64_t rows; /* the good ones, which the rates are of */
    uint64_t bad_rows;
    const fc_earlier_data *baseline; /* may be NULL */
    fc_rates *rates;
    size_t rate_count;
    fc_arena arena; /* for the caller to free */
} fc_data_summary;

static inline double fc_missing_rate(const fc_rates *rates) {
    return fc_rate(rates->missing, rates->values);
}

static inline double fc_unknown_rate(const fc_rates *rates) {
    return fc_rate(rates->unknown, rates->looked_up);
}

static inline double fc_collision_rate(const fc_rates *rates) {
    return fc_rate(rates->collisions.values - rates->collisions.ids, rates->collisions.values);
}
