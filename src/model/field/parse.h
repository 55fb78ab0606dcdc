/* Text to numbers. */
#pragma once

#include "model/field/field.h"

/* Reads any item of a field that is no string. Returns NULL, or what is wrong, worded to follow the
 * quoted text: "is not a number". */
const char *fc_parse_item(const fc_field *field, fc_text text, fc_arena *arena, fc_item *item);

/* The same, and it counts a whole number that float32 rounds in the field's tally. */
const char *fc_parse_counted(const fc_field *field, fc_text text, fc_batch *batch, fc_item *item);

/* Numbers with a point, and no marks between thousands. */
extern const fc_dialect FC_PLAIN_NUMBERS;

/* The items as a value of that kind; an empty one if memory ran out. */
fc_value fc_value_of_items(fc_kind kind, const fc_item *items, size_t count, fc_arena *arena);

/* NA, null and their kin. */
bool fc_is_missing_marker(fc_text text);
