/* The fast path for the commonest cells. It has no branches, since sizes vary at random. */
#pragma once

#include "base/cpu.h"
#include "base/text.h"

/* In place of a number. */
#define FC_SHORT_OTHER INT32_MIN
#define FC_SHORT_EMPTY (INT32_MIN + 1)

/* Reads texts of up to eight digits, or of a minus and seven. "-0" counts as other, since as a
 * float it has a sign. Eight bytes must be readable at each text. */
void fc_parse_short_integers(fc_simd simd, const fc_text *texts, size_t count, int32_t *numbers);
