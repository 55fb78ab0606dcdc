/* The files that a job reads. */
#pragma once

#include "base/file.h"

typedef struct {
    const char *const *paths; /* "-" is standard input */
    size_t path_count;
    uint64_t epochs; /* passes over the files; at least 1 */
    uint64_t shard_index;
    uint64_t shard_count; /* 0 if the inputs are read whole; else they must be measured */
    bool is_eager; /* somebody waits for each row, so what a pipe has given is used at once */

    struct fc_feed *feed; /* if set, the rows come from this, and there are no paths */
    fc_text text;         /* if set, it stands for the one path's contents */

    /* If set, a scratch file for each path, or one for the feed; closed for a path that can be read
     * again. The first pass copies its input there, and later ones read that in its place. */
    fc_file *spools;
    bool is_spooled; /* the first pass is over */

    /* NULL, or for each path the folder that was named in its place, if any. */
    const char *const *folders;

    /* Set by fc_inputs_measure. */
    const uint64_t *sizes;
    const bool *are_pipes;
    uint64_t bytes;   /* of one epoch; 0 if not known; for a shard, an estimate */
    const char *pipe; /* the name of an input that can be read only once, or NULL */
} fc_inputs;

/* Checks, before any work is done, that each input exists. */
fc_status fc_inputs_measure(fc_inputs *inputs, fc_arena *arena, fc_error *error) FC_CHECKED;

/* The open spool of that path, or with 0 of the feed; else NULL. */
static inline fc_file *fc_spool_of(const fc_inputs *inputs, size_t path) {
    return inputs->spools != NULL && fc_file_is_open(&inputs->spools[path]) ? &inputs->spools[path]
                                                                            : NULL;
}

/* The path as it was named: a file's, or its folder's. */
static inline const char *fc_named_path(const fc_inputs *inputs, size_t path) {
    return inputs->folders != NULL && inputs->folders[path] != NULL ? inputs->folders[path]
                                                                    : inputs->paths[path];
}

/* The mend for a feed that cannot be read twice. */
#define FC_HOW_TO_REPEAT "give a table, or a function that makes the same stream anew"

/* A shard's part of one file. */
typedef struct {
    uint64_t from; /* equal to `to` if it has none of the bytes */
    uint64_t to;
    uint64_t file_size;
    bool has_middle; /* a file that cannot be cut goes whole to the shard of which this is true */
} fc_portion;

static inline bool fc_portion_is_empty(const fc_portion *portion) {
    return portion->from == portion->to && !portion->has_middle;
}

/* Where a shard begins among that many bytes or rows. */
static inline uint64_t fc_shard_start(uint64_t total, uint64_t index, uint64_t count) {
    return (uint64_t)((__uint128_t)total * index / count);
}

/* What messages call the input at `path`. */
static inline const char *fc_input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}
