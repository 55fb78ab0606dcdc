/* Whether a spec still gives the tensors of an older one, and if not, why. */
#pragma once

#include "tool/check/append.h"

typedef struct {
    const fc_meaning *old;
    bool names_old;     /* as one among several, each finding says which spec it is against */
    bool allows_append; /* one that moves nothing is no error, but is passed to `on_append` */
    void (*on_append)(void *context, const fc_append *append);
    void *context;
} fc_comparison;

/* Reports an error in the new spec's document for each change that reaches an output of the old. */
fc_status fc_compare(const fc_comparison *asked, const fc_meaning *new, fc_json_document *document,
                     fc_error *error) FC_CHECKED;
