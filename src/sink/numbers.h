/* Elements as text, for the text formats' inner loops. Each function writes without a check and
 * returns the end; it may touch FC_DIGITS_BYTES, which a buffer's slack covers. */
#pragma once

#include <math.h>

#include "base/buffer.h"
#include "base/cpu.h"
#include "base/digits.h"
#include "tensor/dtype.h"

/* The longest text of one element. */
static inline size_t fc_longest_text(fc_dtype dtype) {
    switch (dtype) {
    case FC_FLOAT64:
        return sizeof "-1.2345678901234567e-308";
    case FC_INT64:
        return sizeof "-9223372036854775808";
    case FC_FLOAT16:
    case FC_FLOAT32:
    case FC_INT32:
        return sizeof "-1.23456789e-38";
    default:
        return sizeof "-32768";
    }
}

/* All eight digits are found at once, by halving the number in lanes of 32, 16 and 8 bits; the
 * multiplications divide by 100 and by 10. No branch depends on the number's length. */
FC_ALWAYS_INLINE char *fc_put_eight_digits_or_fewer(char *out, uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    uint64_t digits = (twos - 10 * tens) << 8 | tens;
    int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    uint64_t text = (digits | UINT64_C(0x3030303030303030)) >> 8 * zeros;
    memcpy(out, &text, sizeof text);
    return out + 8 - zeros;
}

FC_ALWAYS_INLINE char *fc_put_integer(char *out, int64_t value) {
    return value >= 0 && value < 100000000 ? fc_put_eight_digits_or_fewer(out, (uint32_t)value)
                                           : fc_print_int64(out, value);
}

FC_ALWAYS_INLINE char *fc_put_text(char *out, const char *text) {
    return mempcpy(out, text, strlen(text));
}

/* `is_single`: the value is a float32, whose digits are fewer. */
FC_ALWAYS_INLINE char *fc_put_float(char *out, double value, bool is_single, bool is_json) {
    if (!signbit(value) && value < 0x1p24 && value == (int32_t)value) {
        *out = (char)('0' + (int32_t)value);
        return value < 10 ? out + 1 : fc_put_eight_digits_or_fewer(out, (uint32_t)value);
    }
    if (isnan(value))
        return fc_put_text(out, is_json ? "null" : "nan");
    /* A reader would take "-0" for the integer, and lose the sign. */
    if (value == 0)
        return fc_put_text(out, "-0.0");
    return is_single ? fc_print_float32(out, (float)value) : fc_print_float64(out, value);
}

/* A float16 is written as the float32 that it equals, since that is what text is read into. */
FC_ALWAYS_INLINE char *fc_put_element(char *out, fc_dtype dtype, const void *items, size_t index,
                                      bool is_json) {
    if (dtype == FC_FLOAT32)
        return fc_put_float(out, ((const float *)items)[index], true, is_json);
    if (dtype == FC_INT32)
        return fc_put_integer(out, ((const int32_t *)items)[index]);
    if (FC_DTYPES[dtype].is_float)
        return fc_put_float(out, fc_element_float64(dtype, items, index), dtype == FC_FLOAT16,
                            is_json);
    int64_t value = fc_element_int64(dtype, items, index);
    if (dtype == FC_BOOL && is_json)
        return value != 0 ? fc_put_text(out, "true") : fc_put_text(out, "false");
    return fc_put_integer(out, value);
}

/* The elements from `start` to `end`, each followed by a comma. */
FC_ALWAYS_INLINE char *fc_put_elements(char *out, fc_dtype dtype, const void *items, size_t start,
                                       size_t end, bool is_json) {
    for (size_t i = start; i < end; i++) {
        out = fc_put_element(out, dtype, items, i, is_json);
        *out++ = ',';
    }
    return out;
}

/* Counts what was written into reserved room, up to `end`, as part of the buffer. */
static inline void fc_buffer_end_at(fc_buffer *buffer, const char *end) {
    buffer->size = (size_t)(end - buffer->data);
}
