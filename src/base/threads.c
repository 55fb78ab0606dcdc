#include "base/threads.h"

#include "base/limits.h"

/* No recursion runs on these threads, and many of them should not need much address space. */
#define STACK_BYTES FC_MIB

void fc_run_together(void *(*work)(void *context), void *context, size_t count) {
    pthread_t threads[FC_MAX_THREADS];
    size_t started = 0;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (started + 1 < count && started < FC_MAX_THREADS &&
               pthread_create(&threads[started], &attributes, work, context) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(context);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
