#include "base/figures.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/c_locale.h"

/* Copies a number with commas in its whole part. */
static char *group(const char *plain, char *out) {
    char *to = out;
    if (*plain == '-')
        *to++ = *plain++;
    for (size_t left = strspn(plain, "0123456789"); left > 0; left--) {
        *to++ = *plain++;
        if (left > 1 && left % 3 == 1)
            *to++ = ',';
    }
    stpcpy(to, plain);
    return out;
}

char *fc_grouped(uint64_t count, char out[FC_FIGURE_BYTES]) {
    char plain[FC_FIGURE_BYTES];
    fc_format_into(plain, sizeof plain, "%" PRIu64, count);
    return group(plain, out);
}

char *fc_hex(uint64_t hash, char out[FC_HEX_DIGITS + 1]) {
    fc_format_into(out, FC_HEX_DIGITS + 1, "%0*" PRIx64, FC_HEX_DIGITS, hash);
    return out;
}

char *fc_rounded(double number, int digits, char out[FC_FIGURE_BYTES]) {
    char plain[FC_FIGURE_BYTES];
    fc_format_into(plain, sizeof plain, "%.*g", digits, number + 0.0);
    if (strchr(plain, '+') != NULL && fabs(number) < 1e15)
        fc_format_into(plain, sizeof plain, "%.0f", number);
    return group(plain, out);
}

int fc_digits_to_tell(double one, double other) {
    int digits = FC_USUAL_DIGITS;
    while (one != other && digits < DBL_DECIMAL_DIG &&
           strcmp(FC_ROUNDED(one, digits), FC_ROUNDED(other, digits)) == 0)
        digits++;
    return digits;
}

char *fc_percent(double fraction, char out[FC_FIGURE_BYTES]) {
    const double percent = 100 * fraction;
    if (percent > 0 && percent < 0.01)
        stpcpy(out, "<0.01%");
    else if (percent > 99 && percent < 100)
        fc_format_into(out, FC_FIGURE_BYTES, "%.4g%%", fmin(percent, 99.99));
    else
        fc_format_into(out, FC_FIGURE_BYTES, "%.*g%%", percent < 100 ? 2 : 3, percent);
    return out;
}
