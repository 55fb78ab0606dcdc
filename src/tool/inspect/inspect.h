/* The report of `featcol inspect`. */
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *path;
    const char *tensor; /* or an output, for all its tensors; NULL for every one */
    const char *slice;  /* NULL for the whole tensor */
    bool all;           /* no value is left out */
    bool stats;
    bool verify;
} fc_inspection;

/* What `out` holds after a failure is worth showing too: it says which tensors are sound. */
fc_status fc_inspect(const fc_inspection *request, fc_buffer *out, fc_error *error) FC_CHECKED;
