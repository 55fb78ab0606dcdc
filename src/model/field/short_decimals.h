/* The fast path for numbers such as -12.345. Their digits and their power of ten are both exact in
 * a double, so one division gives the correctly rounded result. */
#pragma once

#include <math.h>

#include "base/cpu.h"
#include "base/text.h"

/* In place of a number. Any other text gives NaN. */
#define FC_EMPTY_DECIMAL INFINITY

enum { FC_SHORT_BYTES = 16 };

/* Reads texts of up to FC_SHORT_BYTES: a minus or none, then digits that stay below 2^52, among
 * which `mark` may stand once. FC_SLACK bytes after each text must be readable. */
void fc_parse_short_decimals(fc_simd simd, char mark, const fc_text *texts, size_t count,
                             double *numbers);

/* For float32, also the 17 digits in which programs print a float64: it drops up to eight more
 * places, wherever those cannot change the float32 that the text rounds to. */
void fc_parse_long_decimals(fc_simd simd, char mark, const fc_text *texts, size_t count,
                            double *numbers);
