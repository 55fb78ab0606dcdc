#include "engine/turns.h"

#include "base/cpu.h"

/* Most waits are shorter than going to sleep and being woken takes, so a worker first spins: for
 * some tens of microseconds. Yielding instead would give a busy machine a whole time slice. */
enum { SPINS = 2000 };

static bool is_over(fc_turns *turns, uint64_t serial) {
    return atomic_load(&turns->current) == serial || atomic_load(&turns->stopped);
}

bool fc_turns_await(fc_turns *turns, uint64_t serial) {
    for (int i = 0; i < SPINS && !is_over(turns, serial); i++)
        fc_cpu_relax();
    if (!is_over(turns, serial)) {
        pthread_mutex_lock(&turns->lock);
        while (!is_over(turns, serial))
            pthread_cond_wait(&turns->changed, &turns->lock);
        pthread_mutex_unlock(&turns->lock);
    }
    return !atomic_load(&turns->stopped);
}

void fc_turns_pass(fc_turns *turns, bool stop) {
    pthread_mutex_lock(&turns->lock);
    if (stop)
        atomic_store(&turns->stopped, true);
    else
        atomic_fetch_add(&turns->current, 1);
    pthread_cond_broadcast(&turns->changed);
    pthread_mutex_unlock(&turns->lock);
}

void fc_lock_eagerly(pthread_mutex_t *lock) {
    for (int i = 0; i < SPINS; i++) {
        if (pthread_mutex_trylock(lock) == 0)
            return;
        fc_cpu_relax();
    }
    pthread_mutex_lock(lock);
}
