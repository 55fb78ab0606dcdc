/* Text to UTC seconds. */
#ifndef FEATCOL_FIELD_TIME_H
#define FEATCOL_FIELD_TIME_H

#include "base/arena.h"

/* `format` is NULL for ISO 8601, "unix", or strptime's with Python's %f. Returns NULL, or what is
 * wrong, worded to follow the quoted text. A fraction of a second is dropped. */
const char *fc_parse_time(const char *format, fc_text text, fc_arena *arena, int64_t *seconds);

/* NULL, or why the format cannot be used. */
const char *fc_time_format_fault(const char *format);

#endif
