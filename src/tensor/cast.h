/* Checked conversion of numbers to a tensor's dtype. */
#pragma once

#include "tensor/value.h"

/* Converts as tf.cast does: toward zero, and not zero is true. A number that does not fit becomes
 * 0; NaN fits only a float. Returns whether all of them fit. */
bool fc_cast(fc_kind from, const void *numbers, size_t count, fc_dtype to, void *out);

/* Copies `rows` runs of `run_bytes` from `packed` to places `pitch` bytes apart. */
void fc_spread(const void *packed, size_t rows, size_t run_bytes, void *out, size_t pitch);
/* Fills `out` with `count` copies, at least one, of an element. */
void fc_repeat(const void *element, size_t size, size_t count, void *out);
