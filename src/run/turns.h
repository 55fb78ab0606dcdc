/* Puts the workers' chunks back into the order in which they were read, without making a thread
 * wait: a worker that is ready too early is parked, and its thread takes an idle one. Else every
 * core would go at the pace of the slowest. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/threads.h"

struct fc_worker;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t freed;
    size_t worker_count;     /* the room in each of the two arrays */
    struct fc_worker **idle; /* a stack, so that the next one taken is still in cache */
    size_t idle_count;
    struct fc_worker **parked; /* [serial % worker_count], or NULL */
    uint64_t current;
    atomic_bool *stopped;
    size_t memory;          /* the job's */
    atomic_size_t heaviest; /* the most that one worker has needed of it; 0 until that is known */
} fc_turns;

#define FC_TURNS_INIT(flag)                                                                        \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .freed = PTHREAD_COND_INITIALIZER, .stopped = (flag) }

/* Notes what a worker needs for its chunk. Until the first has, no other is taken. */
void fc_turns_weigh(fc_turns *turns, size_t bytes);
/* Whether the memory is too little for one more worker than these. */
bool fc_turns_are_full(const fc_turns *turns, size_t workers);

/* Waits for an idle worker. One comes free in the end, also when the run is stopped. */
struct fc_worker *fc_turns_take(fc_turns *turns);
/* Gives back a worker that found nothing to read. */
void fc_turns_give_back(fc_turns *turns, struct fc_worker *worker);
/* Returns the worker if it is the turn of its chunk. Else parks it, and returns NULL. */
struct fc_worker *fc_turns_arrive(fc_turns *turns, struct fc_worker *worker, uint64_t serial);
/* Ends the worker's turn; with `stop`, it was the last. Returns the parked worker whose turn it now
 * is, for the caller to see to, or NULL. */
struct fc_worker *fc_turns_pass(fc_turns *turns, struct fc_worker *worker, bool stop);
