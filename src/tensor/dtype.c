#include "tensor/dtype.h"

#include <math.h>

const fc_dtype_info FC_DTYPES[FC_DTYPE_COUNT] = {
    [FC_FLOAT16] = {"<f2", 2, true, -(1 << 11), 1 << 11},
    [FC_FLOAT32] = {"<f4", 4, true, -(1 << 24), 1 << 24},
    [FC_FLOAT64] = {"<f8", 8, true, -(INT64_C(1) << 53), INT64_C(1) << 53},
    [FC_INT8] = {"|i1", 1, false, INT8_MIN, INT8_MAX},
    [FC_INT16] = {"<i2", 2, false, INT16_MIN, INT16_MAX},
    [FC_INT32] = {"<i4", 4, false, INT32_MIN, INT32_MAX},
    [FC_INT64] = {"<i8", 8, false, INT64_MIN, INT64_MAX},
    [FC_UINT8] = {"|u1", 1, false, 0, UINT8_MAX},
    [FC_BOOL] = {"|b1", 1, false, 0, 1},
};

const char *const FC_DTYPE_NAMES[FC_DTYPE_COUNT + 1] = {
    "float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "bool", NULL};

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00, HALF_FRACTION_BITS = 10 };
enum { HALF_LOWEST_EXPONENT = -14 };

uint16_t fc_float16_of(double value) {
    int sign = signbit(value) ? HALF_SIGN : 0;
    double size = fabs(value);
    if (!(size < 65520))
        return (uint16_t)(sign | (isnan(value) ? HALF_NAN : HALF_INFINITY));
    int exponent = size < 0x1p-14 ? HALF_LOWEST_EXPONENT : ilogb(size);
    /* The leading bit of `steps` adds one to the exponent field, as does rounding up to 2048. */
    int steps = (int)rint(ldexp(size, HALF_FRACTION_BITS - exponent));
    return (uint16_t)(sign | (((exponent - HALF_LOWEST_EXPONENT) << HALF_FRACTION_BITS) + steps));
}

float fc_float16_value(uint16_t bits) {
    int field = (bits & HALF_INFINITY) >> HALF_FRACTION_BITS;
    int fraction = bits & ((1 << HALF_FRACTION_BITS) - 1);
    float size = field == 31  ? (fraction != 0 ? NAN : INFINITY)
                 : field == 0 ? ldexpf((float)fraction, -24)
                              : ldexpf((float)(fraction + (1 << HALF_FRACTION_BITS)), field - 25);
    return bits & HALF_SIGN ? -size : size;
}

int64_t fc_element_int64(fc_dtype dtype, const void *items, size_t index) {
    switch (dtype) {
    case FC_INT8:
        return ((const int8_t *)items)[index];
    case FC_INT16:
        return ((const int16_t *)items)[index];
    case FC_INT32:
        return ((const int32_t *)items)[index];
    case FC_INT64:
        return ((const int64_t *)items)[index];
    default:
        return ((const uint8_t *)items)[index];
    }
}

double fc_element_float64(fc_dtype dtype, const void *items, size_t index) {
    switch (dtype) {
    case FC_FLOAT16:
        return fc_float16_value(((const uint16_t *)items)[index]);
    case FC_FLOAT32:
        return ((const float *)items)[index];
    case FC_FLOAT64:
        return ((const double *)items)[index];
    default:
        return (double)fc_element_int64(dtype, items, index);
    }
}
