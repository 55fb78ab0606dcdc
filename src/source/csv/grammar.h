/* The one definition of the CSV grammar: a state machine that takes a record at a time. The fast
 * scanners must agree with it, and hand it whatever is unusual. */
#pragma once

#include "base/buffer.h"
#include "model/node/dialect.h"

typedef enum {
    FC_RECORD_CELLS,
    FC_RECORD_COMMENT,
    FC_RECORD_TEXT_AFTER_QUOTE,
    FC_RECORD_UNCLOSED_QUOTE,
} fc_record_kind;

/* Cell k lies between the bytes at bounds[first + k] and bounds[first + k + 1]. The bound before
 * a text's first byte is UINT32_MAX. Of a longer delimiter, the bound is the first byte. */
typedef struct {
    uint32_t first;
    uint32_t cell_count;
    fc_record_kind kind;
} fc_record;

/* Where the records and cells of a text lie. All zeros is an empty scan. */
typedef struct {
    fc_buffer bounds;   /* uint32_t */
    fc_buffer records;  /* fc_record */
    uint32_t tail_size; /* the delimiter's bytes after each bound within a record */
    /* Each is true if the text may hold such a thing, so that later stages can skip looking. */
    bool has_quotes;
    bool has_blanks;
    bool has_escapes; /* an escape, a doubled quote, or a line end inside quotes */
    bool has_non_ascii;
} fc_scan;

static inline const fc_record *fc_scan_records(const fc_scan *scan) {
    return (const fc_record *)scan->records.data;
}

static inline size_t fc_scan_record_count(const fc_scan *scan) {
    return scan->records.size / sizeof(fc_record);
}

/* The bytes from the start of cell `from` to the end of the cell before `to`, as they stand. */
static inline fc_text fc_record_span(const fc_scan *scan, const char *text, const fc_record *record,
                                     size_t from, size_t to) {
    const uint32_t *bounds = (const uint32_t *)scan->bounds.data + record->first;
    uint32_t start = bounds[from] + 1 + (from > 0 ? scan->tail_size : 0);
    return (fc_text){text + start, bounds[to] - start};
}

static inline fc_text fc_record_text(const fc_scan *scan, const char *text,
                                     const fc_record *record) {
    return fc_record_span(scan, text, record, 0, record->cell_count);
}

static inline bool fc_scan_has_failed(const fc_scan *scan) {
    return scan->bounds.failed || scan->records.failed;
}

void fc_scan_clear(fc_scan *scan);
void fc_scan_free(fc_scan *scan);

/* Reads the record that begins at `*at`, adds it to `scan` (which may be NULL) and moves `*at` past
 * its line end. Returns whether more text could not have changed the record. */
bool fc_parse_record(const fc_syntax *syntax, fc_text text, size_t *at, fc_scan *scan);

/* Whether a byte after the text would be escaped. */
bool fc_ends_in_escape(const fc_syntax *syntax, fc_text text);

/* A cell as it stands, but trimmed if the syntax says so. */
fc_text fc_cell_trimmed(const fc_syntax *syntax, fc_text cell);

static inline bool fc_cell_is_quoted(const fc_syntax *syntax, fc_text trimmed) {
    return syntax->quote != 0 && trimmed.size >= 2 && trimmed.data[0] == syntax->quote &&
           trimmed.data[trimmed.size - 1] == syntax->quote;
}

/* Takes the next byte of content off what is left of a cell without its quotes. */
char fc_take_content(const fc_syntax *syntax, bool is_quoted, fc_text *rest);

/* A cell's content: trimmed, without its quotes and escapes, and with doubled quotes made single,
 * in memory from `arena`. `data` is NULL if that ran out. */
fc_text fc_cell_content(const fc_syntax *syntax, fc_text cell, fc_arena *arena);

/* The content of each of the record's cells, which may point into the text. NULL if memory ran out.
 */
fc_text *fc_record_cells(const fc_syntax *syntax, const fc_scan *scan, const char *text,
                         const fc_record *record, fc_arena *arena);

/* Whether it is a comment, or every cell of it is empty: a blank line, or `,,,`. */
bool fc_record_is_empty(const fc_syntax *syntax, const fc_scan *scan, const char *text,
                        const fc_record *record);

/* Those that a file may have, in the order in which they are tried. */
static inline fc_text fc_possible_delimiters(const fc_dialect *dialect) {
    if (dialect->syntax.delimiter != 0)
        return (fc_text){&dialect->syntax.delimiter, 1};
    /* One column reads alike with any delimiter, but a decimal comma must not cut it. */
    return fc_text_of(dialect->decimal == ',' ? "\t;|," : FC_FOUND_DELIMITERS);
}

/* Counts LF, CRLF and CR. */
uint64_t fc_count_line_ends(fc_text text);
