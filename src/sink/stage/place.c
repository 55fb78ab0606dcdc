#include "sink/stage/place.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/listing.h"

enum { MOST_LINKS = 40 };

/* dirname and basename change their argument. The results live until the end of the block. */
static char *copy_path(char out[PATH_MAX], const char *path) {
    *stpncpy(out, path, PATH_MAX - 1) = '\0';
    return out;
}
#define FOLDER_OF(path) dirname(copy_path((char[PATH_MAX]){0}, path))
#define LAST_PART_OF(path) basename(copy_path((char[PATH_MAX]){0}, path))

/* An entry of /proc/PID/fd looks like a link to a file, but stands for one opening of it. */
static bool take_open_file(const char *folder, const char *entry, fc_place *place) {
    char process[PATH_MAX];
    if (fnmatch("/proc/[0-9]*/fd", folder, 0) != 0)
        return false;
    size_t size = realpath("/proc/self", process) != NULL ? strlen(process) : 0;
    bool is_ours = size > 0 && strncmp(folder, process, size) == 0 && folder[size] == '/';
    if (is_ours && access(place->path, F_OK) == 0)
        place->descriptor = (int)strtol(entry, NULL, 10);
    return place->is_stream = true;
}

/* realpath fails on a link to what does not exist yet, and sees through /dev/fd. */
static int follow_links(const char *name, fc_place *place, int links_left) {
    char folder[PATH_MAX];
    char target[PATH_MAX];
    const char *last = LAST_PART_OF(name);
    if (realpath(FOLDER_OF(name), folder) == NULL)
        return errno;
    int code = fc_join_path(place->path, folder, last);
    if (code != 0 || take_open_file(folder, last, place))
        return code;
    ssize_t size = readlink(place->path, target, sizeof target - 1);
    if (size < 0)
        return errno == EINVAL || errno == ENOENT ? 0 : errno;
    target[size] = '\0';
    code = links_left > 0 ? fc_join_path(place->path, *target == '/' ? "" : folder, target) : ELOOP;
    return code != 0 ? code : follow_links(copy_path(target, place->path), place, links_left - 1);
}

int fc_place_find(const char *name, fc_place *place) {
    *place = (fc_place){.descriptor = -1};
    /* By name too, since /proc need not be mounted. */
    bool is_stderr = strcmp(name, "/dev/stderr") == 0;
    if (is_stderr || strcmp(name, "-") == 0 || strcmp(name, "/dev/stdout") == 0) {
        *place = (fc_place){"", true, is_stderr ? STDERR_FILENO : STDOUT_FILENO};
        return 0;
    }
    struct stat status;
    bool exists = stat(name, &status) == 0;
    if (!exists && (errno != ENOENT || *name == '\0'))
        return errno;
    if (exists && S_ISDIR(status.st_mode))
        return realpath(name, place->path) != NULL ? 0 : errno;
    place->is_stream = exists && !S_ISREG(status.st_mode);
    return follow_links(name, place, MOST_LINKS);
}

bool fc_is_stream(const char *name) {
    fc_place place;
    return fc_place_find(name, &place) == 0 && place.is_stream;
}

int fc_place_open_stream(const fc_place *place) {
    struct stat status;
    if (place->descriptor < 0) {
        bool is_file = stat(place->path, &status) == 0 && S_ISREG(status.st_mode);
        return open(place->path, O_WRONLY | O_CLOEXEC | (is_file ? O_APPEND : 0));
    }
    /* Opening it again would lose the shell's ">>". One that closes on exec was not handed to us,
     * but is a file of our own. */
    if ((fcntl(place->descriptor, F_GETFD) & FD_CLOEXEC) != 0 ||
        (fcntl(place->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return -1;
    }
    return fcntl(place->descriptor, F_DUPFD_CLOEXEC, 3);
}

static struct statx look_at(const char *path) {
    struct statx status = {0};
    (void)statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, &status);
    return status;
}

static bool denies_writing(const char *path, const struct statx *status) {
    return access(path, W_OK) != 0 || (status->stx_attributes & STATX_ATTR_APPEND) != 0;
}

bool fc_is_write_protected(const char *path) {
    struct statx status = look_at(path);
    return (status.stx_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || denies_writing(path, &status);
}

static bool is_mount_point(const char *path) {
    struct statx own = look_at(path);
    struct statx around = look_at(FOLDER_OF(path));
    /* The attribute needs Linux 5.8. In an overlay, a file's device is not its folder's. */
    return (own.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 ||
           (S_ISDIR(own.stx_mode) && (own.stx_dev_major != around.stx_dev_major ||
                                      own.stx_dev_minor != around.stx_dev_minor));
}

bool fc_can_be_renamed(const char *path) {
    const char *folder = FOLDER_OF(path);
    struct statx around = look_at(folder);
    uid_t user = geteuid();
    bool sticks = (around.stx_mode & S_ISVTX) != 0 && user != 0 && user != around.stx_uid &&
                  user != look_at(path).stx_uid;
    return !sticks && !denies_writing(folder, &around) && !is_mount_point(path);
}
