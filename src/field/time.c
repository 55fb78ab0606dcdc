#include "field/time.h"

#include <math.h>
#include <time.h>

#include "base/digits.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400 };

/* Days since 1970 in the Gregorian calendar. timegm is slow, takes a lock, and accepts 30 February.
 */
static bool days_of(int64_t year, int month, int day, int64_t *days) {
    static const int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (year < 1 || month < 1 || month > 12)
        return false;
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int64_t past = year - 1;
    *days = past * 365 + past / 4 - past / 100 + past / 400 - 719162 + before_month[month - 1] +
            (leap && month > 2) + day - 1;
    return day >= 1 && day <= before_month[month] - before_month[month - 1] + (leap && month == 2);
}

static const char *seconds_of(const struct tm *time, int64_t *seconds) {
    int64_t days = 0;
    if (!days_of((int64_t)time->tm_year + 1900, time->tm_mon + 1, time->tm_mday, &days) ||
        time->tm_hour > 23 || time->tm_min > 59 || time->tm_sec > 60)
        return "is no date or time that exists; check the field's \"format\"";
    *seconds = days * DAY + (time->tm_hour * HOUR + time->tm_min * MINUTE + time->tm_sec) -
               time->tm_gmtoff;
    return NULL;
}

static bool take_one_of(fc_text *rest, const char *bytes) {
    if (rest->size == 0 || rest->data[0] == '\0' || strchr(bytes, rest->data[0]) == NULL)
        return false;
    *rest = fc_text_after(*rest, 1);
    return true;
}

static bool take_number(fc_text *rest, size_t fewest, size_t most, int *value) {
    size_t count = 0;
    for (*value = 0; count < FC_MIN(most, rest->size) && fc_is_digit(rest->data[count]); count++)
        *value = *value * 10 + rest->data[count] - '0';
    *rest = fc_text_after(*rest, count);
    return count >= fewest;
}

/* The year comes first, so slashes and single digits leave no doubt either. */
static bool take_date(fc_text *rest, struct tm *time) {
    if (!take_number(rest, 4, 4, &time->tm_year))
        return false;
    bool marked = take_one_of(rest, "-/.");
    bool ok = take_number(rest, marked ? 1 : 2, 2, &time->tm_mon) &&
              (!marked || take_one_of(rest, "-/.")) &&
              take_number(rest, marked ? 1 : 2, 2, &time->tm_mday);
    time->tm_year -= 1900;
    time->tm_mon -= 1;
    return ok;
}

/* The next part of a clock time, with a colon or without, if there is one. */
static bool take_part(fc_text *rest, int *value) {
    if (!take_one_of(rest, ":") && (rest->size == 0 || !fc_is_digit(rest->data[0])))
        return true;
    return take_number(rest, 2, 2, value);
}

static bool take_clock(fc_text *rest, struct tm *time) {
    if (!take_number(rest, 1, 2, &time->tm_hour) || !take_part(rest, &time->tm_min))
        return false;
    size_t before_seconds = rest->size;
    if (!take_part(rest, &time->tm_sec))
        return false;
    if (rest->size < before_seconds && take_one_of(rest, ".,"))
        while (take_one_of(rest, "0123456789"))
            continue;
    return true;
}

static bool is_zone(fc_text rest, struct tm *time) {
    rest = fc_text_trim(rest);
    if (rest.size == 0 || fc_text_equal_ignoring_case(rest, fc_text_of("Z")) ||
        fc_text_equal_ignoring_case(rest, fc_text_of("UTC")))
        return true;
    long sign = rest.data[0] == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    bool ok =
        take_one_of(&rest, "+-") && take_number(&rest, 2, 2, &hours) && take_part(&rest, &minutes);
    time->tm_gmtoff = sign * (hours * HOUR + minutes * MINUTE);
    return ok && rest.size == 0 && hours < 24 && minutes < 60;
}

static const char *parse_iso(fc_text text, int64_t *seconds) {
    struct tm time = {0};
    if (!take_date(&text, &time) ||
        (text.size > 0 &&
         !(take_one_of(&text, "Tt ") && take_clock(&text, &time) && is_zone(text, &time))))
        return "is not an ISO 8601 time; give the field a \"format\", such as \"%d/%m/%Y %H:%M\" "
               "or \"unix\"";
    return seconds_of(&time, seconds);
}

static const char *parse_unix(fc_text text, int64_t *seconds) {
    double number = 0;
    if (fc_read_float64(text.data, text.size, &number) != FC_DIGITS_OK ||
        !(fabs(number) < 0x1p53) ||
        memchr(text.data, 'E', text.size) != NULL) /* 1.7E+09 is a spreadsheet's rounding */
        return "is not a count of seconds written in full";
    *seconds = (int64_t)floor(number);
    return NULL;
}

/* Where the directive stands in the format, or NULL. */
static const char *find_directive(const char *format, char letter) {
    for (; (format = strchr(format, '%')) != NULL && format[1] != '\0'; format += 2)
        if (format[1] == letter)
            return format;
    return NULL;
}

static const char *parse_formatted(const char *format, fc_text text, fc_arena *arena,
                                   int64_t *seconds) {
    struct tm time = {.tm_mday = 1};
    const char *start = fc_arena_copy(arena, text);
    const char *rest = start;
    const char *fraction = find_directive(format, 'f');
    if (rest != NULL && fraction != NULL) {
        const char *before = fc_arena_copy(arena, (fc_text){format, (size_t)(fraction - format)});
        rest = before != NULL ? strptime(rest, before, &time) : NULL;
        rest = rest != NULL && fc_is_digit(*rest) ? rest + strspn(rest, "0123456789") : NULL;
        format = fraction + 2;
    }
    if (rest == NULL || strptime(rest, format, &time) != start + text.size)
        return "does not match the field's \"format\"";
    if (time.tm_year < 1000 - 1900)
        return "has a year of fewer than four digits; for two, write %y in the field's \"format\"";
    return seconds_of(&time, seconds);
}

const char *fc_parse_time(const char *format, fc_text text, fc_arena *arena, int64_t *seconds) {
    return format == NULL                ? parse_iso(text, seconds)
           : strcmp(format, "unix") == 0 ? parse_unix(text, seconds)
                                         : parse_formatted(format, text, arena, seconds);
}

const char *fc_time_format_fault(const char *format) {
    if (strcmp(format, "unix") != 0 && strchr(format, '%') == NULL)
        return "\"format\" has no directive; write \"unix\", or one for strptime such as "
               "\"%y%m%d%H\"";
    if (find_directive(format, 'Z') != NULL)
        return "%Z would ignore the time zone; use %z for offsets, or write the zone's name itself "
               "if it is UTC";
    if (find_directive(format, 'G') || find_directive(format, 'g') || find_directive(format, 'V'))
        return "ISO weeks (%G, %g and %V) cannot be read; use a date with a month and a day";
    if (find_directive(format, 'p') &&
        (find_directive(format, 'H') || find_directive(format, 'T') || find_directive(format, 'R')))
        return "%p would be ignored after an hour from 0 to 23; write the hour as %I";
    const char *fraction = find_directive(format, 'f');
    if (fraction != NULL && find_directive(fraction, 'p') != NULL)
        return "%p cannot follow %f";
    return NULL;
}
