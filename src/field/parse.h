/* Text to numbers. */
#ifndef FEATCOL_FIELD_PARSE_H
#define FEATCOL_FIELD_PARSE_H

#include "field/field.h"

/* Reads any item of a field that is no string. Returns NULL, or what is wrong, worded to follow the
 * quoted text: "is not a number". */
const char *fc_parse_item(const fc_field *field, fc_text text, fc_arena *arena, fc_item *item);

/* NA, null and their kin. */
bool fc_is_missing_marker(fc_text text);

#endif
