/* The quoted items of a printed list. */
#pragma once

#include "base/arena.h"

/* Whether the text begins with a single or a double quote, or with Python 2's u'. */
bool fc_begins_literal(fc_text text);

/* Takes such an item off the front. With `has_codes`, its escapes are JSON's and Python's; else a
 * backslash gives the next byte as it is. Returns NULL, or what is wrong, worded to follow the
 * quoted list. A refusal shows in the arena. */
const char *fc_take_literal(fc_text *rest, bool has_codes, fc_arena *arena, fc_text *content);
