/* Finds one row of a file, without evaluating those before it. */
#pragma once

#include "source/source.h"

typedef struct {
    const char *path; /* "-" is standard input */
    fc_simd simd;
    uint64_t row;  /* from 1; bad rows count, and what a run passes over does not */
    uint64_t line; /* if not 0, the row is the one that this line is part of instead */
} fc_row_query;

/* Set `query`, and zero the rest. */
typedef struct {
    const fc_row_query *query;
    fc_arena arena;
    fc_inputs inputs;
    struct fc_input *first;
    const fc_source_type *type;
    void *source, *part;
    fc_frame frame;
    uint32_t row; /* in the frame */
    fc_location where;
    bool is_found, is_sound;
    fc_odd_row odd; /* if it is not */
} fc_found_row;

/* Free `found` whatever the outcome. */
fc_status fc_find_row(const fc_program *program, fc_found_row *found, fc_error *error) FC_CHECKED;
void fc_found_row_free(fc_found_row *found);
