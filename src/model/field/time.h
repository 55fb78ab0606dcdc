/* Text to UTC seconds. */
#pragma once

#include "model/field/time_format.h"

/* `format` is NULL for ISO 8601, "unix", or as in time_format.h. Returns NULL, or what is
 * wrong, worded to follow the quoted text. A fraction of a second is dropped. */
const char *fc_parse_time(const char *format, fc_text text, int64_t *seconds);
