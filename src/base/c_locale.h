/* The program around the core may have set any locale, and no result may depend on that. */
#pragma once

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The C library has this one built in, so it cannot fail and need not be freed. */
static inline locale_t fc_c_locale(void) {
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* vsnprintf, with a point for the decimal mark. */
__attribute__((format(printf, 3, 0))) static inline int
fc_vformat(char *out, size_t capacity, const char *format, va_list arguments) {
    locale_t callers = uselocale(fc_c_locale());
    int size = vsnprintf(out, capacity, format, arguments);
    uselocale(callers);
    return size;
}

/* Likewise snprintf, for text that is known to fit. */
__attribute__((format(printf, 3, 4))) static inline void fc_format_into(char *out, size_t capacity,
                                                                        const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fc_vformat(out, capacity, format, arguments);
    va_end(arguments);
}

/* strerror, in English like the message around it. */
static inline const char *fc_errno_text(int code) {
    return strerror_l(code, fc_c_locale());
}
