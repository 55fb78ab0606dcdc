#include "run/engine.h"

#include "base/settings.h"
#include "run/worker.h"
#include "source/columnar/folder.h"
#include "source/columnar/opening.h"
#include "source/typed/feed.h"

/* A little room after each worker's state keeps two of them off one cache line. */
enum { CACHE_LINE_BYTES = 128 };

static fc_worker *new_worker(fc_pipeline *pipeline, fc_arena *arena) {
    const fc_job *job = pipeline->job;
    fc_worker *worker = fc_arena_zeroed(arena, 1, sizeof *worker);
    if (worker == NULL)
        return NULL;
    worker->pipeline = pipeline;

    worker->part = fc_arena_zeroed(arena, 1, job->source->part_size);
    worker->progress.shares = fc_new_shares(job, arena);
    worker->local = fc_arena_zeroed(arena, 1, pipeline->consumer->local_size + CACHE_LINE_BYTES);
    return arena->out_of_memory ? NULL : worker;
}

static fc_status run_pipeline(fc_pipeline *pipeline, fc_arena *arena, fc_error *error) {
    const fc_consumer *consumer = pipeline->consumer;
    fc_turns *turns = &pipeline->turns;
    size_t thread_count = FC_MAX(pipeline->job->threads, 1);
    /* The spare ones stand in for those that are parked. */
    size_t count = thread_count > 1 ? thread_count + thread_count / 2 + 1 : 1;
    fc_worker **workers = fc_arena_alloc(arena, count, sizeof(fc_worker *));
    turns->idle = fc_arena_alloc(arena, count, sizeof(fc_worker *));
    turns->parked = fc_arena_zeroed(arena, count, sizeof(fc_worker *));
    if (workers == NULL || turns->idle == NULL || turns->parked == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if ((turns->idle[i] = workers[i] = new_worker(pipeline, arena)) == NULL)
            return fc_fail_memory(error);
    turns->idle_count = turns->worker_count = count;
    turns->memory = pipeline->job->memory;
    fc_run_together(fc_pipeline_work, pipeline, thread_count);
    for (size_t i = 0; i < count; i++) {
        if (pipeline->failure.status == FC_OK && fc_worker_deliver(workers[i]) != FC_OK)
            pipeline->failure = workers[i]->delivery;
        fc_worker_free(workers[i]);
        if (consumer->end != NULL)
            consumer->end(consumer->self, workers[i]->local);
    }
    if (pipeline->failure.status != FC_OK)
        return (*error = pipeline->failure).status;
    return atomic_load(turns->stopped) && !pipeline->has_stopped_itself ? fc_fail_stopped(error)
                                                                        : FC_OK;
}

fc_status fc_job_measure(fc_job *job, fc_arena *arena, fc_error *error) {
    enum { BYTES_WORTH_A_THREAD = 4096 };
    fc_inputs *inputs = &job->inputs;
    job->source = inputs->feed != NULL ? &FC_FEED_SOURCE : NULL;
    FC_TRY(fc_expand_folders(inputs, arena, error));
    FC_TRY(fc_inputs_measure(inputs, arena, error));
    if (inputs->feed != NULL && inputs->feed->is_one_shot)
        inputs->pipe = "the stream";
    uint64_t useful = inputs->pipe != NULL || inputs->feed != NULL
                          ? FC_MAX_THREADS
                          : inputs->bytes / BYTES_WORTH_A_THREAD + 1;
    size_t cpus = job->threads == 0 && useful > 1 ? fc_cpu_count() : 1;
    job->threads = job->threads > 0 ? job->threads : FC_MIN(cpus, useful);
    return FC_OK;
}

fc_status fc_job_adopt(fc_job *job, fc_program *program, fc_error *error) {
    job->program = program;
    job->split.cell = FC_WHOLE_ROW;
    return job->split_key != NULL
               ? fc_program_add_cell(program, FC_SETTINGS.split_by, job->split_key, false,
                                     &job->split.cell, error)
               : FC_OK;
}

static fc_status run_source(const fc_job *job, const fc_source_request *request,
                            const fc_consumer *consumer, fc_report *report, fc_error *error) {
    fc_pipeline pipeline = {
        .job = job,
        .consumer = consumer,
        .chunk_bytes = job->chunk_bytes != 0 ? job->chunk_bytes : FC_CHUNK_BYTES,
        .reading = PTHREAD_MUTEX_INITIALIZER,
        .claimed = PTHREAD_COND_INITIALIZER,
        .source = fc_arena_zeroed(&report->arena, 1, job->source->size),
        .turns = FC_TURNS_INIT(job->stop),
        .report = report,
    };
    if (pipeline.source == NULL || (report->shares = fc_new_shares(job, &report->arena)) == NULL)
        return fc_fail_memory(error);
    job->source->open(pipeline.source, request);
    fc_arena arena = {0};
    fc_status status = run_pipeline(&pipeline, &arena, error);
    fc_arena_free(&arena);
    job->source->close(pipeline.source);
    for (size_t i = 0; i < report->share_count; i++)
        report->shares[i].skipped = report->skipped;
    return status;
}

fc_status fc_engine_run(const fc_job *job, const fc_consumer *consumer, fc_report *report,
                        fc_error *error) {
    *report = (fc_report){.share_count = fc_share_count(&job->split)};
    atomic_bool stop = false;
    fc_job settled = *job;
    settled.stop = job->stop != NULL ? job->stop : &stop;
    bool hashes_whole_rows = (job->split.count > 1 && job->split.cell == FC_WHOLE_ROW) ||
                             job->program->choosers[FC_SAMPLE] != NULL;
    fc_input *first = NULL;
    const fc_source_request request = {&job->inputs,      job->program, job->simd,
                                       hashes_whole_rows, settled.stop, &first};
    fc_status status =
        job->source == NULL ? fc_choose_source(&request, &settled.source, error) : FC_OK;
    if (status == FC_OK)
        status = run_source(&settled, &request, consumer, report, error);
    fc_input_close(first);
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
