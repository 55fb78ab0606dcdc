/* One input as a stream of UTF-8: read, unpacked and converted from its encoding. */
#ifndef FEATCOL_CSV_SOURCE_H
#define FEATCOL_CSV_SOURCE_H

#include "base/buffer.h"

typedef struct fc_source fc_source;

/* "-" is standard input. `encoding` is an iconv name, or NULL for no conversion. */
fc_status fc_source_open(const char *path, const char *encoding, fc_source **source,
                         fc_error *error) FC_CHECKED;
void fc_source_close(fc_source *source);

/* Fails if the file is now smaller than the `size` that it had earlier in the run. */
fc_status fc_source_expect(const fc_source *source, uint64_t size, fc_error *error) FC_CHECKED;

/* Appends about `wanted` bytes to `out`: fewer, even none, if a pipe stays quiet for `patience_ms`.
 * What was good before a failure is appended too. A file that is cut or rewritten meanwhile fails;
 * one that grows is read on. A message about bad data does not name the file. */
fc_status fc_source_read(fc_source *source, size_t wanted, int patience_ms, fc_buffer *out,
                         fc_error *error) FC_CHECKED;
/* Whether the last read waited for a pipe in vain. */
bool fc_source_is_quiet(const fc_source *source);

bool fc_source_ended(const fc_source *source);
/* Bytes taken from the file so far, before unpacking. */
uint64_t fc_source_position(const fc_source *source);

/* Whether reading can begin at any line: the file is not compressed, and its encoding is UTF-8 or
 * has one byte for each character. Ask before the first read, and only of a regular file. */
fc_status fc_source_can_cut(fc_source *source, bool *can_cut, fc_error *error) FC_CHECKED;
/* The next two are for a source that can be cut. This one reads bytes as they stand in the file. */
fc_status fc_source_peek(const fc_source *source, uint64_t offset, char *bytes, size_t size,
                         fc_error *error) FC_CHECKED;
/* From now on, gives just the file's bytes from `start` to `end`, and its position counts those. */
fc_status fc_source_select(fc_source *source, uint64_t start, uint64_t end,
                           fc_error *error) FC_CHECKED;
/* How many bytes text took in a file that can be cut, and that was converted from its encoding or
 * was not. */
uint64_t fc_size_in_file(fc_text text, bool is_converted);

/* What messages call the input at `path`. */
const char *fc_source_name(const char *path);
bool fc_encoding_is_known(const char *encoding);

#endif
