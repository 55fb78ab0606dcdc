/* Reads the bytes of a stored tensor's file or archive member. */
#pragma once

#include <stdio.h>

#include "tool/inspect/store.h"

enum { FC_CURSOR_BLOCK_BYTES = 1 << 16 };

/* Set the first two members, and zero the rest. Going back is slow: a member of an archive is then
 * read again from its start. */
typedef struct {
    const fc_store *store;
    const fc_stored *tensor;

    FILE *file;
    struct zip_file *member;
    bool member_seeks;
    uint64_t position;
    fc_buffer block; /* the bytes before `position` */
} fc_cursor;

/* Gives the bytes from `offset` on: as many as a block holds, and at least `least` of them. Fails
 * with FC_BAD_DATA, and a message that does not name the place, if the file is damaged. */
fc_status fc_cursor_read(fc_cursor *cursor, uint64_t offset, size_t least, fc_text *bytes,
                         fc_error *error) FC_CHECKED;
/* Appends `size` bytes from `offset` on. */
fc_status fc_cursor_copy(fc_cursor *cursor, uint64_t offset, uint64_t size, fc_buffer *out,
                         fc_error *error) FC_CHECKED;
void fc_cursor_close(fc_cursor *cursor);
