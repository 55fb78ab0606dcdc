/* Lets workers commit their chunks in the order in which they were read. */
#ifndef FEATCOL_ENGINE_TURNS_H
#define FEATCOL_ENGINE_TURNS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint_fast64_t current;
    atomic_bool stopped;
} fc_turns;

#define FC_TURNS_INIT                                                                              \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER }

/* Waits until the turn is `serial`'s. Returns false if the run has been stopped instead. */
bool fc_turns_await(fc_turns *turns, uint64_t serial);
/* Ends the current turn. With `stop`, it was the last. */
void fc_turns_pass(fc_turns *turns, bool stop);

/* Locks a mutex that is never held for long, unless its holder waits for a pipe. */
void fc_lock_eagerly(pthread_mutex_t *lock);

#endif
