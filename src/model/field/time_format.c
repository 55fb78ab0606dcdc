#include "model/field/time_format.h"

#include "base/cpu.h"
#include "base/error.h"
#include "model/field/parse.h"

static const char *const MONTHS[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const WEEKDAYS[] = {"sunday",   "monday", "tuesday",  "wednesday",
                                       "thursday", "friday", "saturday", NULL};
static const char *const HALF_DAYS[] = {"am", "pm", NULL};

typedef struct directive {
    /* NULL for one that stands for `expansion`, or that is unknown. */
    bool (*take)(const struct directive *self, fc_text *rest, int64_t *value);
    fc_time_part part;
    int digits;
    int64_t low, high;
    const char *const *names; /* from `low` on */
    const char *expansion;
} directive;

static bool take_byte(fc_text *rest, char byte) {
    bool is_next = rest->size > 0 && rest->data[0] == byte;
    *rest = fc_text_after(*rest, is_next);
    return is_next;
}

/* Stops where one more digit could only be too much, so that "%m%d" reads 35 as 5 March. */
static size_t take_digits(fc_text *rest, size_t most, int64_t high, int64_t *value) {
    size_t count = 0;
    for (*value = 0;
         count < FC_MIN(most, rest->size) && fc_is_digit(rest->data[count]) && *value * 10 <= high;
         count++)
        *value = *value * 10 + rest->data[count] - '0';
    *rest = fc_text_after(*rest, count);
    return count;
}

static inline bool take_number(const directive *self, fc_text *rest, int64_t *value) {
    *rest = fc_text_past_spaces(*rest);
    return take_digits(rest, (size_t)self->digits, self->high, value) > 0 && *value >= self->low &&
           *value <= self->high;
}

/* In full, or else its first three letters. */
static inline bool take_name(const directive *self, fc_text *rest, int64_t *value) {
    const char initial = (char)(rest->size > 0 ? fc_lower(rest->data[0]) : 0);
    for (const char *const *name = self->names; *name != NULL; name++) {
        if (**name != initial)
            continue;
        size_t size = 1;
        while (size < rest->size && (*name)[size] != '\0' &&
               (*name)[size] == fc_lower(rest->data[size]))
            size++;
        bool is_whole = (*name)[size] == '\0';
        if (is_whole || size >= 3) {
            *rest = fc_text_after(*rest, is_whole ? size : 3);
            *value = self->low + (name - self->names);
            return true;
        }
    }
    return false;
}

/* Z, +01, +0130 or +01:30 */
static bool take_offset(const directive *self, fc_text *rest, int64_t *value) {
    (void)self;
    *rest = fc_text_past_spaces(*rest);
    if (take_byte(rest, 'Z'))
        return true;
    bool is_west = take_byte(rest, '-');
    int64_t hours = 0;
    int64_t minutes = 0;
    if ((!is_west && !take_byte(rest, '+')) || take_digits(rest, 2, 99, &hours) != 2)
        return false;
    (void)take_byte(rest, ':');
    size_t digits = take_digits(rest, 2, 99, &minutes);
    *value = (is_west ? -60 : 60) * (hours * 60 + minutes);
    return digits != 1 && hours < 24 && minutes < 60;
}

static bool take_fraction(const directive *self, fc_text *rest, int64_t *value) {
    (void)self, (void)value;
    const size_t digits = fc_count_digits(*rest);
    *rest = fc_text_after(*rest, digits);
    return digits > 0;
}

static const directive DIRECTIVES[128] = {
    ['Y'] = {take_number, FC_TIME_YEAR, 4, 0, 9999},
    ['C'] = {take_number, FC_TIME_CENTURY, 2, 0, 99},
    ['y'] = {take_number, FC_TIME_SHORT_YEAR, 2, 0, 99},
    ['m'] = {take_number, FC_TIME_MONTH, 2, 1, 12},
    ['b'] = {take_name, FC_TIME_MONTH, .low = 1, .names = MONTHS},
    ['d'] = {take_number, FC_TIME_DAY, 2, 1, 31},
    ['j'] = {take_number, FC_TIME_DAY_OF_YEAR, 3, 1, 366},
    ['U'] = {take_number, FC_TIME_SUNDAY_WEEK, 2, 0, 53},
    ['W'] = {take_number, FC_TIME_MONDAY_WEEK, 2, 0, 53},
    ['w'] = {take_number, FC_TIME_WEEKDAY, 1, 0, 6},
    ['u'] = {take_number, FC_TIME_WEEKDAY, 1, 1, 7},
    ['a'] = {take_name, FC_TIME_WEEKDAY, .names = WEEKDAYS},
    ['H'] = {take_number, FC_TIME_HOUR, 2, 0, 23},
    ['I'] = {take_number, FC_TIME_HOUR_OF_12, 2, 1, 12},
    ['p'] = {take_name, FC_TIME_HALF_DAY, .names = HALF_DAYS},
    ['M'] = {take_number, FC_TIME_MINUTE, 2, 0, 59},
    ['S'] = {take_number, FC_TIME_SECOND, 2, 0, 61},
    ['s'] = {take_number, FC_TIME_UNIX, 17, 0, INT64_MAX / 100},
    ['z'] = {take_offset, FC_TIME_OFFSET},
    ['f'] = {take_fraction, FC_TIME_FRACTION},
    ['A'] = {.expansion = "%a"},
    ['B'] = {.expansion = "%b"},
    ['h'] = {.expansion = "%b"},
    ['e'] = {.expansion = "%d"},
    ['k'] = {.expansion = "%H"},
    ['l'] = {.expansion = "%I"},
    ['P'] = {.expansion = "%p"},
    ['n'] = {.expansion = " "},
    ['t'] = {.expansion = " "},
    ['c'] = {.expansion = "%a %b %d %H:%M:%S %Y"},
    ['D'] = {.expansion = "%m/%d/%y"},
    ['x'] = {.expansion = "%m/%d/%y"},
    ['F'] = {.expansion = "%Y-%m-%d"},
    ['r'] = {.expansion = "%I:%M:%S %p"},
    ['R'] = {.expansion = "%H:%M"},
    ['T'] = {.expansion = "%H:%M:%S"},
    ['X'] = {.expansion = "%H:%M:%S"},
};

/* From the byte after a "%" to its letter, past what only matters in printing: "%-d", "%02d",
 * "%Od". */
static const char *find_letter(const char *at, int *width) {
    *width = 0;
    if (*at >= 'a' || (*at >= 'F' && *at <= 'N') || (*at >= 'P' && *at <= 'Z'))
        return at;
    while (*at == '_' || *at == '-' || *at == '0' || *at == '^' || *at == '#')
        at++;
    for (*width = 0; fc_is_digit(*at); at++)
        *width = FC_MIN(*width, 99) * 10 + *at - '0';
    return at + (*at == 'E' || *at == 'O');
}

static const directive *directive_of(char letter) {
    return &DIRECTIVES[(uint8_t)letter < FC_COUNT(DIRECTIVES) ? (uint8_t)letter : 0];
}

static bool match(const char *format, fc_text *text, fc_time_parts *parts);

static bool match_other(char letter, fc_text *rest, fc_time_parts *parts, int64_t *value) {
    const directive *found = directive_of(letter);
    return found->expansion != NULL ? match(found->expansion, rest, parts)
           : found->take != NULL    ? found->take(found, rest, value)
                                    : letter == '%' && take_byte(rest, '%');
}

/* Numbers and names are taken inline, and all else from a copy, so that `rest` stays in registers.
 */
FC_ALWAYS_INLINE bool match_directive(char letter, fc_text *rest, fc_time_parts *parts) {
    const directive *found = directive_of(letter);
    int64_t value = 0;
    bool matches = false;
    if (found->take == take_number || found->take == take_name) {
        matches = found->take == take_number ? take_number(found, rest, &value)
                                             : take_name(found, rest, &value);
    } else {
        fc_text copy = *rest;
        int64_t other = 0;
        matches = match_other(letter, &copy, parts, &other);
        *rest = copy;
        value = other;
    }
    if (matches && found->take != NULL)
        fc_time_set(parts, found->part, found->part == FC_TIME_WEEKDAY ? value % 7 : value);
    return matches;
}

static bool match(const char *format, fc_text *text, fc_time_parts *parts) {
    fc_text rest = *text;
    for (; *format != '\0'; format++) {
        if (*format == '%') {
            format = find_letter(format + 1, &(int){0});
            if (!match_directive(*format, &rest, parts))
                return false;
        } else if (fc_is_space(*format)) {
            rest = fc_text_past_spaces(rest);
        } else if (!take_byte(&rest, *format)) {
            return false;
        }
    }
    *text = rest;
    return true;
}

bool fc_match_time(const char *format, fc_text text, fc_time_parts *parts) {
    return match(format, &text, parts) && text.size == 0;
}

/* Widths are ignored, which does harm only where no separator ends the number. */
static bool may_begin_with_digit(const char *format) {
    return *format == '%' || fc_is_digit(*format);
}

/* Marks the parts that the format has. Returns NULL, or what is wrong with a directive. */
static const char *list_parts(const char *format, fc_time_parts *parts) {
    for (int width = 0; (format = strchr(format, '%')) != NULL; format++) {
        const char letter = *(format = find_letter(format + 1, &width));
        const directive *found = directive_of(letter);
        if (letter == 'Z')
            return "%Z would ignore the time zone; use %z for offsets, or write the zone's name "
                   "itself if it is UTC";
        if (letter == 'G' || letter == 'g' || letter == 'V')
            return "ISO weeks (%G, %g and %V) cannot be read; use a date with a month and a day";
        if (width > 0 && width < found->digits && may_begin_with_digit(format + 1))
            return "a width cannot shorten a number; for a year of two digits, write %y";
        if (found->expansion != NULL)
            (void)list_parts(found->expansion, parts);
        else if (found->take != NULL)
            fc_time_set(parts, found->part, 0);
        else if (letter != '%')
            return "\"format\" has a directive that strptime does not know; for a percent sign, "
                   "write %%";
    }
    return NULL;
}

#define HAS(part) fc_time_has(parts, FC_TIME_##part)

static const char *date_fault(const fc_time_parts *parts) {
    bool has_year = HAS(YEAR) || HAS(SHORT_YEAR);
    bool has_week = HAS(SUNDAY_WEEK) || HAS(MONDAY_WEEK);
    bool names_day = HAS(DAY_OF_YEAR) || (HAS(MONTH) && HAS(DAY));
    if (HAS(CENTURY) && !HAS(SHORT_YEAR))
        return "%C is only half of a year; follow it with %y, or write %Y";
    if (has_week && !names_day && !(has_year && HAS(WEEKDAY)))
        return "a week (%U or %W) is no date without a year and a weekday; add those, or read the "
               "cell as a word";
    if (HAS(WEEKDAY) && !has_week && !names_day && !HAS(DAY))
        return "a weekday would be ignored without a date; read it as a word, or with \"map\"";
    if (has_year && HAS(DAY) && !names_day && !has_week)
        return "\"format\" has a year and a day but no month; a month is %m, and %M is minutes";
    return NULL;
}

static const char *clock_fault(const fc_time_parts *parts) {
    if (HAS(HALF_DAY) && !HAS(HOUR_OF_12))
        return "%p would be ignored after an hour from 0 to 23; write the hour as %I";
    if (HAS(HOUR_OF_12) && !HAS(HALF_DAY))
        return "%I cannot tell morning from afternoon; add %p, or write the hour as %H";
    if ((HAS(HOUR) || HAS(HOUR_OF_12)) && HAS(SECOND) && !HAS(MINUTE))
        return "\"format\" has hours and seconds but no minutes; minutes are %M, and %m is a month";
    if (HAS(UNIX) && (parts->present & ((1U << FC_TIME_OFFSET) - 1)) != 0)
        return "%s is a whole time, so other parts would be ignored; keep only %f and %z beside it";
    return NULL;
}

const char *fc_time_format_fault(const char *format) {
    fc_time_parts parts = {0};
    const char *fault = list_parts(format, &parts);
    if (fault == NULL && parts.present == 0 && strcmp(format, "unix") != 0)
        return "\"format\" has no directive; write \"unix\", or one for strptime such as "
               "\"%y%m%d%H\"";
    fault = fault != NULL ? fault : date_fault(&parts);
    return fault != NULL ? fault : clock_fault(&parts);
}
