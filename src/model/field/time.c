#include "model/field/time.h"

#include <math.h>
#include <time.h>

#include "base/digits.h"
#include "base/error.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400 };

static const char NO_SUCH_TIME[] = "is no date or time that exists; check the field's \"format\"";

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
        return NO_SUCH_TIME;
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
    if (rest.size == 0 || FC_SPELLS(rest, "Z", "UTC"))
        return true;
    long sign = rest.data[0] == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    bool ok =
        take_one_of(&rest, "+-") && take_number(&rest, 2, 2, &hours) && take_part(&rest, &minutes);
    time->tm_gmtoff = sign * (hours * HOUR + minutes * MINUTE);
    return ok && rest.size == 0 && hours < 24 && minutes < 60;
}

/* A month's name and a year of four digits leave no doubt, in either order. */
static bool take_named_date(fc_text *rest, struct tm *time) {
    static const char *const formats[] = {"%d %b %Y", "%b %d, %Y", "%b %d %Y", "%d-%b-%Y"};
    fc_text date = {rest->data, 0};
    for (size_t digits = 0; digits < 4 && date.size < rest->size; date.size++)
        digits = fc_is_digit(date.data[date.size]) ? digits + 1 : 0;
    for (size_t i = 0; i < FC_COUNT(formats); i++) {
        fc_time_parts parts = {0};
        if (!fc_match_time(formats[i], date, &parts) || parts.values[FC_TIME_YEAR] < 1000)
            continue;
        *time = (struct tm){.tm_year = (int)parts.values[FC_TIME_YEAR] - 1900,
                            .tm_mon = (int)parts.values[FC_TIME_MONTH] - 1,
                            .tm_mday = (int)parts.values[FC_TIME_DAY]};
        *rest = fc_text_after(*rest, date.size);
        return true;
    }
    return false;
}

static const char *parse_usual(fc_text text, int64_t *seconds) {
    struct tm time = {0};
    fc_text rest = text;
    if (!(take_date(&rest, &time) || (rest = text, take_named_date(&rest, &time))) ||
        (rest.size > 0 &&
         !(take_one_of(&rest, "Tt ") && take_clock(&rest, &time) && is_zone(rest, &time))))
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

#define HAS(part) fc_time_has(parts, FC_TIME_##part)
#define VALUE(part) (parts->values[FC_TIME_##part])

/* Works out the year and the hour from their halves. */
static void join_halves(fc_time_parts *parts) {
    int64_t century = HAS(CENTURY)              ? VALUE(CENTURY)
                      : HAS(YEAR)               ? VALUE(YEAR) / 100
                      : VALUE(SHORT_YEAR) >= 69 ? 19
                                                : 20;
    if (HAS(SHORT_YEAR))
        fc_time_set(parts, FC_TIME_YEAR, 100 * century + VALUE(SHORT_YEAR));
    if (HAS(HOUR_OF_12))
        fc_time_set(parts, FC_TIME_HOUR, VALUE(HOUR_OF_12) % 12 + 12 * VALUE(HALF_DAY));
    if (!HAS(YEAR))
        fc_time_set(parts, FC_TIME_YEAR, 1900);
}

/* Week 1 begins on the year's first Sunday or Monday. */
static int64_t day_of_year_by_week(const fc_time_parts *parts, int64_t new_year) {
    enum { THURSDAY = 4 }; /* day 0 */
    int64_t first_weekday = !HAS(SUNDAY_WEEK);
    int64_t week = HAS(SUNDAY_WEEK) ? VALUE(SUNDAY_WEEK) : VALUE(MONDAY_WEEK);
    int64_t before_week_one = ((first_weekday - THURSDAY - new_year) % 7 + 7) % 7;
    return before_week_one + 7 * (week - 1) + (VALUE(WEEKDAY) - first_weekday + 7) % 7 + 1;
}

/* Works out the month and the day from a day of the year or a week. Returns whether they exist. */
static bool find_month(fc_time_parts *parts) {
    bool by_week = (HAS(SUNDAY_WEEK) || HAS(MONDAY_WEEK)) && !(HAS(MONTH) && HAS(DAY));
    if (!by_week && !HAS(DAY_OF_YEAR))
        return true;
    int64_t new_year = 0;
    (void)days_of(VALUE(YEAR), 1, 1, &new_year);
    int64_t day = new_year - 1 +
                  (HAS(DAY_OF_YEAR) ? VALUE(DAY_OF_YEAR) : day_of_year_by_week(parts, new_year));
    for (int month = 12; month > 0; month--) {
        int64_t first = 0;
        if (days_of(VALUE(YEAR), month, 1, &first) && first <= day) {
            fc_time_set(parts, FC_TIME_MONTH, month);
            fc_time_set(parts, FC_TIME_DAY, day - first + 1);
            return true;
        }
    }
    return false;
}

static const char *parse_formatted(const char *format, fc_text text, int64_t *seconds) {
    fc_time_parts *parts = &(fc_time_parts){0};
    if (!fc_match_time(format, text, parts))
        return "does not match the field's \"format\"";
    if (HAS(UNIX)) { /* the same instant in every zone */
        *seconds = VALUE(UNIX);
        return NULL;
    }
    join_halves(parts);
    if (VALUE(YEAR) < 1000)
        return "has a year of fewer than four digits; for two, write %y in the field's \"format\"";
    if (!find_month(parts))
        return NO_SUCH_TIME;
    if (parts->disagree)
        return "has parts that contradict each other; check the field's \"format\", in which %m is "
               "a month and %M is minutes";
    return seconds_of(&(struct tm){.tm_year = (int)VALUE(YEAR) - 1900,
                                   .tm_mon = HAS(MONTH) ? (int)VALUE(MONTH) - 1 : 0,
                                   .tm_mday = HAS(DAY) ? (int)VALUE(DAY) : 1,
                                   .tm_hour = (int)VALUE(HOUR),
                                   .tm_min = (int)VALUE(MINUTE),
                                   .tm_sec = (int)VALUE(SECOND),
                                   .tm_gmtoff = VALUE(OFFSET)},
                      seconds);
}

const char *fc_parse_time(const char *format, fc_text text, int64_t *seconds) {
    return format == NULL                                  ? parse_usual(text, seconds)
           : *format == 'u' && strcmp(format, "unix") == 0 ? parse_unix(text, seconds)
                                                           : parse_formatted(format, text, seconds);
}
