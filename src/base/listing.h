/* A walk over the entries of one folder, in the order of their names' bytes:
 *
 *     fc_listing entry;
 *     for (fc_listing_open(&entry, folder); fc_listing_next(&entry);)
 *         ...
 *     int code = fc_listing_close(&entry);
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "base/error.h"

typedef struct {
    const char *name;
    char path[PATH_MAX];
    struct stat status; /* of a link itself */
    int code;           /* an errno value ends the walk; the caller may set one too */

    const char *folder;
    struct dirent **entries;
    int count;
    int next;
} fc_listing;

void fc_listing_open(fc_listing *listing, const char *folder);
bool fc_listing_next(fc_listing *listing);
/* Returns `code`. */
int fc_listing_close(fc_listing *listing);
/* The same, but gives `status`, or else reports that the folder could not be read. */
fc_status fc_listing_finish(fc_listing *listing, fc_status status, fc_error *error) FC_CHECKED;

/* Writes "FOLDER/NAME". Returns 0 or ENAMETOOLONG. */
int fc_join_path(char out[PATH_MAX], const char *folder, const char *name);
