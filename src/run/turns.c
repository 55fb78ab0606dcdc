#include "run/turns.h"

void fc_turns_weigh(fc_turns *turns, size_t bytes) {
    size_t known = turns->memory > 0 ? atomic_load(&turns->heaviest) : SIZE_MAX;
    while (bytes > known && !atomic_compare_exchange_weak(&turns->heaviest, &known, bytes))
        continue;
}

bool fc_turns_are_full(const fc_turns *turns, size_t workers) {
    return workers > 0 && (workers + 1) * atomic_load(&turns->heaviest) > turns->memory;
}

/* Once the run is stopped, those that are parked stay so. */
static bool must_hold_back(const fc_turns *turns) {
    const size_t busy = turns->worker_count - turns->idle_count;
    return turns->memory > 0 && busy > 0 && !atomic_load(turns->stopped) &&
           (atomic_load(&turns->heaviest) == 0 || fc_turns_are_full(turns, busy));
}

struct fc_worker *fc_turns_take(fc_turns *turns) {
    fc_lock_eagerly(&turns->lock);
    while (turns->idle_count == 0 || must_hold_back(turns))
        pthread_cond_wait(&turns->freed, &turns->lock);
    struct fc_worker *worker = turns->idle[--turns->idle_count];
    pthread_mutex_unlock(&turns->lock);
    return worker;
}

static void make_idle(fc_turns *turns, struct fc_worker *worker) {
    turns->idle[turns->idle_count++] = worker;
    pthread_cond_signal(&turns->freed);
}

void fc_turns_give_back(fc_turns *turns, struct fc_worker *worker) {
    fc_lock_eagerly(&turns->lock);
    make_idle(turns, worker);
    pthread_mutex_unlock(&turns->lock);
}

struct fc_worker *fc_turns_arrive(fc_turns *turns, struct fc_worker *worker, uint64_t serial) {
    fc_lock_eagerly(&turns->lock);
    bool is_due = serial == turns->current;
    if (!is_due)
        turns->parked[serial % turns->worker_count] = worker;
    pthread_mutex_unlock(&turns->lock);
    return is_due ? worker : NULL;
}

struct fc_worker *fc_turns_pass(fc_turns *turns, struct fc_worker *worker, bool stop) {
    fc_lock_eagerly(&turns->lock);
    struct fc_worker *next = NULL;
    if (stop) {
        atomic_store(turns->stopped, true);
    } else {
        size_t place = ++turns->current % turns->worker_count;
        next = turns->parked[place];
        turns->parked[place] = NULL;
    }
    make_idle(turns, worker);
    pthread_mutex_unlock(&turns->lock);
    return next;
}
