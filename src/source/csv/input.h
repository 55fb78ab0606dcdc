/* One input as a stream of UTF-8: read, unpacked and converted from its encoding. */
#pragma once

#include "source/source.h"

typedef struct fc_input fc_input;

/* How long a pipe is given to fill a chunk, and how often a waiting reader looks at `stop`. */
enum { FC_PATIENCE_MS = 20 };
/* So many bytes tell a compressed file, or one of columns. */
enum { FC_MAGIC_BYTES = 8 };

/* "-" is standard input. After either of these, close the input whatever the outcome. */
fc_status fc_input_open(const char *path, fc_input **source, fc_error *error) FC_CHECKED;
/* One of a job's inputs: the first as it was opened, or else the file, its spool or its text. Fails
 * if the file is smaller than it was earlier in the run. */
fc_status fc_input_take(const fc_source_request *request, size_t file, fc_input **source,
                        fc_error *error) FC_CHECKED;
void fc_input_close(fc_input *source);

/* Before the first read. `encoding` is an iconv name, or NULL for no conversion. */
fc_status fc_input_convert(fc_input *source, const char *encoding, fc_error *error) FC_CHECKED;
/* Likewise: waits for the first bytes, as they stand, unless `stop` is set. They are read again. */
fc_status fc_input_start(fc_input *source, const atomic_bool *stop, fc_text *start,
                         fc_error *error) FC_CHECKED;

/* For a reader that seeks by itself: a descriptor, which stays the input's, or -1 if it cannot. */
int fc_input_descriptor(const fc_input *source);
fc_status fc_input_check_unchanged(const fc_input *source, fc_error *error) FC_CHECKED;

/* Appends about `wanted` bytes to `out`: fewer, even none, if a pipe stays quiet for `patience_ms`.
 * What was good before a failure is appended too. A file that is cut or rewritten meanwhile fails;
 * one that grows is read on. A message about bad data does not name the file. */
fc_status fc_input_read(fc_input *source, size_t wanted, int patience_ms, fc_buffer *out,
                        fc_error *error) FC_CHECKED;
/* Sets the next `size` bytes aside, for any thread to peek at, and says where they are. Returns
 * false if there are not so many, or they cannot be used as they stand in a regular file. */
bool fc_input_set_aside(fc_input *source, size_t size, uint64_t *offset);
/* Counts them as read. All that are set aside must be accepted, in order, before the next read. */
fc_status fc_input_accept(fc_input *source, fc_text bytes, fc_error *error) FC_CHECKED;
/* Whether the last read waited for a pipe in vain. */
bool fc_input_is_quiet(const fc_input *source);

bool fc_input_ended(const fc_input *source);
/* Bytes taken from the file so far, before unpacking. */
uint64_t fc_input_position(const fc_input *source);

/* Whether reading can begin at any line: the file is not compressed, and its encoding is UTF-8 or
 * has one byte for each character. Ask before the first read, and only of a regular file. */
fc_status fc_input_can_cut(fc_input *source, bool *can_cut, fc_error *error) FC_CHECKED;
/* The next two are for a source that can be cut. This one reads bytes as they stand in the file. */
fc_status fc_input_peek(const fc_input *source, uint64_t offset, char *bytes, size_t size,
                        fc_error *error) FC_CHECKED;
/* From now on, gives just the file's bytes from `start` to `end`, and its position counts those. */
fc_status fc_input_select(fc_input *source, uint64_t start, uint64_t end,
                          fc_error *error) FC_CHECKED;
/* How many bytes text took in a file that can be cut, and that was converted from its encoding or
 * was not. */
uint64_t fc_size_in_file(fc_text text, bool is_converted);
