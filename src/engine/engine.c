#include "engine/engine.h"

#include "engine/worker.h"

/* No recursion runs on a worker, and many threads should not need much address space. */
#define STACK_BYTES FC_MIB

/* A little room after each worker's state keeps two of them off one cache line. */
enum { CACHE_LINE_BYTES = 128 };

static fc_worker *new_worker(fc_pipeline *pipeline, fc_arena *arena) {
    const fc_job *job = pipeline->job;
    fc_worker *worker = fc_arena_zeroed(arena, 1, sizeof *worker);
    if (worker == NULL)
        return NULL;
    worker->pipeline = pipeline;
    worker->table.dialect = &job->plan->dialect;
    worker->window.job = job;
    worker->window.consumer = pipeline->consumer;
    worker->window.table = &worker->table;
    worker->progress.shares = fc_new_shares(job, arena);
    worker->local = fc_arena_zeroed(arena, 1, pipeline->consumer->local_size + CACHE_LINE_BYTES);
    return worker->progress.shares != NULL && worker->local != NULL ? worker : NULL;
}

/* The calling thread is the first. If the system has no more to give, the run goes on with fewer.
 */
static void run_threads(fc_pipeline *pipeline, pthread_t *threads, size_t count) {
    size_t started = 1;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (started < count &&
               pthread_create(&threads[started], &attributes, fc_pipeline_work, pipeline) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    fc_pipeline_work(pipeline);
    for (size_t i = 1; i < started; i++)
        pthread_join(threads[i], NULL);
}

static fc_status run_pipeline(fc_pipeline *pipeline, fc_arena *arena, fc_error *error) {
    const fc_consumer *consumer = pipeline->consumer;
    fc_turns *turns = &pipeline->turns;
    size_t thread_count = FC_MAX(pipeline->job->threads, 1);
    /* The spare ones stand in for those that are parked. */
    size_t count = thread_count > 1 ? thread_count + thread_count / 2 + 1 : 1;
    pthread_t *threads = fc_arena_alloc(arena, thread_count, sizeof *threads);
    fc_worker **workers = fc_arena_alloc(arena, count, sizeof(fc_worker *));
    turns->idle = fc_arena_alloc(arena, count, sizeof(fc_worker *));
    turns->parked = fc_arena_zeroed(arena, count, sizeof(fc_worker *));
    if (threads == NULL || workers == NULL || turns->idle == NULL || turns->parked == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if ((turns->idle[i] = workers[i] = new_worker(pipeline, arena)) == NULL)
            return fc_fail_memory(error);
    turns->idle_count = turns->worker_count = count;
    run_threads(pipeline, threads, thread_count);
    for (size_t i = 0; i < count; i++) {
        fc_worker_free(workers[i]);
        if (consumer->end != NULL)
            consumer->end(consumer->self, workers[i]->local);
    }
    if (pipeline->failure.status != FC_OK)
        *error = pipeline->failure;
    return pipeline->failure.status;
}

fc_status fc_engine_run(const fc_job *job, const fc_consumer *consumer, fc_report *report,
                        fc_error *error) {
    *report = (fc_report){.share_count = fc_share_count(job)};
    if ((report->shares = fc_new_shares(job, &report->arena)) == NULL)
        return fc_fail_memory(error);

    fc_pipeline pipeline = {
        .job = job,
        .consumer = consumer,
        .chunk_bytes = job->chunk_bytes != 0 ? job->chunk_bytes : FC_CHUNK_BYTES,
        .reading = PTHREAD_MUTEX_INITIALIZER,
        .reader = {job->inputs, &job->plan->dialect, fc_plan_wanted(job->plan), job->simd,
                   .stop = &pipeline.turns.stopped,
                   .orders_cells = job->split.count > 1 && job->split.cell == SIZE_MAX},
        .turns = FC_TURNS_INIT,
        .report = report,
    };
    fc_arena arena = {0};
    fc_status status = run_pipeline(&pipeline, &arena, error);
    fc_arena_free(&arena);
    fc_reader_close(&pipeline.reader);
    for (size_t i = 0; i < report->share_count; i++)
        report->shares[i].skipped = report->skipped;
    return status;
}

void fc_report_free(fc_report *report) {
    fc_arena_free(&report->arena);
}

fc_tally fc_report_tally(const fc_report *report, size_t slot) {
    fc_tally tally = {0};
    for (size_t i = 0; i < report->share_count; i++)
        fc_tally_add(&tally, &report->shares[i].tallies[slot]);
    return tally;
}
