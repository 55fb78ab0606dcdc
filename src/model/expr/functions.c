#include "model/expr/functions.h"

#include <math.h>

#include "model/expr/log1p.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, THURSDAY = 3 };

/* Python's %: the result has the divisor's sign. */
static double remainder_of(double a, double b) {
    double rest = fmod(a, b);
    return rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/* For a time that fits an integer. */
static inline double clock_part(double seconds, int64_t period, int64_t unit) {
    int64_t part = ((int64_t)floor(seconds) % period + period) % period / unit;
    return (double)part;
}

/* NaN outside the years 1 to 9999, where the number is more likely milliseconds than a date. The
 * year is counted from March, which puts the leap day last. gmtime_r would take a lock. */
static double date_part(fc_op op, double seconds) {
    if (!(seconds >= -62135596800 && seconds < 253402300800))
        return NAN;
    if (op == FC_OP_HOUR || op == FC_OP_MINUTE)
        return op == FC_OP_HOUR ? clock_part(seconds, DAY, HOUR)
                                : clock_part(seconds, HOUR, MINUTE);
    if (op == FC_OP_WEEKDAY)
        return clock_part(seconds + THURSDAY * DAY, (int64_t)7 * DAY, DAY);
    int64_t quarter_days = 4 * ((int64_t)floor(seconds / DAY) + 719468) + 3;
    int64_t century = quarter_days / 146097;
    int64_t of_century = quarter_days % 146097 | 3;
    int64_t day_of_year = of_century % 1461 / 4;
    int64_t month = (5 * day_of_year + 2) / 153;
    int64_t part = op == FC_OP_YEAR    ? 100 * century + of_century / 1461 + (month >= 10)
                   : op == FC_OP_MONTH ? (month + 2) % 12 + 1
                                       : day_of_year - (153 * month + 2) / 5 + 1;
    return (double)part;
}

/* 1 or 0, unless an operand is NaN: that is passed on, so that `0 / 0 > 1` is a bad row. */
static inline double truth(bool holds, double a, double b) {
    return isunordered(a, b) ? NAN : holds ? 1.0 : 0.0;
}

#define EACH(op, RESULT)                                                                           \
    case op:                                                                                       \
        for (size_t i = 0; i < count; i++) {                                                       \
            double a = numbers[i];                                                                 \
            numbers[i] = (RESULT);                                                                 \
        }                                                                                          \
        break

FC_VECTORISED void fc_apply_unary(fc_op op, fc_kind kind, double *numbers, size_t count) {
    if (op == FC_OP_LOG1P && kind == FC_KIND_FLOAT32) {
        fc_log1p_for_float32(numbers, count);
        return;
    }
    switch (op) {
        EACH(FC_OP_NEGATE, -a);
        EACH(FC_OP_NOT, truth(a == 0, a, a));
        EACH(FC_OP_ABS, fabs(a));
        EACH(FC_OP_SQRT, sqrt(a));
        EACH(FC_OP_EXP, exp(a));
        EACH(FC_OP_LOG, log(a));
        EACH(FC_OP_LOG1P, log1p(a));
        EACH(FC_OP_LOG2, log2(a));
        EACH(FC_OP_LOG10, log10(a));
        EACH(FC_OP_SIN, sin(a));
        EACH(FC_OP_COS, cos(a));
        EACH(FC_OP_FLOOR, floor(a));
        EACH(FC_OP_CEIL, ceil(a));
        EACH(FC_OP_ROUND, rint(a));
    default:
        for (size_t i = 0; i < count; i++)
            numbers[i] = date_part(op, numbers[i]);
    }
}

#define EACH_PAIR(op, RESULT)                                                                      \
    case op:                                                                                       \
        for (size_t i = 0; i < count; i++) {                                                       \
            double a = left[i];                                                                    \
            double b = right[i];                                                                   \
            left[i] = (RESULT);                                                                    \
        }                                                                                          \
        break

FC_VECTORISED void fc_apply_binary(fc_op op, double *restrict left, const double *restrict right,
                                   size_t count) {
    switch (op) {
        EACH_PAIR(FC_OP_ADD, a + b);
        EACH_PAIR(FC_OP_SUBTRACT, a - b);
        EACH_PAIR(FC_OP_MULTIPLY, a * b);
        EACH_PAIR(FC_OP_DIVIDE, a / b);
        EACH_PAIR(FC_OP_REMAINDER, remainder_of(a, b));
        EACH_PAIR(FC_OP_POWER, pow(a, b));
        /* As in NumPy, and unlike fmin and fmax, a NaN is passed on. */
        EACH_PAIR(FC_OP_MIN, ((a <= b) | (a != a)) ? a : b);
        EACH_PAIR(FC_OP_MAX, ((a >= b) | (a != a)) ? a : b);
        EACH_PAIR(FC_OP_LESS, truth(a < b, a, b));
        EACH_PAIR(FC_OP_LESS_EQUAL, truth(a <= b, a, b));
        EACH_PAIR(FC_OP_GREATER, truth(a > b, a, b));
        EACH_PAIR(FC_OP_GREATER_EQUAL, truth(a >= b, a, b));
        EACH_PAIR(FC_OP_EQUAL, truth(a == b, a, b));
        EACH_PAIR(FC_OP_NOT_EQUAL, truth(a != b, a, b));
        EACH_PAIR(FC_OP_AND, a == 0 ? 0 : truth(b != 0, a, b));
        EACH_PAIR(FC_OP_OR, a != 0 ? truth(true, a, a) : truth(b != 0, b, b));
    default:
        break;
    }
}

FC_VECTORISED void fc_round_to_float32(double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)numbers[i];
}

FC_VECTORISED bool fc_all_finite(const double *numbers, size_t count) {
    int64_t others = 0;
    for (size_t i = 0; i < count; i++)
        others |= !(fabs(numbers[i]) < INFINITY);
    return others == 0;
}
