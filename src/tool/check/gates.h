/* The limits on a column's rates and drift: a general one of each kind, and those of named columns.
 */
#pragma once

#include "model/program.h"

typedef enum { FC_MISSING_GATE, FC_OOV_GATE, FC_DRIFT_GATE, FC_GATE_KINDS } fc_gate_kind;

typedef struct {
    const char *names; /* NULL for all columns */
    double limit;
} fc_gate;

/* As they were given. All zeros has none. */
typedef struct {
    fc_gate *gates[FC_GATE_KINDS];
    size_t counts[FC_GATE_KINDS];
} fc_gates;

/* The highest that passes for one column, field or join. NaN where no gate was given. */
typedef struct {
    double of[FC_GATE_KINDS];
} fc_limits;

/* Its place among the settings. */
size_t fc_gate_setting(fc_gate_kind kind);
static inline const char *fc_gate_name(fc_gate_kind kind) {
    return FC_SETTINGS.each[fc_gate_setting(kind)];
}

/* Whether anything could fail that limit. */
bool fc_is_gated(const fc_limits *limits, fc_gate_kind kind);

/* Adds one that is spelt R or NAMES=R. */
fc_status fc_read_gate(fc_gate_kind kind, fc_text spelling, fc_arena *arena, fc_gates *gates,
                       fc_error *error) FC_CHECKED;
/* Gives each node of the model its limits, by index. A name fails unless it is of something that
 * the program reads, and that has such a rate. `has_own_rates` says which fields have. */
fc_status fc_place_gates(const fc_gates *gates, const fc_program *program,
                         const bool *has_own_rates, fc_arena *arena, fc_limits **limits,
                         fc_error *error) FC_CHECKED;
