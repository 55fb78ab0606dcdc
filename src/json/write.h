/* Writing JSON. cJSON's own printer drops digits, and passes invalid UTF-8 through. */
#ifndef FEATCOL_JSON_WRITE_H
#define FEATCOL_JSON_WRITE_H

#include "base/buffer.h"

/* In quotes. A byte that is not valid UTF-8 becomes \udcXX, which Python's "surrogateescape"
 * turns back into the byte, so nothing is lost. */
void fc_json_write_string(fc_buffer *out, fc_text text);

#endif
