/* Threads, locks and the clock. */
#pragma once

#include <pthread.h>
#include <time.h>

#include "base/cpu.h"

/* Calls `work` on `count` threads, the caller's among them, and waits for all. If the system has
 * no more to give, they are fewer. */
void fc_run_together(void *(*work)(void *context), void *context, size_t count);

/* Most waits are shorter than going to sleep and being woken takes, so a thread first spins: for
 * some tens of microseconds. Yielding instead would give a busy machine a whole time slice. */
static inline void fc_lock_eagerly(pthread_mutex_t *lock) {
    enum { SPINS = 2000 };
    for (int i = 0; i < SPINS; i++) {
        if (pthread_mutex_trylock(lock) == 0)
            return;
        fc_cpu_relax();
    }
    pthread_mutex_lock(lock);
}

/* In seconds, on a clock that never goes back. */
static inline double fc_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
