/* The top of a file: its titles, its delimiter, its header, and where the wanted cells stand. */
#pragma once

#include "source/csv/stream.h"
#include "source/csv/titles.h"

enum { FC_SEARCHED_RECORDS = 100 };

/* How one file's records are read. */
typedef struct {
    fc_syntax syntax;
    size_t cell_count;
    uint32_t *positions;   /* of each wanted name */
    bool *fell_back;       /* whether that is its fallback's */
    fc_names header;       /* empty if the file has none */
    size_t known_count;    /* of the header's cells, those that the spec names */
    const uint32_t *order; /* NULL, or the positions in the order that the run's files share */
} fc_binding;

typedef struct {
    uint64_t lines; /* physical lines before the data, or before the place of a failure */
    uint64_t bytes; /* the same as fc_size_in_file counts it */
    uint64_t passed[FC_PASSED_KINDS];
    uint64_t doubtful_line; /* one above the header, or that itself, which may be data; or 0 */
    uint64_t header_line;
} fc_preamble;

/* Takes `skip_lines` from the stream, then blank lines and comments, and counts them. No delimiter
 * is needed to tell those, and there may be any number of them. */
fc_status fc_skip_leading_lines(fc_stream *stream, const fc_dialect *dialect, fc_preamble *preamble,
                                fc_error *error) FC_CHECKED;

/* Takes from the stream all that stands before the first data record. The binding lives in
 * `arena`. A message about bad data does not name the place. */
fc_status fc_read_header(fc_stream *stream, fc_judge *judge, fc_arena *arena, fc_binding *binding,
                         fc_preamble *preamble, fc_error *error) FC_CHECKED;

/* What messages call that which names the cells. */
const char *fc_namer_of_cells(const fc_dialect *dialect);
