/* The usual items of a field that is read as decimal numbers, many at a time. */
#pragma once

#include "model/field/field.h"

enum { FC_USUAL_ITEMS = 256 };

/* Up to FC_USUAL_ITEMS of one field's numbers in the making. */
typedef struct {
    const fc_text *texts;
    size_t count;
    void *numbers;
    uint8_t *missing;
} fc_numbers;

/* Stores the numbers, and for what is missing the default, of which there is at most one. Lists in
 * `others` the items that are still to be parsed, in order, and returns how many they are. */
size_t fc_parse_usual(const fc_field *field, fc_simd simd, const fc_numbers *made,
                      uint32_t others[FC_USUAL_ITEMS]);
