/* Times. The input is a format, a line end and a cell; an empty format means ISO 8601. */
#include "model/field/time.h"

#include <stdlib.h>
#include <time.h>

#include "base/hash.h"
#include "fuzz.h"

enum { LONGEST_PRINTED_TIME = 256 };

/* From 1970 to 2068, which %y can tell apart. */
static const uint64_t SPAN_SECONDS = UINT64_C(99) * 365 * 86400;

/* Only formats such as "%d/%m %H": with flags, or with parts side by side, strftime may print one
 * text for two times. It lacks %f, and its %s follows the time zone. */
static bool is_plain(const char *format) {
    for (; *format == '%' && format[1] != '\0' && strchr("_-^#EOfs", format[1]) == NULL &&
           !fc_is_digit(format[1]);
         format += 3) {
        if (format[2] == '\0')
            return true;
        if (strchr(" /,", format[2]) == NULL)
            return false;
    }
    return false;
}

static fc_text print(const char *format, time_t seconds, char out[LONGEST_PRINTED_TIME]) {
    struct tm parts;
    return (fc_text){out, strftime(out, LONGEST_PRINTED_TIME, format, gmtime_r(&seconds, &parts))};
}

/* What the C library prints in a format with a year must be read, as a time that prints alike. */
static void check_round_trip(const char *format, time_t seconds) {
    fc_text printed = print(format, seconds, (char[LONGEST_PRINTED_TIME]){0});
    int64_t read = 0;
    if (printed.size == 0)
        return;
    const char *fault = fc_parse_time(format, printed, &read);
    fuzz_expect(fault == NULL, fault);
    fuzz_expect(fc_text_equal(printed, print(format, read, (char[LONGEST_PRINTED_TIME]){0})),
                "a part of the time is lost");
}

static void check(const char *format, fc_text cell) {
    int64_t seconds = 0;
    if (*format != '\0' && fc_time_format_fault(format) != NULL)
        return;
    (void)fc_parse_time(*format != '\0' ? format : NULL, cell, &seconds);
    if (is_plain(format) && strpbrk(format, "YyFDxc") != NULL)
        check_round_trip(format, (time_t)(fc_xxh3(cell.data, cell.size, 0) % SPAN_SECONDS));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fc_text input = {(const char *)data, size};
    const char *end = memchr(data, '\n', size);
    /* Of its exact size, so that a read past its end is caught. */
    char *format = end != NULL ? strndup(input.data, (size_t)(end - input.data)) : NULL;
    if (format != NULL)
        check(format, fc_text_after(input, (size_t)(end - input.data) + 1));
    free(format);
    return 0;
}
