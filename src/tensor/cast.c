#include "tensor/cast.h"

#include <math.h>

#include "base/cpu.h"
#include "base/error.h"

/* One loop with no branch in it, so that the compiler can vectorise it. FITS and CONVERT are
 * expressions in `number`. */
#define CAST_LOOP(From, To, FITS, CONVERT)                                                         \
    do {                                                                                           \
        for (size_t i = 0; i < count; i++) {                                                       \
            From number = ((const From *)numbers)[i];                                              \
            bool fits = (FITS);                                                                    \
            misfits |= !fits;                                                                      \
            number = fits ? number : 0;                                                            \
            ((To *)out)[i] = (To)(CONVERT);                                                        \
        }                                                                                          \
    } while (0)

#define CAST_FUNCTION(name, From, WITHIN, FITS_INT64)                                              \
    FC_VECTORISED static bool name(const void *restrict numbers, size_t count, fc_dtype to,        \
                                   void *restrict out) {                                           \
        int misfits = 0;                                                                           \
        switch (to) {                                                                              \
        case FC_FLOAT16:                                                                           \
            CAST_LOOP(From, uint16_t, !(fabs((double)number) >= 65520),                            \
                      fc_float16_of((double)number));                                              \
            break;                                                                                 \
        case FC_FLOAT32:                                                                           \
            CAST_LOOP(From, float, !(fabs((double)number) >= 0x1.ffffffp127), number);             \
            break;                                                                                 \
        case FC_FLOAT64:                                                                           \
            CAST_LOOP(From, double, true, number);                                                 \
            break;                                                                                 \
        case FC_INT8:                                                                              \
            CAST_LOOP(From, int8_t, WITHIN(INT8_MIN, INT8_MAX), number);                           \
            break;                                                                                 \
        case FC_INT16:                                                                             \
            CAST_LOOP(From, int16_t, WITHIN(INT16_MIN, INT16_MAX), number);                        \
            break;                                                                                 \
        case FC_INT32:                                                                             \
            CAST_LOOP(From, int32_t, WITHIN(INT32_MIN, INT32_MAX), number);                        \
            break;                                                                                 \
        case FC_INT64:                                                                             \
            CAST_LOOP(From, int64_t, FITS_INT64, number);                                          \
            break;                                                                                 \
        case FC_UINT8:                                                                             \
            CAST_LOOP(From, uint8_t, WITHIN(0, UINT8_MAX), number);                                \
            break;                                                                                 \
        default:                                                                                   \
            CAST_LOOP(From, uint8_t, !isnan((double)number), number != 0);                         \
        }                                                                                          \
        return misfits == 0;                                                                       \
    }

#define INTEGER_WITHIN(low, high) ((number >= (low)) & (number <= (high)))
#define FLOAT_WITHIN(low, high) (((double)number > (low)-1.0) & ((double)number < (high) + 1.0))
#define FLOAT_FITS_INT64 (((double)number >= -0x1p63) & ((double)number < 0x1p63))

CAST_FUNCTION(cast_int64, int64_t, INTEGER_WITHIN, true)
CAST_FUNCTION(cast_float32, float, FLOAT_WITHIN, FLOAT_FITS_INT64)
CAST_FUNCTION(cast_float64, double, FLOAT_WITHIN, FLOAT_FITS_INT64)

bool fc_cast(fc_kind from, const void *numbers, size_t count, fc_dtype to, void *out) {
    return from == FC_KIND_INT64     ? cast_int64(numbers, count, to, out)
           : from == FC_KIND_FLOAT32 ? cast_float32(numbers, count, to, out)
                                     : cast_float64(numbers, count, to, out);
}

static inline void spread(const char *packed, size_t rows, size_t run_bytes, char *out,
                          size_t pitch) {

#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++)
        memcpy(out + row * pitch, packed + row * run_bytes, run_bytes);
}

void fc_spread(const void *packed, size_t rows, size_t run_bytes, void *out, size_t pitch) {
    /* With a constant size, each copy is one move. */
    if (run_bytes == 4)
        spread(packed, rows, 4, out, pitch);
    else if (run_bytes == 8)
        spread(packed, rows, 8, out, pitch);
    else
        spread(packed, rows, run_bytes, out, pitch);
}

void fc_repeat(const void *element, size_t size, size_t count, void *out) {
    memcpy(out, element, size);
    for (size_t done = 1; done < count; done *= 2)
        memcpy((char *)out + done * size, out, FC_MIN(done, count - done) * size);
}
