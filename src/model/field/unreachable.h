/* Words that a field's own members keep every cell from matching. */
#pragma once

#include "model/field/field.h"

/* For the strings of the vocabulary that `column` declares or shares. */
void fc_warn_of_unreachable_words(const fc_field *field, const fc_words *words, bool keeps_empty,
                                  fc_object *column, fc_arena *arena);
