/* Puts a finished file or folder in the place of an earlier one, and can take that back.
 *
 * One rename does it where the file system allows. Else a folder takes two, or, if it cannot be
 * renamed at all, is refilled: its files move out, and only then do the new ones move in. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Every name that a stage gives to its own files matches this. */
#define FC_HIDDEN_PATTERN ".featcol-*.tmp"

/* The paths are absolute, and borrowed. */
typedef struct {
    const char *path;
    const char *hidden; /* the new result */
    const char *aside;  /* an unused name beside that */
    bool is_folder;
    bool is_refilled; /* it must be if `hidden` lies within it */
    enum {
        FC_SWAP_WAITING,
        FC_SWAP_ADDED,
        FC_SWAP_EXCHANGED,
        FC_SWAP_SET_ASIDE,
        FC_SWAP_STUCK
    } state;
} fc_swap;

bool fc_is_stage(const char *name);
/* Whether an entry of a folder belongs to no result, and so is left where it is. */
bool fc_is_bystander(const char *name);

/* Puts back the folder that a process had moved from `path` when it was killed between the two
 * renames. */
void fc_swap_recover(const char *path);

/* Those that return an int return 0 or an errno value. */

/* Waits until the new result is on the disk. */
int fc_swap_sync(const fc_swap *swap) FC_CHECKED;
/* After a failure, all is as it was, or else the state is FC_SWAP_STUCK. */
int fc_swap_in(fc_swap *swap) FC_CHECKED;
void fc_swap_back(fc_swap *swap);
/* Removes what is unpublished or was replaced. If the swap is stuck, it keeps the earlier result.
 */
void fc_swap_clear(const fc_swap *swap);
