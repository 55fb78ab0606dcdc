/* How a file is written: the spec's `input`, after the caller's overrides. A source obeys it. */
#pragma once

#include "base/names.h"

/* All that the grammar depends on. */
typedef struct {
    char delimiter; /* in a dialect, 0 means that each file's is to be found */
    bool quote;
    bool trim;
    fc_text comment; /* empty if there are none */
} fc_syntax;

typedef struct {
    fc_syntax syntax;
    bool header;
    const fc_text *names;
    size_t name_count;
    uint64_t skip_lines;
    bool skip_empty_rows;
    char decimal;
    fc_text thousands;    /* one character, or empty */
    const char *encoding; /* for iconv; NULL if the bytes are taken as they are */
    bool check_utf8;
    bool is_typed; /* rows may come as typed values too */
} fc_dialect;

/* A record that spells the spec's `names`, in any letter case, is a header even if the spec expects
 * none there. A single name is too likely to be data. */
static inline fc_names fc_names_that_are_skipped(const fc_dialect *dialect) {
    return (fc_names){dialect->names, dialect->name_count > 1 ? dialect->name_count : 0};
}
