/* featcol with clocks around what only one thread at a time may do, for the benchmark's "serial"
 * job. On one thread, it prints its CPU seconds as JSON when it exits. */
#include <stdio.h>

#include "run/engine.h"
#include "run/turns.h"

/* The linker gives these names their meaning. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(fc_engine_run) __wrap_fc_engine_run, __real_fc_engine_run;
__typeof__(fc_turns_arrive) __wrap_fc_turns_arrive, __real_fc_turns_arrive;
__typeof__(fc_turns_pass) __wrap_fc_turns_pass, __real_fc_turns_pass;

static double in_engine, in_turns, claiming, writing;
static const fc_consumer *real_consumer;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static fc_status timed_claim(void *self, void *part, size_t bytes, fc_claim *claim,
                             fc_error *error) {
    claiming -= cpu_seconds();
    fc_status status = FC_CSV_SOURCE.claim(self, part, bytes, claim, error);
    claiming += cpu_seconds();
    return status;
}

static fc_status timed_deliver(void *self, void *local, fc_error *error) {
    writing -= cpu_seconds();
    fc_status status = real_consumer->deliver(self, local, error);
    writing += cpu_seconds();
    return status;
}

fc_status __wrap_fc_engine_run(const fc_job *job, const fc_consumer *consumer, fc_report *report,
                               fc_error *error) {
    fc_source_type source = FC_CSV_SOURCE;
    fc_consumer timed_consumer = *(real_consumer = consumer);
    fc_job timed_job = *job;
    source.claim = timed_claim;
    timed_job.source = &source;
    timed_consumer.deliver = consumer->deliver != NULL ? timed_deliver : NULL;
    in_engine -= cpu_seconds();
    fc_status status = __real_fc_engine_run(&timed_job, &timed_consumer, report, error);
    in_engine += cpu_seconds();
    return status;
}

/* On one thread, a worker's turn comes as soon as it arrives. */
struct fc_worker *__wrap_fc_turns_arrive(fc_turns *turns, struct fc_worker *worker,
                                         uint64_t serial) {
    in_turns -= cpu_seconds();
    return __real_fc_turns_arrive(turns, worker, serial);
}

struct fc_worker *__wrap_fc_turns_pass(fc_turns *turns, struct fc_worker *worker, bool stop) {
    struct fc_worker *next = __real_fc_turns_pass(turns, worker, stop);
    in_turns += cpu_seconds();
    return next;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

__attribute__((destructor)) static void print_seconds(void) {
    double all = cpu_seconds();
    (void)printf("{\"version\": \"\", \"seconds\": %f, \"serial\": %f, \"writing\": %f}\n", all,
                 all - in_engine + claiming + in_turns, writing);
}
