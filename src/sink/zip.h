/* A zip archive of stored members, with zip64 where sizes need it, written by libzip. */
#pragma once

#include "base/file.h"

typedef struct {
    const char *name;
    fc_file *spool; /* its contents, which the archive takes over; or NULL */
    fc_text bytes;  /* else these */
} fc_zip_member;

/* The file is empty and can seek. Equal members give equal bytes. */
fc_status fc_zip_write(fc_file *file, const fc_zip_member *members, size_t count,
                       fc_error *error) FC_CHECKED;

struct zip_error;
/* libzip's message, in English under any locale. */
const char *fc_zip_error_text(struct zip_error *reason);
