/* Times in a stated format. The directives are strptime's, with Python's %f. strptime itself is of
 * no use here: it follows the locale and the time zone, and drops parts without saying so. */
#pragma once

#include <stdint.h>

#include "base/text.h"

typedef enum {
    FC_TIME_YEAR,
    FC_TIME_CENTURY,
    FC_TIME_SHORT_YEAR,
    FC_TIME_MONTH,
    FC_TIME_DAY,
    FC_TIME_DAY_OF_YEAR,
    FC_TIME_SUNDAY_WEEK,
    FC_TIME_MONDAY_WEEK,
    FC_TIME_WEEKDAY, /* Sunday is 0 or 7 */
    FC_TIME_HOUR,
    FC_TIME_HOUR_OF_12,
    FC_TIME_HALF_DAY, /* 1 after noon */
    FC_TIME_MINUTE,
    FC_TIME_SECOND,
    FC_TIME_OFFSET,   /* in seconds */
    FC_TIME_UNIX,     /* seconds since 1970 */
    FC_TIME_FRACTION, /* its value is dropped */
    FC_TIME_PARTS,
} fc_time_part;

/* The numbers in a time's text. All zeros has none. */
typedef struct {
    unsigned present; /* a bit for each part */
    int64_t values[FC_TIME_PARTS];
    bool disagree; /* a part came twice, with two values */
} fc_time_parts;

static inline bool fc_time_has(const fc_time_parts *parts, fc_time_part part) {
    return (parts->present >> part & 1) != 0;
}

static inline void fc_time_set(fc_time_parts *parts, fc_time_part part, int64_t value) {
    parts->disagree |= fc_time_has(parts, part) && parts->values[part] != value;
    parts->present |= 1U << part;
    parts->values[part] = value;
}

/* Whether the whole text matches the format. */
bool fc_match_time(const char *format, fc_text text, fc_time_parts *parts);

/* NULL, or why the format cannot be used: it would read nothing, or drop a part that matters. */
const char *fc_time_format_fault(const char *format);
