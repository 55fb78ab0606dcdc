/* A spec that is being written, by `init` or `import`, and the notes for its user. A failed
 * allocation is remembered until it is printed, so that the steps before need no checks. */
#pragma once

#include "base/words.h"
#include "json/diagnostics.h"
#include "json/print.h"

/* All zeros is an empty one. */
typedef struct {
    fc_json_builder json;
    fc_arena arena;
    fc_json *root, *input, *fields, *columns, *outputs;
    fc_buffer description;
    fc_words column_names;
    fc_words output_names;
    const char **notes;
    size_t note_count;
    fc_buffer text; /* the spec, once printed */
} fc_draft;

void fc_draft_start(fc_draft *draft);
/* Fills `text`. */
fc_status fc_draft_print(fc_draft *draft, fc_error *error) FC_CHECKED;
/* Gives the faults of that text. No file that it names is read. */
fc_status fc_draft_check(const fc_draft *draft, fc_diagnostics *faults, fc_error *error) FC_CHECKED;
void fc_draft_free(fc_draft *draft);

/* The strings that these return live as long as the draft, and are never NULL. */
const char *fc_draft_format(fc_draft *draft, const char *format, ...) FC_PRINTF(2);
/* Takes a name for a column: `wanted`, made fit to be declared and, if need be, numbered. */
const char *fc_draft_name(fc_draft *draft, fc_text wanted);
/* Whether a spec can hold the text as a string. */
bool fc_draft_can_hold(fc_text text);

/* Each declares one, and returns it. An output's name is made from `wanted`. */
fc_json *fc_draft_column(fc_draft *draft, const char *name, const char *type);
fc_json *fc_draft_output(fc_draft *draft, const char *wanted, const char *type);
/* Adds a column to an output's list. */
void fc_draft_list(fc_draft *draft, fc_json *output, const char *column);

void fc_draft_note(fc_draft *draft, const char *format, ...) FC_PRINTF(2);
/* Adds a sentence to a declaration's `description`. */
void fc_draft_describe(fc_draft *draft, fc_json *declaration, const char *sentence);
