/* Short decimals, four or eight at a time. Each text takes 16 bytes of a vector. One shuffle pushes
 * its digits to the end and leaves the mark out; then neighbours are joined into pairs, fours,
 * eights and all sixteen. short_decimals.c has the portable twin, and does what these leave. */
#pragma once

#include "model/field/short_decimals.h"

enum { FC_EXACT_BITS = 52 };

static const double FC_POWERS_OF_TEN[FC_SHORT_BYTES] = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

#if FC_HAS_AVX2
/* Each returns how many it has read. */
size_t fc_parse_decimals_avx2(char mark, const fc_text *texts, size_t count, double *numbers);
size_t fc_parse_decimals_avx512(char mark, const fc_text *texts, size_t count, double *numbers);
#endif
