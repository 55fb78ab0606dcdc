/* The faults and warnings found in one JSON document, each with its place. */
#pragma once

#include "base/buffer.h"

typedef struct {
    bool is_warning;
    const char *code; /* stable, for scripts: "unknown-member" */
    const char *file;
    size_t line; /* from 1; 0 if it concerns the whole file */
    size_t column;
    const char *path;    /* in the JSON: "$.columns.age.fill" */
    const char *message; /* users' text in it is already escaped */
    const char *hint;    /* how to mend it; NULL if the message says all */
} fc_diagnostic;

/* More than this many are counted but not kept, so that a huge faulty spec is refused quickly. */
enum { FC_MAX_DIAGNOSTICS = 1000 };

/* All zeros is an empty list. */
typedef struct {
    fc_arena arena;
    fc_diagnostic *items;
    size_t count;
    size_t error_count; /* with those not kept */
    size_t dropped;
} fc_diagnostics;

/* Copies the diagnostic, but for its code. One with the place, code and hint of another is dropped:
 * the members of a group share their faults. A failure shows in the arena. */
void fc_diagnostics_add(fc_diagnostics *list, const fc_diagnostic *diagnostic);
/* Appends "FILE:LINE:COLUMN: message; hint" and a line end. */
void fc_diagnostic_write(const fc_diagnostic *diagnostic, fc_buffer *out);
/* The same for the first few warnings or errors, and a line that counts the rest. */
void fc_diagnostics_write(const fc_diagnostics *list, bool warnings, fc_buffer *out);
void fc_diagnostics_free(fc_diagnostics *list);
