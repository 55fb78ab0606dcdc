#include "sink/stage/swap.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/listing.h"

enum { OPEN_FOLDERS = 8 };

bool fc_is_stage(const char *name) {
    return fnmatch(FC_HIDDEN_PATTERN, name, 0) == 0;
}

bool fc_is_bystander(const char *name) {
    return fc_is_stage(name) || strcmp(name, "lost+found") == 0;
}

static bool exists(const char *path) {
    return lstat(path, &(struct stat){0}) == 0;
}

static int move(const char *from, const char *to) {
    return rename(from, to) == 0 ? 0 : errno;
}

static int exchange(const fc_swap *swap) {
    return renameat2(AT_FDCWD, swap->hidden, AT_FDCWD, swap->path, RENAME_EXCHANGE) == 0 ? 0
                                                                                         : errno;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    (void)remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    (void)nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static int sync_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int code = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno; /* some cannot sync folders */
    close(descriptor);
    return code;
}

int fc_swap_sync(const fc_swap *swap) {
    int code = nftw(swap->hidden, sync_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return code < 0 ? errno : code;
}

/* The order in which files move in, and the reverse of that in which they move out. At any moment,
 * then, the hidden record accounts for all that is there, and a manifest or spec means that all
 * is. */
enum { RECORD, CONTENTS, HEADING, RANKS };

static int rank_of(const char *name) {
    return *name == '.' ? RECORD : fc_ends_with(name, ".json") ? HEADING : CONTENTS;
}

/* Folders are made anew and not moved, for the same reasons that the one around them is not. */
static int move_rank(const char *from, const char *to, int rank) {
    if (!exists(to) && mkdir(to, 0777) != 0)
        return errno;
    fc_listing entry;
    for (fc_listing_open(&entry, from); fc_listing_next(&entry);) {
        char moved[PATH_MAX];
        if (fc_is_bystander(entry.name) || (entry.code = fc_join_path(moved, to, entry.name)) != 0)
            continue;
        if (S_ISDIR(entry.status.st_mode))
            entry.code = move_rank(entry.path, moved, rank);
        else if (rank_of(entry.name) == rank)
            entry.code = move(entry.path, moved);
    }
    return fc_listing_close(&entry);
}

static int move_in(const char *from, const fc_swap *swap) {
    int code = 0;
    for (int rank = 0; rank < RANKS && code == 0; rank++)
        code = move_rank(from, swap->path, rank);
    fc_listing entry;
    for (fc_listing_open(&entry, swap->path); code == 0 && fc_listing_next(&entry);)
        if (!fc_is_bystander(entry.name))
            (void)rmdir(entry.path); /* a folder that only the other result had */
    (void)fc_listing_close(&entry);
    return code;
}

static int move_out(const fc_swap *swap, const char *to) {
    int code = 0;
    for (int rank = RANKS; rank-- > 0 && code == 0;)
        code = move_rank(swap->path, to, rank);
    return code;
}

static int refill(fc_swap *swap) {
    swap->is_refilled = true;
    int code = move_out(swap, swap->aside);
    if (code != 0) {
        if (exists(swap->aside) && move_in(swap->aside, swap) != 0)
            swap->state = FC_SWAP_STUCK;
        return code;
    }
    swap->state = FC_SWAP_SET_ASIDE;
    if ((code = move_in(swap->hidden, swap)) != 0)
        fc_swap_back(swap);
    return code;
}

/* Where a folder waits between the two renames. The name follows from the path, so that the next
 * process can find it. */
static const char *waiting_place(const char *path, char out[PATH_MAX + 32]) {
    const char *last = strrchr(path, '/') + 1;
    (void)snprintf(out, PATH_MAX + 32, "%.*s.featcol-%016" PRIx64 ".old", (int)(last - path), path,
                   fc_xxh3(last, strlen(last), 0));
    return out;
}

void fc_swap_recover(const char *path) {
    const char *waiting = waiting_place(path, (char[PATH_MAX + 32]){0});
    if (!exists(path) && exists(waiting))
        (void)move(waiting, path);
}

static int replace_folder(fc_swap *swap) {
    const char *waiting = waiting_place(swap->path, (char[PATH_MAX + 32]){0});
    remove_tree(waiting); /* left by a kill just after its successor was in place */
    int code = move(swap->path, waiting);
    if (code != 0)
        return code;
    if ((code = move(swap->hidden, swap->path)) != 0) {
        fc_swap_recover(swap->path);
        return code;
    }
    swap->state = FC_SWAP_SET_ASIDE;
    if (move(waiting, swap->aside) != 0)
        remove_tree(waiting);
    return 0;
}

/* The link only serves to take it back, so a file system without links does without. */
static int replace_file(fc_swap *swap) {
    int ignored = link(swap->path, swap->aside);
    (void)ignored;
    int code = move(swap->hidden, swap->path);
    swap->state = code == 0 ? FC_SWAP_SET_ASIDE : FC_SWAP_WAITING;
    return code;
}

int fc_swap_in(fc_swap *swap) {
    if (swap->is_refilled)
        return refill(swap);
    bool is_new = !exists(swap->path);
    int code = is_new ? move(swap->hidden, swap->path) : exchange(swap);
    if (code == 0)
        swap->state = is_new ? FC_SWAP_ADDED : FC_SWAP_EXCHANGED;
    if (!is_new && (code == EINVAL || code == ENOSYS || code == EOPNOTSUPP))
        code = swap->is_folder ? replace_folder(swap) : replace_file(swap);
    /* Only trying tells that a folder is in an overlay's lower layer. */
    return !is_new && swap->is_folder && (code == EXDEV || code == EBUSY) ? refill(swap) : code;
}

static bool take_back(const fc_swap *swap) {
    if (swap->state == FC_SWAP_ADDED)
        return move(swap->path, swap->hidden) == 0;
    if (swap->state == FC_SWAP_EXCHANGED)
        return exchange(swap) == 0;
    if (swap->is_refilled)
        return move_out(swap, swap->hidden) == 0 && move_in(swap->aside, swap) == 0;
    return exists(swap->aside) && (!swap->is_folder || move(swap->path, swap->hidden) == 0) &&
           move(swap->aside, swap->path) == 0;
}

void fc_swap_back(fc_swap *swap) {
    if (swap->state != FC_SWAP_WAITING && swap->state != FC_SWAP_STUCK)
        swap->state = take_back(swap) ? FC_SWAP_WAITING : FC_SWAP_STUCK;
}

void fc_swap_clear(const fc_swap *swap) {
    if (swap->state == FC_SWAP_STUCK)
        return;
    remove_tree(swap->hidden);
    remove_tree(swap->aside);
}
