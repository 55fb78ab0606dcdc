/* The spec's `input`. */
#pragma once

#include "model/model.h"

/* Sets the model's dialect and missing markers. `node` may be NULL. A fault of the spec goes to the
 * diagnostics; one of an override fails with FC_BAD_USAGE. */
fc_status fc_read_input(fc_model *model, const fc_json *node, const fc_overrides *overrides,
                        fc_error *error) FC_CHECKED;

/* The first step of that, for any such object, which may have no node; and the last. */
void fc_read_dialect(fc_object *object, fc_dialect *dialect, fc_words *na_values, fc_arena *arena);
void fc_settle_dialect(fc_dialect *dialect);

/* Read into an fc_dialect. */
extern const fc_member_row FC_INPUT_MEMBERS[];

/* A stated delimiter as a spec spells it. NULL if the arena gives no memory. */
const char *fc_spell_delimiter(const fc_syntax *syntax, fc_arena *arena);

/* The dialect of a spec that says nothing. */
fc_dialect fc_default_dialect(void);
/* What the dialect keeps of the overrides goes into the arena. */
fc_status fc_override_dialect(fc_dialect *dialect, const fc_overrides *overrides, fc_arena *arena,
                              fc_error *error) FC_CHECKED;
