/* Text to numbers. */
#pragma once

#include <float.h>
#include <math.h>

#include "base/hash.h"
#include "model/field/field.h"

/* Reads any item of a field that is no string. Returns NULL, or what is wrong, worded to follow the
 * quoted text: "is not a number". */
const char *fc_parse_item(const fc_field *field, fc_text text, fc_arena *arena, fc_item *item);

/* The same, and it counts a whole number that float32 rounds in the field's tally. */
const char *fc_parse_counted(const fc_field *field, fc_text text, fc_batch *batch, fc_item *item);

/* A percent or currency sign that the text holds, or NULL. */
const char *fc_find_usual_unit(fc_text text);

/* Numbers with a point, and no marks between thousands. */
extern const fc_dialect FC_PLAIN_NUMBERS;

/* The items as a value of that kind; an empty one if memory ran out. */
fc_value fc_value_of_items(fc_kind kind, const fc_item *items, size_t count, fc_arena *arena);

/* Those at the front. */
static inline size_t fc_count_digits(fc_text text) {
    size_t count = 0;
    while (count < text.size && fc_is_digit(text.data[count]))
        count++;
    return count;
}

/* NA, null and their kin, in any letter case. */
static inline bool fc_is_missing_marker(fc_text text) {
    static const char markers[][5] = {"na", "n/a", "nan", "null", "none", "#n/a"};
    if (text.size < 2 || text.size > 4 || text.data[text.size - 1] == '\0')
        return false;
    uint32_t word = 0;
    for (size_t i = 0; i < text.size; i++)
        word |= (uint32_t)(uint8_t)fc_lower(text.data[i]) << 8 * i;
    for (size_t i = 0; i < FC_COUNT(markers); i++)
        if (word == fc_load32(markers[i]))
            return true;
    return false;
}

/* Whether a text that reads as this float64 gives the float32 that it rounds to, and is too small
 * to be counted as rounded. A float64 halfway between two float32s rounds to the even one, but its
 * text lies to one side. */
static inline bool fc_narrows_as_its_text(double number) {
    return (fabs(number) < 0x1p24) & ((number == 0) | (fabs(number) >= FLT_MIN)) &
           ((fc_load64(&number) & 0x1FFFFFFF) != 0x10000000);
}
