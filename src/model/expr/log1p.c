#include "model/expr/log1p.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/cpu.h"

static inline uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline double number_of(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* With 1 + x = m 2^k and m within a factor of sqrt(2) of 1, the result is k log 2 + 2 atanh(s) for
 * s = (m - 1) / (m + 1), and the series of atanh converges quickly. There is no branch, so that the
 * compiler can vectorise the loop. */
static inline double log1p_of(double x) {
    double sum = 1 + x;
    uint64_t exponent = (bits_of(sum) + (bits_of(1) - bits_of(M_SQRT1_2))) >> 52;
    double k = number_of(bits_of(0x1p52) | exponent) - (0x1p52 + 1023);
    double m = number_of(bits_of(sum) - ((exponent - 1023) << 52));
    /* Near 0, the sum has lost digits of x. */
    double above_one = k == 0 ? x : m - 1;
    double s = above_one / (2 + above_one);
    double z = s * s;
    double z2 = z * z;
    double z4 = z2 * z2;
    double series = (1.0 / 3 + z * (1.0 / 5) + z2 * (1.0 / 7 + z * (1.0 / 9))) +
                    z4 * (1.0 / 11 + z * (1.0 / 13) + z2 * (1.0 / 15 + z * (1.0 / 17)));
    double result = k * M_LN2 + 2 * (s + s * z * series);
    result = ((x == 0) | (x == INFINITY)) ? x : result;
    result = x == -1 ? -INFINITY : result;
    return x >= -1 ? result : NAN;
}

FC_VECTORISED void fc_log1p_for_float32(double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = log1p_of(numbers[i]);
}
