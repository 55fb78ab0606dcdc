#include "base/quota.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/listing.h"

/* Appends nothing if the file cannot be read. */
static void append_file(const char *folder, const char *name, fc_buffer *text) {
    char path[PATH_MAX];
    size_t size = text->size;
    if (fc_join_path(path, folder, name) != 0 || fc_read_file(path, 64 * FC_KIB, text) != 0)
        text->size = size;
}

/* Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No quota is "max" or -1.
 */
static size_t quota_of_group(const char *folder) {
    fc_buffer text = {0};
    append_file(folder, "cpu.max", &text);
    append_file(folder, "cpu.cfs_quota_us", &text);
    append_file(folder, "cpu.cfs_period_us", &text);
    char *rest = NULL;
    long long quota = strtoll(fc_buffer_string(&text), &rest, 10);
    long long period = strtoll(rest, NULL, 10);
    fc_buffer_free(&text);
    return quota > 0 && period > 0 ? (size_t)((quota - 1) / period) + 1 : SIZE_MAX;
}

/* Every group above ours limits us too. In a container the top of the mount may be ours. */
static size_t quota_along(const char *root, const char *mount, const char *group) {
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount, group) >= PATH_MAX)
        return SIZE_MAX;
    size_t least = SIZE_MAX;
    char *below_mount = folder + strlen(root) + strlen(mount);
    for (char *end = strchr(below_mount, '\0'); end != NULL; end = strrchr(below_mount, '/')) {
        *end = '\0';
        size_t quota = quota_of_group(folder);
        least = FC_MIN(least, quota);
    }
    return least;
}

/* A line is "ID:CONTROLLERS:GROUP", and version 2 names no controllers. */
static size_t quota_of_line(const char *root, char *line) {
    (void)strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (line == NULL)
        return SIZE_MAX;
    if (*controllers == '\0')
        return quota_along(root, "/sys/fs/cgroup", line);
    while (controllers != NULL)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return quota_along(root, "/sys/fs/cgroup/cpu", line);
    return SIZE_MAX;
}

size_t fc_cpu_quota(const char *root) {
    fc_buffer groups = {0};
    append_file(root, "proc/self/cgroup", &groups);
    size_t least = SIZE_MAX;
    for (char *rest = *fc_buffer_string(&groups) ? groups.data : NULL; rest != NULL;) {
        size_t quota = quota_of_line(root, strsep(&rest, "\n"));
        least = FC_MIN(least, quota);
    }
    fc_buffer_free(&groups);
    return least;
}
