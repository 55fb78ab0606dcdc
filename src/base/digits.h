/* Numbers to and from decimal text, exactly and whatever the locale. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Room for any number that the printers write, and a NUL byte. */
enum { FC_DIGITS_BYTES = 32 };

/* Each writes the shortest text that reads back as the value, with no NUL, and returns its end. */
char *fc_print_int64(char *out, int64_t value);
char *fc_print_float32(char *out, float value);
char *fc_print_float64(char *out, double value);

typedef enum { FC_DIGITS_OK, FC_DIGITS_MALFORMED, FC_DIGITS_OUT_OF_RANGE } fc_digits_result;

/* Each reads the whole text, correctly rounded. Too small is as much out of range as too large. */
fc_digits_result fc_read_float32(const char *text, size_t size, float *value);
fc_digits_result fc_read_float64(const char *text, size_t size, double *value);

#ifdef __cplusplus
}
#else
static inline char *fc_float64_string(double value, char out[FC_DIGITS_BYTES]) {
    *fc_print_float64(out, value) = '\0';
    return out;
}

/* For messages. The result lives until the end of the enclosing block. */
#define FC_NUMBER(value) fc_float64_string(value, (char[FC_DIGITS_BYTES]){0})
#endif
