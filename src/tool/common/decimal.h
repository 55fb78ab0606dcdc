/* The digits that NumPy shows of a number. */
#pragma once

#include "tensor/dtype.h"

enum { FC_DECIMAL_BYTES = 48 };

double fc_round_to_dtype(fc_dtype dtype, double value);

/* Writes a finite float with the fewest digits after the point that read back as it, or else
 * rounded to `most`, and returns their count. The point is always there: "3." or "3.e+05". */
int fc_shortest_decimal(fc_dtype dtype, double value, bool scientific, int most,
                        char out[FC_DECIMAL_BYTES]);

/* An element as NumPy prints one alone: "3.0", "1e-05", "7", "True". Returns `out`. */
char *fc_element_show(fc_dtype dtype, const void *elements, size_t index,
                      char out[FC_DECIMAL_BYTES]);
#define FC_ELEMENT(dtype, elements, index)                                                         \
    fc_element_show(dtype, elements, index, (char[FC_DECIMAL_BYTES]){0})
