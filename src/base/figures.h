/* Numbers as text, mostly for a person to read. Each function returns `out`, and a macro's result
 * lives until the end of the enclosing block. */
#pragma once

#include <stdint.h>

enum { FC_FIGURE_BYTES = 48, FC_USUAL_DIGITS = 4 };

/* "1,234,567". */
char *fc_grouped(uint64_t count, char out[FC_FIGURE_BYTES]);
#define FC_GROUPED(count) fc_grouped((uint64_t)(count), (char[FC_FIGURE_BYTES]){0})

/* A hash as stored files hold it: "00c0ffee00c0ffee". */
enum { FC_HEX_DIGITS = 16 };
char *fc_hex(uint64_t hash, char out[FC_HEX_DIGITS + 1]);
#define FC_HEX(hash) fc_hex(hash, (char[FC_HEX_DIGITS + 1]){0})

/* To so many significant digits, but with all of its whole part: "0.1235", "123,457". */
char *fc_rounded(double number, int digits, char out[FC_FIGURE_BYTES]);
#define FC_ROUNDED(number, digits) fc_rounded(number, digits, (char[FC_FIGURE_BYTES]){0})
/* The usual digits, or as many more as show that two numbers differ. */
int fc_digits_to_tell(double one, double other);

/* Of a fraction: "4%", "0.13%", "99.97%". Only 0 and 1 give "0%" and "100%". */
char *fc_percent(double fraction, char out[FC_FIGURE_BYTES]);
#define FC_PERCENT(fraction) fc_percent(fraction, (char[FC_FIGURE_BYTES]){0})
