/* A stream of numbers and texts in checksummed blocks. It is written and read a block at a time,
 * and nothing is believed before its block's checksum has been checked. Both ends remember their
 * first failure, so that a run of calls needs one check. */
#pragma once

#include <stdio.h>

#include "base/file.h"

/* Set `file` and `error`, whose status is FC_OK, and zero the rest. */
typedef struct {
    fc_file *file;
    fc_error *error;
    fc_buffer block;
    uint64_t checksum; /* of all blocks so far */
} fc_block_writer;

void fc_put_number(fc_block_writer *writer, uint64_t number);
void fc_put_bytes(fc_block_writer *writer, fc_text text);
/* Ends the stream, and frees the writer. */
fc_status fc_put_end(fc_block_writer *writer) FC_CHECKED;

/* Set the first three members, with the error's status FC_OK, and zero the rest. */
typedef struct {
    FILE *file;
    const char *name;
    fc_error *error;
    fc_buffer block;
    size_t position;
    uint64_t checksum;
} fc_block_reader;

static inline bool fc_reading_ok(const fc_block_reader *reader) {
    return reader->error->status == FC_OK;
}

/* After a failure these give 0 and an empty text. */
uint64_t fc_take_number(fc_block_reader *reader);
/* Valid until the next call. FC_SLACK bytes after it may be read. */
fc_text fc_take_bytes(fc_block_reader *reader);
/* Unless `holds`, fails the reader: its file is damaged. Returns whether all is still well. */
bool fc_take_expect(fc_block_reader *reader, bool holds);
/* The same for a lack of memory. */
bool fc_take_allocated(fc_block_reader *reader, bool allocated);
/* Checks that the stream and the file end here, and frees the reader's block. */
fc_status fc_take_end(fc_block_reader *reader) FC_CHECKED;
