/* Makes one call fail: with FEATCOL_FAIL="allocation 7" the seventh allocation, and likewise for
 * "write". It says so on standard error, which tells a sweep that there were that many.
 * FEATCOL_FAIL=locale instead sets the environment's locale, as a program around the core may. */
#include <cjson/cJSON.h>
#include <errno.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include "faults.h"

static atomic_long allocations_left, writes_left;

long fail_allocation(long number) {
    return atomic_exchange(&allocations_left, number);
}

static bool fails(atomic_long *left, int code) {
    if (atomic_fetch_sub(left, 1) != 1)
        return false;
    (void)fputs("(fault injected)\n", stderr);
    errno = code;
    return true;
}

#define WRAP(Result, name, parameters, arguments, left, code, failure)                             \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters;                                                               \
    Result __wrap_##name parameters {                                                              \
        return fails(&(left), code) ? (failure) : __real_##name arguments;                         \
    }

#define WRAP_ALLOCATION(name, parameters, arguments)                                               \
    WRAP(void *, name, parameters, arguments, allocations_left, ENOMEM, NULL)
#define WRAP_WRITE(Result, name, parameters, arguments)                                            \
    WRAP(Result, name, parameters, arguments, writes_left, ENOSPC, -1)

WRAP_ALLOCATION(malloc, (size_t size), (size))
WRAP_ALLOCATION(calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATION(realloc, (void *old, size_t size), (old, size))
WRAP_ALLOCATION(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP_ALLOCATION(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_WRITE(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size))
WRAP_WRITE(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off_t at),
           (file, bytes, size, at))
WRAP_WRITE(int, rename, (const char *from, const char *to), (from, to))
WRAP_WRITE(int, renameat2, (int a, const char *from, int b, const char *to, unsigned flags),
           (a, from, b, to, flags))
WRAP_WRITE(int, mkdir, (const char *path, mode_t mode), (path, mode))

__attribute__((constructor)) static void read_setting(void) {
    const char *setting = getenv("FEATCOL_FAIL");
    const char *space = setting != NULL ? strchr(setting, ' ') : NULL;
    if (space != NULL)
        atomic_store(*setting == 'a' ? &allocations_left : &writes_left, strtol(space, NULL, 10));
    if (setting != NULL && strcmp(setting, "locale") == 0 && setlocale(LC_ALL, "") == NULL)
        abort();
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, free});
}
