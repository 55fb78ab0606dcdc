/* The files that a job reads. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *const *paths; /* "-" is standard input */
    size_t path_count;
    uint64_t epochs; /* passes over the files; at least 1 */
    uint64_t shard_index;
    uint64_t shard_count; /* 0 if the inputs are read whole; else they must be measured */
    bool is_eager; /* somebody waits for each row, so what a pipe has given is used at once */

    /* Set by fc_inputs_measure. */
    const uint64_t *sizes;
    uint64_t bytes;   /* of one epoch; 0 if not known; for a shard, an estimate */
    const char *pipe; /* the name of an input that can be read only once, or NULL */
} fc_inputs;

/* Checks, before any work is done, that each input exists. */
fc_status fc_inputs_measure(fc_inputs *inputs, fc_arena *arena, fc_error *error) FC_CHECKED;

/* What messages call the input at `path`. */
static inline const char *fc_input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}
