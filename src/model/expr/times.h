/* Which parts of an expression are times, as far as its text tells. */
#pragma once

#include "model/expr/expr.h"

/* The operand that ends at `last` is a time, and so are the fields that give it. */
void fc_mark_as_time(fc_expr *expr, size_t last);
/* For an operator on the operands that end at `left` and `right`: marks the one that is held
 * against a time, and returns whether the result is one. */
bool fc_relate_times(fc_expr *expr, fc_op op, size_t left, size_t right);
