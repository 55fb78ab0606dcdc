/* How a file is written: the spec's `input`, after the command line's overrides. */
#ifndef FEATCOL_CSV_DIALECT_H
#define FEATCOL_CSV_DIALECT_H

#include "base/text.h"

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
} fc_dialect;

/* Those that a file may have, in the order in which they are tried. */
static inline fc_text fc_possible_delimiters(const fc_dialect *dialect) {
    if (dialect->syntax.delimiter != 0)
        return (fc_text){&dialect->syntax.delimiter, 1};
    /* One column reads alike with any delimiter, but a decimal comma must not cut it. */
    return fc_text_of(dialect->decimal == ',' ? "\t;|," : ",\t;|");
}

/* Lines that hold no data. They are counted, so that nothing goes unnoticed. */
typedef enum {
    FC_PASSED_TITLE, /* above the header, `skip_lines` included */
    FC_PASSED_BLANK,
    FC_PASSED_COMMENT,
    FC_PASSED_EMPTY_ROW,
    FC_PASSED_HEADER, /* a repeat of it */
    FC_PASSED_KINDS,
} fc_passed_kind;

#endif
