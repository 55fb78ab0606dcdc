/* The top of a file: its titles, its delimiter, its header, and where the wanted cells stand. */
#ifndef FEATCOL_CSV_HEADER_H
#define FEATCOL_CSV_HEADER_H

#include "csv/names.h"
#include "csv/stream.h"

/* How one file's records are read. */
typedef struct {
    fc_syntax syntax;
    size_t cell_count;
    const uint32_t *positions; /* of each wanted name */
    fc_names header;           /* empty if the file has none */
} fc_binding;

typedef struct {
    uint64_t lines; /* physical lines before the data, or before the place of a failure */
    uint64_t bytes; /* the same as fc_size_in_file counts it */
    uint64_t passed[FC_PASSED_KINDS];
} fc_preamble;

/* Takes from the stream all that stands before the first data record. The binding lives in
 * `arena`. A message about bad data does not name the place. */
fc_status fc_read_header(fc_stream *stream, const fc_dialect *dialect, fc_names wanted,
                         fc_arena *arena, fc_binding *binding, fc_preamble *preamble,
                         fc_error *error) FC_CHECKED;

/* Whether every cell of the record is empty: a blank line, or `,,,`. */
bool fc_record_is_empty(const fc_syntax *syntax, const fc_scan *scan, const char *text,
                        const fc_record *record);

#endif
