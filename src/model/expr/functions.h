/* The arithmetic of expressions, on arrays and in place. */
#pragma once

#include "model/expr/expr.h"

/* `kind` is the program's: a float32 result needs fewer correct digits. */
void fc_apply_unary(fc_op op, fc_kind kind, double *numbers, size_t count);
void fc_apply_binary(fc_op op, double *restrict left, const double *restrict right, size_t count);
void fc_round_to_float32(double *numbers, size_t count);
bool fc_all_finite(const double *numbers, size_t count);
