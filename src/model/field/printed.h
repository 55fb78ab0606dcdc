/* Lists as programs print them: JSON's, Python's, NumPy's, DuckDB's and Postgres's. */
#pragma once

#include "base/arena.h"
#include "tensor/shape.h"

/* Set the first five members, and zero the rest. */
typedef struct {
    fc_text *items; /* a missing one is empty; those beyond `room` are only counted */
    size_t room;
    bool trims;       /* also within quotes */
    bool has_numbers; /* the items will be read as numbers */
    fc_arena *arena;  /* for items with escapes; a refusal shows there */

    size_t count;
    fc_shape shape; /* of its brackets */
    bool has_quotes;
} fc_printed;

/* Empty items are dropped. Returns NULL, or what is wrong, worded to follow the quoted text. */
const char *fc_read_printed(fc_text text, fc_printed *list);
