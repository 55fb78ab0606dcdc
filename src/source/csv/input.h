/* One input as a stream of UTF-8: read, unpacked and converted from its encoding. */
#pragma once

#include "base/file.h"

typedef struct fc_input fc_input;

/* "-" is standard input. `contents`, if set, are borrowed and stand for the file's. `encoding` is
 * an iconv name, or NULL for no conversion. */
fc_status fc_input_open(const char *path, fc_text contents, const char *encoding, fc_input **source,
                        fc_error *error) FC_CHECKED;
/* A file, of which all that is read is copied to the spool or, if that is full, read from it. */
fc_status fc_input_open_spooled(const char *path, const char *encoding, fc_file *spool,
                                bool is_full, fc_input **source, fc_error *error) FC_CHECKED;
void fc_input_close(fc_input *source);

/* Fails if the file is now smaller than the `size` that it had earlier in the run. */
fc_status fc_input_expect(const fc_input *source, uint64_t size, fc_error *error) FC_CHECKED;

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
