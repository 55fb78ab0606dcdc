/* Reading whole files, and writing files with every failure reported. */
#pragma once

#include "base/buffer.h"

/* Appends the file to `contents`, but stops once that holds more than `limit` bytes.
 * Returns 0 or an errno value. */
int fc_read_file(const char *path, size_t limit, fc_buffer *contents) FC_CHECKED;

/* XXH3 of the file from `offset` on. Like the next, it returns 0 or an errno value. */
int fc_hash_file(const char *path, uint64_t offset, uint64_t *hash) FC_CHECKED;
/* A hash of 64 evenly spread pieces of 4 KiB, which in a small file are all of it. */
int fc_hash_samples(const char *path, uint64_t size, uint64_t *hash) FC_CHECKED;

/* For scratch files that have no result to lie beside. */
const char *fc_temporary_folder(void);

/* An unbuffered file open for writing. All zeros is a closed one. */
typedef struct {
    const char *name; /* what messages call it; borrowed. NULL when closed. */
    int descriptor;
    bool is_stream;     /* somebody may be waiting to read it, and it cannot be sought in */
    const char *advice; /* optional: how to mend a failure to write it */
} fc_file;

static inline bool fc_file_is_open(const fc_file *file) {
    return file->name != NULL;
}

/* Reports that it cannot be written, for the errno value `code`. */
fc_status fc_file_fail(const fc_file *file, int code, fc_error *error);

fc_status fc_file_write(fc_file *file, const void *bytes, size_t size, fc_error *error) FC_CHECKED;
fc_status fc_file_write_at(fc_file *file, uint64_t offset, const void *bytes, size_t size,
                           fc_error *error) FC_CHECKED;
/* Reads back what was written to a file that is open for reading too. */
fc_status fc_file_read_at(const fc_file *file, uint64_t offset, void *bytes, size_t size,
                          fc_error *error) FC_CHECKED;
/* Writes the buffer, or reports that it ran out of memory. */
fc_status fc_file_write_buffer(fc_file *file, const fc_buffer *buffer, fc_error *error) FC_CHECKED;
/* Reports a write that failed late, as on NFS. Closing a closed file does nothing. */
fc_status fc_file_close(fc_file *file, fc_error *error) FC_CHECKED;
/* Writes the text, and frees it and closes the file whatever the outcome. */
fc_status fc_file_complete(fc_file *file, fc_buffer *text, fc_error *error) FC_CHECKED;
/* Closes a file whose contents no longer matter. */
void fc_file_abandon(fc_file *file);
