/* Files that are no CSV. Another source reads those of columns, and a message names the others. */
#pragma once

#include "arrow/library.h"
#include "base/text.h"

typedef struct {
    const char *what;
    const char *how_to_read;
    bool is_binary;
    bool is_json;
    fc_columnar columnar;
} fc_foreign;

/* What a file that begins so is, once gzip or zstd is unpacked. NULL if it may be CSV. */
const fc_foreign *fc_find_foreign(fc_text start);
/* The message does not name the place. */
fc_status fc_fail_foreign(const fc_foreign *foreign, fc_error *error);
