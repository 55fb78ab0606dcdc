/* Specs and rows that lie in memory, for the evaluator alone. */
#pragma once

#include "model/evaluate.h"

/* Aborts unless the spec, which is written with ' for ", compiles. Its loader has the files in
 * `files`: a name, then the contents, and so on up to NULL. */
void compile_from_memory(fc_model *model, const char *spec, const char *const *files);
/* Aborts unless a program of those outputs, or of all, can be made. */
void select_outputs(fc_program *program, const fc_model *model, fc_purpose purpose,
                    fc_names outputs);

typedef struct {
    const fc_program *program;
    const char *const *names;          /* end with NULL */
    const char *const *const *columns; /* for each name, its cells */
} memory_rows;

fc_frame frame_of(memory_rows *rows, size_t count);
