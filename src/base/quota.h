/* The CPU time that Linux's control groups allow this process, as a container's limit sets it. */
#pragma once

#include <stddef.h>

/* In whole CPUs, rounded up; SIZE_MAX if no quota can be found. /proc and /sys lie in `root`, which
 * is "" except in tests. */
size_t fc_cpu_quota(const char *root);
