#include "run/worker.h"

#include <stdio.h>

#include "base/settings.h"

/* A worker that holds this many encoded bytes commits them before it goes on with its chunk. */
#define WAITING_BYTES (2 * FC_MIB)
/* It may hold so many more for each step, so that a program of very many has several rows. */
enum { WAITING_BYTES_A_STEP = 32 };

typedef struct {
    uint32_t row;    /* in the frame */
    uint64_t before; /* the good rows since the last commit */
    const fc_fault *fault;
} bad_row;

static size_t slot_count(const fc_job *job) {
    return job->program->step_count;
}

static size_t most_waiting(const fc_job *job) {
    return WAITING_BYTES + WAITING_BYTES_A_STEP * slot_count(job);
}

fc_totals *fc_new_shares(const fc_job *job, fc_arena *arena) {
    fc_totals *shares = fc_arena_zeroed(arena, fc_share_count(&job->split), sizeof *shares);
    for (size_t i = 0; shares != NULL && i < fc_share_count(&job->split); i++)
        if ((shares[i].tallies = fc_arena_zeroed(arena, slot_count(job), sizeof(fc_tally))) == NULL)
            return NULL;
    return shares;
}

void fc_add_totals(const fc_job *job, fc_totals *totals, uint64_t rows, const fc_tally *tallies) {
    totals->rows += rows;
    for (size_t slot = 0; rows > 0 && slot < slot_count(job); slot++)
        fc_tally_add(&totals->tallies[slot], &tallies[slot]);
}

void fc_add_passed(uint64_t *counts, const uint64_t *more) {
    for (size_t kind = 0; kind < FC_LEFT_OUT_KINDS; kind++)
        counts[kind] += more[kind];
}

static size_t fault_count(const fc_progress *progress) {
    return progress->bad_rows.size / sizeof(bad_row);
}

static void forget_progress(const fc_job *job, fc_progress *progress) {
    for (fc_totals *share = progress->shares;
         share < progress->shares + fc_share_count(&job->split); share++) {
        if (share->rows > 0)
            memset(share->tallies, 0, slot_count(job) * sizeof(fc_tally));
        share->rows = 0;
    }
    *progress = (fc_progress){
        .shares = progress->shares, .bad_rows = progress->bad_rows, .faults = progress->faults};
    progress->bad_rows.size = 0;
    fc_arena_reset(&progress->faults, WAITING_BYTES);
}

/* Gives the window's rows to the consumer, and notes its faults. */
static fc_status take_window(fc_worker *self, fc_error *error) {
    const fc_window *window = self->window;
    const fc_consumer *consumer = self->pipeline->consumer;
    fc_progress *progress = &self->progress;
    size_t good = 0;
    for (size_t share = 0; share < fc_share_count(&window->split); share++) {
        const fc_batch *batch = &window->shares[share].batch;
        if (batch->rows > 0)
            FC_TRY(consumer->take(consumer->self, self->local, share, &window->shares[share],
                                  &progress->waiting, error));
        fc_add_totals(self->pipeline->job, &progress->shares[share], batch->rows, batch->tallies);
        good += batch->rows;
    }
    for (size_t i = 0, bad = 0; good < window->count && i < window->count; i++) {
        const fc_entry *entry = &window->entries[i];
        if (entry->fault == NULL)
            continue;
        bad_row noted = {entry->row, progress->rows + i - bad++,
                         fc_fault_copy(*entry->fault, &progress->faults)};
        fc_buffer_append(&progress->bad_rows, &noted, sizeof noted);
    }
    progress->rows += good;
    progress->is_fatal = window->is_fatal;
    fc_add_passed(progress->left_out, window->left_out);
    return progress->faults.out_of_memory ? fc_fail_memory(error)
                                          : fc_buffer_status(&progress->bad_rows, error);
}

static bool is_spent(const fc_worker *self) {
    const fc_progress *progress = &self->progress;
    return progress->is_fatal || progress->rows >= self->budget.rows ||
           fault_count(progress) > self->budget.errors;
}

/* A chunk comes with the places of its cells, and buffers grow in steps. */
static void weigh(const fc_worker *self, size_t made) {
    fc_turns_weigh(&self->pipeline->turns, 4 * self->claim.bytes + 2 * made);
}

/* Takes windows from record `next` on, until the chunk or the budget ends or a commit is due. */
static fc_status advance(fc_worker *self, fc_error *error) {
    const fc_progress *progress = &self->progress;
    while (self->next < self->frame.rows && !is_spent(self) &&
           progress->waiting + progress->faults.used < most_waiting(self->pipeline->job)) {
        fc_budget left = {self->budget.rows - progress->rows,
                          self->budget.errors - fault_count(progress)};
        FC_TRY(fc_evaluate(self->window, &self->frame, self->next, left, error));
        FC_TRY(take_window(self, error));
        weigh(self, self->window->values.used + progress->waiting + progress->faults.used);
        self->next = self->window->end;
    }
    return FC_OK;
}

static void settle_budget(fc_worker *self) {
    const fc_job *job = self->pipeline->job;
    const fc_report *report = self->pipeline->report;
    self->budget = (fc_budget){job->limit - report->rows, job->max_errors - report->skipped};
}

static fc_status fail_at(const fc_reject *reject, bool is_one_too_many, fc_error *error) {
    fc_fault fault = *reject->fault;
    char reason[FC_MESSAGE_BYTES];
    if (is_one_too_many) {
        (void)snprintf(reason, sizeof reason, "%s (one bad row more than %s allows)", fault.reason,
                       FC_SETTINGS.max_errors);
        fault.cause_size =
            fault.reason[fault.cause_size] != '\0' ? fault.cause_size : strlen(reason);
        fault.reason = reason;
    }
    return fc_fail_with_fault(error, &fault, reject->where);
}

/* The report does not count the good rows since the last commit yet. */
static fc_status commit_bad_row(fc_worker *self, const bad_row *bad, bool is_fatal,
                                fc_error *error) {
    const fc_job *job = self->pipeline->job;
    fc_report *report = self->pipeline->report;
    fc_reject reject = {.fault = bad->fault};
    reject.where = job->source->locate(self->part, bad->row, &reject.record);
    if (reject.where.row == 0)
        reject.where.row = report->rows + bad->before + report->skipped + 1;
    reject.where.node = bad->fault->node;
    if (is_fatal || report->skipped == job->max_errors)
        return fail_at(&reject, job->skips_errors && !is_fatal, error);
    if (report->skipped++ == 0)
        (void)fail_at(&reject, false, &report->first_skipped);
    return job->on_reject != NULL ? job->on_reject(job->reject_context, &reject, error) : FC_OK;
}

static fc_status commit(fc_worker *self, fc_error *error) {
    const fc_job *job = self->pipeline->job;
    const fc_consumer *consumer = self->pipeline->consumer;
    fc_report *report = self->pipeline->report;
    fc_progress *progress = &self->progress;
    if (consumer->commit != NULL && progress->rows > 0)
        FC_TRY(consumer->commit(consumer->self, self->local, error));
    self->is_laden = consumer->deliver != NULL && progress->rows > 0;
    fc_add_passed(report->passed.counts, progress->left_out);
    for (size_t i = 0; i < fc_share_count(&job->split); i++)
        fc_add_totals(job, &report->shares[i], progress->shares[i].rows,
                      progress->shares[i].tallies);
    const bad_row *bad_rows = (const bad_row *)progress->bad_rows.data;
    fc_status status = FC_OK;
    for (size_t i = 0, count = fault_count(progress); status == FC_OK && i < count; i++)
        status = commit_bad_row(self, &bad_rows[i], progress->is_fatal && i + 1 == count, error);
    report->rows += progress->rows;
    FC_TRY(status);
    forget_progress(job, progress);
    settle_budget(self);
    report->bytes = self->claim.bytes_read;
    if (job->on_progress != NULL)
        job->on_progress(job->progress_context, report);
    return FC_OK;
}

fc_status fc_worker_deliver(fc_worker *self) {
    const fc_consumer *consumer = self->pipeline->consumer;
    if (self->is_laden && consumer->deliver(consumer->self, self->local, &self->delivery) != FC_OK)
        atomic_store(self->pipeline->turns.stopped, true);
    self->is_laden = false;
    return self->delivery.status;
}

/* Aims for chunks that have rows enough to spread the cost of each step, but fit one window if they
 * are larger for that; and that need no commit before their end, since it would wait for its turn.
 */
static void adapt_chunk_size(fc_worker *self) {
    enum { FEWEST_ROWS = 16, USEFUL_ROWS = 64, BYTES_A_STEP = 512 };
    fc_pipeline *pipeline = self->pipeline;
    if (self->next == 0 || pipeline->job->chunk_bytes != 0)
        return;
    double row = (double)self->claim.bytes / (double)self->frame.rows;
    double rows = FC_MAX(FC_MIN((double)FC_MIB / row, USEFUL_ROWS), FEWEST_ROWS);
    double useful = row * FC_MIN(rows, 0.9 * (double)self->window->size);
    double worthwhile =
        (double)FC_MIN(BYTES_A_STEP * slot_count(pipeline->job), FC_WIDE_CHUNK_BYTES);
    double waiting = (double)(self->progress.waiting + self->progress.faults.used + 1);
    double fitting = row * (double)self->next * (double)most_waiting(pipeline->job) / 2 / waiting;
    double size = FC_MIN(FC_MAX(FC_MIN(useful, worthwhile), FC_CHUNK_BYTES), fitting + 1);
    atomic_store(&pipeline->chunk_bytes, (size_t)size);
}

/* All that can be done before the chunk's turn. */
static fc_status prepare_chunk(fc_worker *self, fc_error *error) {
    const fc_job *job = self->pipeline->job;
    self->budget = (fc_budget){job->limit, job->max_errors};
    FC_TRY(job->source->load(self->part, &self->frame, error));
    self->next = 0;
    FC_TRY(advance(self, error));
    adapt_chunk_size(self);
    return FC_OK;
}

/* Before its turn, a worker cannot know how much of the budget the chunks before its own use. If it
 * now finds that it went too far, it starts the chunk again. */
static fc_status finish_chunk(fc_worker *self, fc_error *error) {
    fc_pipeline *pipeline = self->pipeline;
    const fc_job *job = pipeline->job;
    bool assumed_too_much =
        self->budget.rows != job->limit || self->budget.errors != job->max_errors;
    if (is_spent(self) && assumed_too_much && pipeline->consumer->discard != NULL) {
        pipeline->consumer->discard(pipeline->consumer->self, self->local);
        forget_progress(job, &self->progress);
        self->next = 0;
    }
    FC_TRY(commit(self, error));
    while (self->next < self->frame.rows && !is_spent(self)) {
        if (fc_worker_deliver(self) != FC_OK)
            return (*error = self->delivery).status;
        FC_TRY(advance(self, error));
        FC_TRY(commit(self, error));
    }

    return FC_OK;
}

/* Whether more epochs could neither give a row nor use up the errors allowed. */
static bool is_barren(const fc_pipeline *pipeline) {
    const fc_report *report = pipeline->report;
    return report->rows == 0 && (report->skipped == 0 || pipeline->job->max_errors == FC_UNLIMITED);
}

static bool end_epoch(fc_worker *self) {
    fc_pipeline *pipeline = self->pipeline;
    const fc_consumer *consumer = pipeline->consumer;
    if (consumer->end_epoch == NULL)
        return true;
    fc_window_free(self->window); /* the consumer may need the memory */
    return consumer->end_epoch(consumer->self, &pipeline->failure) == FC_OK;
}

/* Returns whether the run is to stop. */
static bool use_turn(fc_worker *self) {
    fc_pipeline *pipeline = self->pipeline;
    const fc_source_type *source = pipeline->job->source;
    if (self->claim.starts_epoch && (is_barren(pipeline) || !end_epoch(self)))
        return true;
    if (source->enter != NULL)
        source->enter(pipeline->source, self->part, &pipeline->report->passed);
    settle_budget(self);
    if (self->status == FC_BAD_DATA) /* only now is the line known */
        self->error.where = source->locate(self->part, FC_START_OF_PART, &(fc_text){0});
    if (self->status != FC_OK)
        pipeline->failure = self->error;
    else if (self->claim.bytes > 0)
        self->status = finish_chunk(self, &pipeline->failure);
    pipeline->report->bytes = self->claim.bytes_read;
    bool is_last = self->claim.ends_input || self->budget.rows == 0;
    return self->status != FC_OK || (is_last && !end_epoch(self)) || self->budget.rows == 0;
}

/* Once the job is stopped from outside, a chunk may end in the midst of a row. */
static bool stops_after_turn(fc_worker *self, fc_window *window) {
    fc_pipeline *pipeline = self->pipeline;
    self->window = window;
    return atomic_load(pipeline->turns.stopped) || (pipeline->has_stopped_itself = use_turn(self));
}

static bool has_ended(const fc_pipeline *pipeline) {
    return pipeline->reader_ended || atomic_load(pipeline->turns.stopped);
}

/* With the lock held. Returns true once bytes are set aside for the worker, or false once nobody
 * else has any. */
static bool reserve(fc_worker *self, size_t bytes) {
    fc_pipeline *pipeline = self->pipeline;
    const fc_source_type *source = pipeline->job->source;
    while (has_ended(pipeline) || source->reserve == NULL ||
           !source->reserve(pipeline->source, self->part, bytes)) {
        if (pipeline->chunks_claimed == pipeline->chunks_begun)
            return false;
        pthread_cond_wait(&pipeline->claimed, &pipeline->reading);
    }
    return true;
}

/* Lets go of the lock meanwhile, and has it again when the chunks before are claimed. */
static void fetch(fc_worker *self, uint64_t serial) {
    fc_pipeline *pipeline = self->pipeline;
    pthread_mutex_unlock(&pipeline->reading);
    pipeline->job->source->fetch(self->part);
    fc_lock_eagerly(&pipeline->reading);
    while (pipeline->chunks_claimed != serial)
        pthread_cond_wait(&pipeline->claimed, &pipeline->reading);
}

/* Returns false if there is nothing more to read, or no memory for the thread of that number. */
static bool read_chunk(fc_worker *self, size_t thread, uint64_t *serial) {
    fc_pipeline *pipeline = self->pipeline;
    const size_t bytes = atomic_load(&pipeline->chunk_bytes);
    fc_lock_eagerly(&pipeline->reading);
    if (fc_turns_are_full(&pipeline->turns, thread)) {
        pthread_mutex_unlock(&pipeline->reading);
        return false;
    }
    bool fetches = reserve(self, bytes);
    *serial = pipeline->chunks_begun++;
    if (fetches)
        fetch(self, *serial);
    bool reads = !has_ended(pipeline);
    if (reads) {
        self->status = pipeline->job->source->claim(pipeline->source, self->part, bytes,
                                                    &self->claim, &self->error);
        pipeline->reader_ended = self->status != FC_OK || self->claim.ends_input;
        if (self->claim.bytes > FC_MIB) /* a long record: the next thread must know of it */
            weigh(self, 0);
    }
    pipeline->chunks_claimed++;
    pthread_cond_broadcast(&pipeline->claimed);
    pthread_mutex_unlock(&pipeline->reading);
    return reads;
}

/* A worker delivers when it is next taken, so a thread that commits for others does not write for
 * them. */
void *fc_pipeline_work(void *context) {
    fc_pipeline *pipeline = context;
    fc_turns *turns = &pipeline->turns;
    fc_window window = {pipeline->job->program, pipeline->job->simd, pipeline->job->split,
                        pipeline->consumer->vet, pipeline->consumer->self};
    const size_t thread = atomic_fetch_add(&pipeline->threads_begun, 1);
    uint64_t serial = 0;
    fc_worker *worker;
    while (fc_worker_deliver(worker = fc_turns_take(turns)) == FC_OK &&
           read_chunk(worker, thread, &serial)) {
        worker->window = &window;
        if (worker->status == FC_OK && worker->claim.bytes > 0)
            worker->status = prepare_chunk(worker, &worker->error);
        for (worker = fc_turns_arrive(turns, worker, serial); worker != NULL;)
            worker = fc_turns_pass(turns, worker, stops_after_turn(worker, &window));
    }
    fc_turns_give_back(turns, worker);
    fc_window_free(&window);
    return NULL;
}

void fc_worker_free(fc_worker *worker) {
    worker->pipeline->job->source->release(worker->part);

    fc_buffer_free(&worker->progress.bad_rows);
    fc_arena_free(&worker->progress.faults);
}
