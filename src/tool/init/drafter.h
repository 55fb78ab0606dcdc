/* What the steps of `init` have in common. */
#pragma once

#include "tool/init/guess.h"
#include "tool/init/init.h"
#include "tool/init/layout.h"

/* One cell of a row. Its field and its main column both have `name`. */
typedef struct {
    const char *name;
    fc_text in_header;
    fc_guess guess;
    fc_ruling ruling;
    bool is_used;
} fc_drafted_cell;

typedef struct {
    const fc_init_options *options;
    fc_draft *draft;
    fc_json_builder *json;
    fc_sample sample;
    fc_layout layout;
    fc_guesser guesser;
    fc_drafted_cell *cells;
    fc_drafted_cell *label;
    bool states_names; /* the header, if any, cannot tell the cells apart */
    fc_json *dense, *ids;
} fc_drafter;

void fc_write_draft(fc_drafter *self);

/* Reads the sample through the printed draft, as `fit` will. Fails if a row is bad or is lost. */
fc_status fc_rehearse_draft(const fc_drafter *self, fc_error *error) FC_CHECKED;
