/* Unicode's normal forms. */
#pragma once

#include "base/arena.h"

typedef enum { FC_NORMALIZE_NFC, FC_NORMALIZE_NFKC, FC_NORMALIZE_NONE } fc_normal_form;

/* A quick check. If it holds, the text is valid UTF-8 and has that form. */
bool fc_is_surely_normal(fc_normal_form form, fc_text text);

/* Whether the text has at most FC_MAX_COMBINING_MARKS in a row. Putting them in order takes the
 * square of their number. */
bool fc_can_normalize(fc_normal_form form, fc_text text);

/* The text itself or a copy in the arena, whose `data` is NULL if that gives no memory. Text that
 * is not UTF-8, or is over the limit, stays as it is. */
fc_text fc_normalize(fc_normal_form form, fc_text text, fc_arena *arena);
