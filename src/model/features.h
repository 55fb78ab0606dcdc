/* How TensorFlow sees the fields that a program reads. The columns that read them decide that. */
#pragma once

#include "model/program.h"

typedef struct {
    const fc_node *field;
    bool is_positional;   /* leaving an item out would move the others to wrong slots */
    bool is_in_step;      /* with a join's keys, in a sequence */
    bool keeps_empty;     /* the empty string is a word */
    bool keeps_minus_one; /* else it is missing, which TensorFlow knows only of dense input */
    bool drops_minus_one;
    fc_shape shape;    /* if it is of fixed length */
    fc_value defaults; /* none, one for all elements, or one for each */
} fc_parsed_feature;

typedef struct {
    fc_parsed_feature *sorted; /* by name */
    size_t count;
    fc_parsed_feature *by_slot; /* a column's has no `field` */
} fc_parsed_features;

/* NULL if the arena gives no memory. */
const fc_parsed_features *fc_program_features(const fc_program *program, fc_arena *arena);
