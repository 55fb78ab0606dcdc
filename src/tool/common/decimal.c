#include "tool/common/decimal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"

/* After the point, in scientific notation: enough for any float64. */
enum { MOST_DIGITS = 16 };

double fc_round_to_dtype(fc_dtype dtype, double value) {
    return dtype == FC_FLOAT16   ? fc_float16_value(fc_float16_of(value))
           : dtype == FC_FLOAT32 ? (float)value
                                 : value;
}

static bool reads_back(fc_dtype dtype, const char *text, double value) {
    if (dtype == FC_FLOAT32)
        return strtof_l(text, NULL, fc_c_locale()) == value;
    return fc_round_to_dtype(dtype, strtod_l(text, NULL, fc_c_locale())) == value;
}

int fc_shortest_decimal(fc_dtype dtype, double value, bool scientific, int most,
                        char out[FC_DECIMAL_BYTES]) {
    const char *format = scientific ? "%#.*Le" : "%#.*Lf";
    /* Above a power of two, floats lie twice as far apart as below it. So the middle of what reads
     * back as one is an eighth of a step up, and the shortest text may be nearest to that. */
    bool is_lopsided = fabs(frexp(value, &(int){0})) == 0.5;
    long double middle = value + (long double)value / (long double)FC_DTYPES[dtype].highest / 4;
    int digits = 0;
    for (; digits <= most; digits++) {
        for (int attempt = 0; attempt <= is_lopsided; attempt++) {
            fc_format_into(out, FC_DECIMAL_BYTES, format, digits, attempt ? middle : value);
            if (reads_back(dtype, out, value))
                return digits;
        }
    }
    fc_format_into(out, FC_DECIMAL_BYTES, format, --digits, (long double)value);
    char *end = strchrnul(out, 'e');
    char *kept = end;
    for (; kept[-1] == '0'; kept--)
        digits--;
    memmove(kept, end, strlen(end) + 1);
    return digits;
}

static void show_float(fc_dtype dtype, double value, char out[FC_DECIMAL_BYTES]) {
    int digits = fc_shortest_decimal(dtype, value, true, MOST_DIGITS, out);
    char *exponent = strchrnul(out, 'e');
    if (value == 0 || (fabs(value) >= 1e-4 && fabs(value) < 1e16)) {
        int decimals = digits - (int)strtol(exponent + 1, NULL, 10);
        fc_format_into(out, FC_DECIMAL_BYTES, "%.*Lf", decimals > 1 ? decimals : 1,
                       strtold_l(out, NULL, fc_c_locale()));
    } else if (digits == 0) {
        memmove(exponent - 1, exponent, strlen(exponent) + 1);
    }
}

char *fc_element_show(fc_dtype dtype, const void *elements, size_t index,
                      char out[FC_DECIMAL_BYTES]) {
    double value = fc_element_float64(dtype, elements, index);
    if (dtype == FC_BOOL)
        stpcpy(out, value != 0 ? "True" : "False");
    else if (!FC_DTYPES[dtype].is_float)
        (void)sprintf(out, "%" PRId64, fc_element_int64(dtype, elements, index));
    else if (!isfinite(value))
        stpcpy(out, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    else
        show_float(dtype, value, out);
    return out;
}
