/* Typed values, which stand in for cells, and the text that each would have in a CSV file. */
#pragma once

#include <math.h>

#include "base/arena.h"
#include "public/featcol.h"

static inline fc_text fc_text_in(const featcol_value *value) {
    return (fc_text){value->as.text.size > 0 ? value->as.text.data : "", value->as.text.size};
}

static inline bool fc_is_float(const featcol_value *value) {
    return value->kind == FEATCOL_IS_FLOAT32 || value->kind == FEATCOL_IS_FLOAT64;
}

static inline bool fc_is_nan(const featcol_value *value) {
    return fc_is_float(value) && isnan(value->as.number);
}

static inline bool fc_is_time(const featcol_value *value) {
    return value->kind == FEATCOL_IS_DATE || value->kind == FEATCOL_IS_TIME;
}

/* Whether a float is too small for two integers to have become the same one. */
static inline bool fc_is_exact(const featcol_value *value) {
    return fabs(value->as.number) < (value->kind == FEATCOL_IS_FLOAT32 ? 0x1p24 : 0x1p53);
}

/* Whether it is an integer, or a float that is whole and exact. */
static inline bool fc_is_whole(const featcol_value *value, int64_t *integer) {
    if (!fc_is_float(value)) {
        *integer = value->kind == FEATCOL_IS_INTEGER ? value->as.integer : 0;
        return value->kind == FEATCOL_IS_INTEGER;
    }
    double number = value->as.number;
    bool is_exact = fc_is_exact(value);
    *integer = is_exact ? (int64_t)number : 0;
    return is_exact && (double)*integer == number;
}

/* The value's text, in the arena: nothing for null and NaN, a whole number's digits, a float's
 * fewest, an ISO time in UTC, "[a, b]". A list's is cut soon after `limit` bytes. `data` is NULL if
 * the arena gives no memory. */
fc_text fc_spell(const featcol_value *value, size_t limit, fc_arena *arena);
