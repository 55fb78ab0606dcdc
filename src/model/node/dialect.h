/* How a file is written: the spec's `input`, after the caller's overrides. A source obeys it. */
#pragma once

#include "base/names.h"

/* All that the grammar depends on. */
typedef struct {
    char delimiter; /* its first byte; in a dialect, 0 means that each file's is to be found */
    char quote;     /* 0 if there is none */
    bool trim;
    fc_text comment;        /* empty if there are none */
    fc_text delimiter_tail; /* its other bytes */
    bool is_spaced;         /* runs of blanks part the cells; the delimiter is then a space */
    char escape;            /* 0 if there is none */
} fc_syntax;

/* The delimiters that are tried if a dialect states none, in that order. */
#define FC_FOUND_DELIMITERS ",\t;|"
/* The delimiter of a syntax that `is_spaced`, as a spec spells it. */
#define FC_WHITESPACE "whitespace"

static inline bool fc_trims_cells(const fc_syntax *syntax) {
    return syntax->trim || syntax->is_spaced;
}

typedef struct {
    fc_syntax syntax;
    bool header;
    const fc_text *names;
    size_t name_count;
    bool names_are_overridden; /* so they may lack cells that the spec reads */
    bool header_is_overridden;
    uint64_t skip_lines;
    bool skip_empty_rows;
    bool pad_rows;
    char decimal;
    fc_text thousands;    /* one character, or empty */
    const char *encoding; /* for iconv; NULL if the bytes are taken as they are */
    bool check_utf8;
    bool is_typed; /* a shape needs no separator, since typed lists may fill it */
} fc_dialect;

/* A record that spells the spec's `names`, in any letter case, is a header even if the spec expects
 * none there. A single name is too likely to be data. */
static inline fc_names fc_names_that_are_skipped(const fc_dialect *dialect) {
    return (fc_names){dialect->names, dialect->name_count > 1 ? dialect->name_count : 0};
}
