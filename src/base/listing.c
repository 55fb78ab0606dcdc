#include "base/listing.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int fc_join_path(char out[PATH_MAX], const char *folder, const char *name) {
    int size = snprintf(out, PATH_MAX, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
    return size < PATH_MAX ? 0 : ENAMETOOLONG;
}

static int is_listed(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* alphasort would follow the locale. */
static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

void fc_listing_open(fc_listing *listing, const char *folder) {
    *listing = (fc_listing){.folder = folder};
    listing->count = scandir(folder, &listing->entries, is_listed, compare_entries);
    listing->code = listing->count < 0 ? errno : 0;
}

bool fc_listing_next(fc_listing *listing) {
    if (listing->code != 0 || listing->next >= listing->count)
        return false;
    listing->name = listing->entries[listing->next++]->d_name;
    listing->code = fc_join_path(listing->path, listing->folder, listing->name);
    if (listing->code == 0 && lstat(listing->path, &listing->status) != 0)
        listing->code = errno;
    return listing->code == 0;
}

int fc_listing_close(fc_listing *listing) {
    for (int i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free(listing->entries);
    return listing->code;
}

fc_status fc_listing_finish(fc_listing *listing, fc_status status, fc_error *error) {
    int code = fc_listing_close(listing);
    return status != FC_OK || code == 0 ? status
                                        : fc_fail_errno(error, code, "read", listing->folder);
}
