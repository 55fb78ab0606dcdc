/* The file system under a result that is being swapped in. These take the place of the C library's
 * functions, so they lie beneath the wrappers of faults.c. FEATCOL_MOVES holds any of:
 *
 *     no-exchange   RENAME_EXCHANGE is refused, as on NFS
 *     no-links      so are hard links, as on FAT
 *     no-sync       fsync fails
 *     kill=N        SIGKILL comes just before the Nth rename or link
 *     trace         each sync and rename is named on standard error
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *find_mode(const char *word) {
    const char *setting = getenv("FEATCOL_MOVES");
    return setting != NULL ? strstr(setting, word) : NULL;
}

static bool refuses(const char *word, int code) {
    if (find_mode(word) == NULL)
        return false;
    errno = code;
    return true;
}

static void trace(const char *call, const char *path) {
    if (find_mode("trace") != NULL)
        (void)fprintf(stderr, "(%s %s)\n", call, path);
}

static void take_step(void) {
    static long steps; /* only one thread publishes */
    const char *last = find_mode("kill=");
    if (last != NULL && ++steps == strtol(last + strlen("kill="), NULL, 10))
        (void)raise(SIGKILL);
}

/* The C library's headers give the parameters reserved names. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
    if (flags != 0 && refuses("no-exchange", EINVAL))
        return -1;
    take_step();
    trace("rename", from);
    return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
}

int rename(const char *from, const char *to) {
    take_step();
    trace("rename", from);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int link(const char *from, const char *to) {
    take_step();
    return refuses("no-links", EPERM) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int fsync(int descriptor) {
    char entry[32];
    char path[PATH_MAX];
    (void)snprintf(entry, sizeof entry, "/proc/self/fd/%d", descriptor);
    if (realpath(entry, path) != NULL)
        trace("sync", path);
    return refuses("no-sync", EIO) ? -1 : (int)syscall(SYS_fsync, descriptor);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
