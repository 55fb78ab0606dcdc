#include "stats/moments.h"

#include <float.h>
#include <math.h>

#include "base/hash.h"

enum { UNIT_EXPONENT = -1074, FRACTION_BITS = 52, EXPONENT_MASK = 0x7FF };
#define FRACTION_MASK ((UINT64_C(1) << FRACTION_BITS) - 1)
/* So many numbers of 52 bits can be summed in 64. */
enum { GROUP = 4096 };
/* Limbs below the unit, so that a quotient keeps more bits than a double has. */
enum { GUARD_LIMBS = 4, WIDE_LIMBS = GUARD_LIMBS + FC_SQUARE_LIMBS + 1 };

static inline void add_at(uint64_t *limbs, size_t size, size_t at, uint64_t amount) {
    while (at < size && __builtin_add_overflow(limbs[at], amount, &limbs[at])) {
        amount = 1;
        at++;
    }
}

static inline void add_shifted(uint64_t *limbs, size_t size, uint64_t amount, size_t shift) {
    __uint128_t shifted = (__uint128_t)amount << (shift % 64);
    add_at(limbs, size, shift / 64, (uint64_t)shifted);
    add_at(limbs, size, shift / 64 + 1, (uint64_t)(shifted >> 64));
}

static void add_square(fc_moments *moments, __uint128_t square, size_t shift) {
    add_shifted(moments->squares, FC_SQUARE_LIMBS, (uint64_t)square, 2 * shift);
    add_shifted(moments->squares, FC_SQUARE_LIMBS, (uint64_t)(square >> 64), 2 * shift + 64);
}

static void widen_range(fc_moments *moments, double lowest, double highest, uint64_t count) {
    /* Adding 0 turns -0 into 0: else whichever came first would stay. */
    moments->lowest = (moments->count == 0 ? lowest : FC_MIN(lowest, moments->lowest)) + 0.0;
    moments->highest = (moments->count == 0 ? highest : FC_MAX(highest, moments->highest)) + 0.0;
    moments->count += count;
}

/* A double's size is its `digits` times 2^`shift` units. */
static void add_one(fc_moments *moments, double value) {
    uint64_t bits = fc_load64(&value);
    size_t exponent = bits >> FRACTION_BITS & EXPONENT_MASK;
    uint64_t is_normal = exponent > 0;
    uint64_t digits = (bits & FRACTION_MASK) | is_normal << FRACTION_BITS;
    size_t shift = exponent - is_normal;
    add_shifted(moments->sums[bits >> 63], FC_SUM_LIMBS, digits, shift);
    add_square(moments, (__uint128_t)digits * digits, shift);
}

/* Its own inverse, and the results sort as the doubles do. */
static inline int64_t flip_if_negative(int64_t bits) {
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static inline double double_of(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

FC_VECTORISED static void find_range(const double *values, size_t count, double range[2]) {
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t key = flip_if_negative((int64_t)fc_load64(&values[i]));
        lowest = FC_MIN(key, lowest);
        highest = FC_MAX(key, highest);
    }
    range[0] = double_of((uint64_t)flip_if_negative(lowest));
    range[1] = double_of((uint64_t)flip_if_negative(highest));
}

/* Adding `top`, a power of two above the value's size, leaves in the fraction how many steps of
 * top / 2^52 that size is, unless it lies between two. */
static inline bool is_on_grid(double value, double top) {
    return fabs(value) + top - top == fabs(value);
}

/* Sums in narrow integers first. Returns whether it took all: it leaves those that are not on the
 * grid, which a float32 or an integer nearly always is. */
FC_VECTORISED static bool add_on_grid(fc_moments *moments, const double *values, size_t count,
                                      double top) {
    enum { HALF_BITS = FRACTION_BITS / 2 };
    uint64_t all = 0, negative = 0, highs = 0, mixed = 0, lows = 0, left = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t is_taken = is_on_grid(values[i], top) ? UINT64_MAX : 0;
        uint64_t steps = fc_load64(&(double){fabs(values[i]) + top}) & FRACTION_MASK & is_taken;
        uint32_t high = (uint32_t)(steps >> HALF_BITS);
        uint32_t low = steps & ((1 << HALF_BITS) - 1);
        left |= ~is_taken;
        all += steps;
        negative += values[i] < 0 ? steps : 0;
        highs += (uint64_t)high * high;
        mixed += (uint64_t)high * low;
        lows += (uint64_t)low * low;
    }
    size_t shift = (fc_load64(&top) >> FRACTION_BITS) - 1;
    add_shifted(moments->sums[0], FC_SUM_LIMBS, all - negative, shift);
    add_shifted(moments->sums[1], FC_SUM_LIMBS, negative, shift);
    add_square(moments,
               ((__uint128_t)highs << 2 * HALF_BITS) + ((__uint128_t)mixed << (HALF_BITS + 1)) +
                   lows,
               shift);
    return left == 0;
}

static void add_group(fc_moments *moments, const double *values, size_t count) {
    double range[2];
    find_range(values, count, range);
    widen_range(moments, range[0], range[1], count);
    double largest = FC_MAX(FC_MAX(-range[0], range[1]), DBL_MIN);
    /* Past the largest power of two it is infinite, and then nothing is on the grid. */
    double top = 2 * double_of(fc_load64(&largest) & ~FRACTION_MASK);
    if (add_on_grid(moments, values, count, top))
        return;
    for (size_t i = 0; i < count; i++)
        if (!is_on_grid(values[i], top))
            add_one(moments, values[i]);
}

void fc_moments_add(fc_moments *moments, const double *values, size_t count) {
    for (size_t done = 0; done < count; done += GROUP)
        add_group(moments, values + done, FC_MIN(count - done, GROUP));
}

/* Returns whether the result went below 0, and so wrapped around. */
static bool subtract(uint64_t *from, const uint64_t *amount, size_t size) {
    bool borrows = false;
    for (size_t i = 0; i < size; i++) {
        __uint128_t difference = (__uint128_t)from[i] - amount[i] - borrows;
        from[i] = (uint64_t)difference;
        borrows = difference >> 64 != 0;
    }
    return borrows;
}

/* `product` has `size` limbs more than `factor`, which has `factor_size`, and starts as zeros. */
static void multiply(const uint64_t *limbs, size_t size, const uint64_t *factor, size_t factor_size,
                     uint64_t *product) {
    for (size_t j = 0; j < factor_size; j++) {
        __uint128_t carry = 0;
        for (size_t i = 0; i < size && factor[j] != 0; i++, carry >>= 64) {
            carry += (__uint128_t)limbs[i] * factor[j] + product[i + j];
            product[i + j] = (uint64_t)carry;
        }
        product[size + j] = (uint64_t)carry;
    }
}

/* A remainder sets the lowest bit, so that later rounding knows of it. */
static void divide(uint64_t limbs[WIDE_LIMBS], uint64_t divisor) {
    __uint128_t rest = 0;
    for (size_t i = WIDE_LIMBS; i-- > 0;) {
        rest = rest << 64 | limbs[i];
        limbs[i] = (uint64_t)(rest / divisor);
        rest %= divisor;
    }
    limbs[0] |= rest != 0;
}

/* The number is the result times 2^`exponent`, which is even. */
static double leading_digits(const uint64_t limbs[WIDE_LIMBS], int *exponent) {
    size_t top = WIDE_LIMBS - 1;
    while (top > 1 && limbs[top] == 0)
        top--;
    __uint128_t digits = (__uint128_t)limbs[top] << 64 | limbs[top - 1];
    for (size_t i = 0; i + 1 < top; i++)
        digits |= limbs[i] != 0;
    *exponent = 64 * ((int)top - 1 - GUARD_LIMBS);
    return (double)digits;
}

/* Gives the size of the sum, and returns whether it is negative. */
static bool net_sum(const fc_moments *moments, uint64_t *sum) {
    for (int is_negative = 0;; is_negative = 1) {
        memcpy(sum, moments->sums[is_negative], sizeof moments->sums[0]);
        if (!subtract(sum, moments->sums[!is_negative], FC_SUM_LIMBS))
            return is_negative;
    }
}

double fc_moments_mean(const fc_moments *moments) {
    uint64_t wide[WIDE_LIMBS] = {0};
    int exponent = 0;
    bool is_negative = net_sum(moments, wide + GUARD_LIMBS);
    divide(wide, moments->count);
    double digits = leading_digits(wide, &exponent);
    return ldexp(is_negative ? -digits : digits, exponent + UNIT_EXPONENT);
}

/* The variance is (n * the sum of squares - the square of the sum) / n^2. */
double fc_moments_deviation(const fc_moments *moments) {
    uint64_t sum[FC_SUM_LIMBS];
    uint64_t square[WIDE_LIMBS] = {0};
    uint64_t wide[WIDE_LIMBS] = {0};
    int exponent = 0;
    net_sum(moments, sum);
    multiply(sum, FC_SUM_LIMBS, sum, FC_SUM_LIMBS, square + GUARD_LIMBS);
    multiply(moments->squares, FC_SQUARE_LIMBS, &moments->count, 1, wide + GUARD_LIMBS);
    subtract(wide, square, WIDE_LIMBS);
    divide(wide, moments->count);
    divide(wide, moments->count);
    double root = sqrt(leading_digits(wide, &exponent));
    return ldexp(root, exponent / 2 + UNIT_EXPONENT);
}

static void save_limbs(const uint64_t *limbs, size_t size, fc_block_writer *writer) {
    for (size_t i = 0; i < size; i++)
        fc_put_number(writer, limbs[i]);
}

void fc_moments_save(const fc_moments *moments, fc_block_writer *writer) {
    fc_put_number(writer, moments->count);
    fc_put_number(writer, fc_load64(&moments->lowest));
    fc_put_number(writer, fc_load64(&moments->highest));
    save_limbs(moments->sums[0], FC_SUM_LIMBS, writer);
    save_limbs(moments->sums[1], FC_SUM_LIMBS, writer);
    save_limbs(moments->squares, FC_SQUARE_LIMBS, writer);
}

static void merge_limbs(uint64_t *limbs, size_t size, fc_block_reader *reader) {
    for (size_t i = 0; i < size; i++)
        add_at(limbs, size, i, fc_take_number(reader));
}

void fc_moments_merge(fc_moments *moments, fc_block_reader *reader) {
    uint64_t count = fc_take_number(reader);
    double lowest = double_of(fc_take_number(reader));
    double highest = double_of(fc_take_number(reader));
    if (count > 0)
        widen_range(moments, lowest, highest, count);
    merge_limbs(moments->sums[0], FC_SUM_LIMBS, reader);
    merge_limbs(moments->sums[1], FC_SUM_LIMBS, reader);
    merge_limbs(moments->squares, FC_SQUARE_LIMBS, reader);
}
