/* Runs a program on a text in memory, and boils all that comes out down to one number. */
#ifndef FEATCOL_TESTS_DIGEST_H
#define FEATCOL_TESTS_DIGEST_H

#include "run/engine.h"

typedef struct {
    size_t threads;
    fc_simd simd;
    size_t chunk_bytes;
    uint64_t limit;
    uint64_t max_errors;
    fc_split split;
} run_settings;

typedef struct {
    fc_status status;
    uint64_t rows;
    uint64_t skipped;
    uint64_t digest; /* of the tensors, the rejects, the counts and the failure's message */
} run_outcome;

/* A path at which the text can be read, until the next call. */
const char *path_of_text(fc_text text);

run_outcome run_on_text(const fc_program *program, fc_text text, run_settings settings);

#endif
