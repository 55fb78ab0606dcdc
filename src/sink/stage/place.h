/* Where a path that is to be written leads, and what may be done to what stands there. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/error.h"

typedef struct {
    char path[PATH_MAX]; /* absolute, with links followed; its last part need not exist */
    bool is_stream;      /* a device, a FIFO or a file that some process has open: /dev/fd/3 */
    int descriptor;      /* if it is this process, which; else -1 */
} fc_place;

/* "-" is standard output. Returns 0 or an errno value. */
int fc_place_find(const char *name, fc_place *place) FC_CHECKED;

/* Whether the path leads to a stream, beside which nothing can be put. */
bool fc_is_stream(const char *name);

/* Opens a stream for writing, with nothing that it holds erased. -1 sets errno. */
int fc_place_open_stream(const fc_place *place);

/* The next two are for absolute paths that exist. */

/* Root is held to it too: whoever ran `chmod a-w` meant it. */
bool fc_is_write_protected(const char *path);
/* Whether the folder around it lets another take its name. */
bool fc_can_be_renamed(const char *path);
