/* Words of a spec that a field changes or drops before they could match. */
#ifndef FEATCOL_TOOL_CHECK_UNREACHABLE_H
#define FEATCOL_TOOL_CHECK_UNREACHABLE_H

#include "column/vocabulary.h"

/* `field` is NULL if the words come from a column. Lack of memory shows in the arena. */
void fc_warn_of_unreachable_words(const fc_vocabulary *vocabulary, const fc_field *field,
                                  fc_object *column, fc_arena *arena);
void fc_warn_of_unreachable_keys(const fc_field *field, fc_object *object, fc_arena *arena);

#endif
