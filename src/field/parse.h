/* Text to numbers. */
#ifndef FEATCOL_FIELD_PARSE_H
#define FEATCOL_FIELD_PARSE_H

#include "base/hash.h"
#include "field/field.h"

/* Reads any item of a field that is no string. Returns NULL, or what is wrong, worded to follow the
 * quoted text: "is not a number". */
const char *fc_parse_item(const fc_field *field, fc_text text, fc_arena *arena, fc_item *item);

/* NA, null and their kin. */
bool fc_is_missing_marker(fc_text text);

/* The fast path for the commonest cells: up to eight digits, or a minus and seven, or nothing at
 * all, which gives 0. It has no branches, since sizes vary at random. Returns false for any other
 * text, and for "-0", which as a float has a sign. Eight bytes must be readable. */
static inline bool fc_parse_short_integer(fc_text text, int32_t *value) {
    uint64_t word = fc_load64(text.data);
    uint64_t negative = ((word & 0xFF) == '-') & (text.size > 0);
    uint64_t digits = (word ^ UINT64_C(0x3030303030303030)) & ~(negative * 0xFF);
    /* Moves the last digit to the top byte. Twice, because a shift by 64 is undefined. */
    unsigned half_shift = 4 * (8 - (unsigned)text.size) & 63;
    digits = digits << half_shift << half_shift;
    uint64_t above_nine =
        (digits | (digits + UINT64_C(0x7676767676767676))) & UINT64_C(0x8080808080808080);
    /* Joins neighbours: into pairs, then fours, then all eight. */
    digits = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    digits = digits * (UINT64_C(10000) << 32 | 1) >> 32;
    *value = (int32_t)(uint32_t)((digits ^ (0 - negative)) + negative);
    return (text.size <= 8) & (above_nine == 0) & (digits >= negative);
}

#endif
