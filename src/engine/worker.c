#include "engine/worker.h"

#include <inttypes.h>

/* A worker that holds this many encoded bytes commits them before it goes on with its chunk. */
#define WAITING_BYTES (2 * FC_MIB)

typedef struct {
    const fc_record *record;
    size_t reason; /* where it begins in `reasons` */
} fc_fault;

static size_t slot_count(const fc_job *job) {
    return job->plan->selection.step_count;
}

fc_totals *fc_new_shares(const fc_job *job, fc_arena *arena) {
    fc_totals *shares = fc_arena_zeroed(arena, fc_share_count(job), sizeof *shares);
    for (size_t i = 0; shares != NULL && i < fc_share_count(job); i++)
        if ((shares[i].tallies = fc_arena_zeroed(arena, slot_count(job), sizeof(fc_tally))) == NULL)
            return NULL;
    return shares;
}

static void add_totals(const fc_job *job, fc_totals *totals, uint64_t rows,
                       const fc_tally *tallies) {
    totals->rows += rows;
    for (size_t slot = 0; rows > 0 && slot < slot_count(job); slot++)
        fc_tally_add(&totals->tallies[slot], &tallies[slot]);
}

static void add_passed(uint64_t *counts, const uint64_t *more) {
    for (size_t kind = 0; kind < FC_PASSED_KINDS; kind++)
        counts[kind] += more[kind];
}

static size_t fault_count(const fc_progress *progress) {
    return progress->faults.size / sizeof(fc_fault);
}

static void forget_progress(const fc_job *job, fc_progress *progress) {
    for (fc_totals *share = progress->shares; share < progress->shares + fc_share_count(job);
         share++) {
        if (share->rows > 0)
            memset(share->tallies, 0, slot_count(job) * sizeof(fc_tally));
        share->rows = 0;
    }
    *progress = (fc_progress){
        .shares = progress->shares, .faults = progress->faults, .reasons = progress->reasons};
    progress->faults.size = progress->reasons.size = 0;
}

/* Gives the window's rows to the consumer, and notes its faults. */
static fc_status take_window(fc_worker *self, fc_error *error) {
    const fc_window *window = &self->window;
    const fc_consumer *consumer = self->pipeline->consumer;
    fc_progress *progress = &self->progress;
    size_t good = 0;
    for (size_t share = 0; share < fc_share_count(window->job); share++) {
        const fc_batch *batch = &window->shares[share].batch;
        if (batch->rows > 0)
            FC_TRY(consumer->take(consumer->self, self->local, share, &window->shares[share],
                                  &progress->waiting, error));
        add_totals(window->job, &progress->shares[share], batch->rows, batch->tallies);
        good += batch->rows;
    }
    for (size_t i = 0; good < window->count && i < window->count; i++) {
        const fc_window_entry *entry = &window->entries[i];
        if (entry->fault == NULL)
            continue;
        fc_buffer_append(&progress->faults, &(fc_fault){entry->record, progress->reasons.size},
                         sizeof(fc_fault));
        fc_buffer_append(&progress->reasons, entry->fault, strlen(entry->fault) + 1);
    }
    progress->rows += good;
    progress->is_fatal = window->is_fatal;
    add_passed(progress->passed, window->passed);
    FC_TRY(fc_buffer_status(&progress->faults, error));
    return fc_buffer_status(&progress->reasons, error);
}

static bool is_spent(const fc_worker *self) {
    const fc_progress *progress = &self->progress;
    return progress->is_fatal || progress->rows >= self->budget.rows ||
           fault_count(progress) > self->budget.errors;
}

/* Takes windows from record `next` on, until the chunk or the budget ends or a commit is due. */
static fc_status advance(fc_worker *self, fc_error *error) {
    const fc_progress *progress = &self->progress;
    while (self->next < fc_scan_record_count(&self->table.scan) && !is_spent(self) &&
           progress->waiting + progress->reasons.size < WAITING_BYTES) {
        fc_budget left = {self->budget.rows - progress->rows,
                          self->budget.errors - fault_count(progress)};
        FC_TRY(fc_window_evaluate(&self->window, self->next, left, error));
        FC_TRY(take_window(self, error));
        self->next = self->window.end;
    }
    return FC_OK;
}

static void settle_budget(fc_worker *self) {
    const fc_job *job = self->pipeline->job;
    const fc_report *report = self->pipeline->report;
    self->budget = (fc_budget){job->limit - report->rows, job->max_errors - report->skipped};
}

/* A reject for the record that begins `at` bytes into the chunk. `at` never falls. */
static fc_reject locate(fc_worker *self, size_t at, const char *reason) {
    const fc_chunk *chunk = &self->chunk;
    fc_text before = {fc_buffer_text(&chunk->text).data + self->counted, at - self->counted};
    fc_reject reject = {.file = chunk->name, .reason = reason};
    self->counted = at;
    if (chunk->has_offset) {
        self->count += fc_size_in_file(before, self->table.dialect->encoding != NULL);
        reject.offset = chunk->offset + self->count;
    } else {
        self->count += fc_count_line_ends(before);
        reject.line = self->pipeline->lines + self->count + 1;
    }
    return reject;
}

static fc_status fail_at(fc_reject reject, const char *note, fc_error *error) {
    return fc_fail(error, FC_BAD_DATA, "%s:%s%" PRIu64 ": %s%s", FC_PATH(reject.file),
                   reject.line > 0 ? "" : " byte ", reject.line > 0 ? reject.line : reject.offset,
                   reject.reason, note);
}

static fc_status commit_fault(fc_worker *self, const fc_fault *fault, bool is_fatal,
                              fc_error *error) {
    const fc_job *job = self->pipeline->job;
    fc_report *report = self->pipeline->report;
    const char *text = self->table.text.data;
    fc_text record = fc_record_text(&self->table.scan, text, fault->record);
    fc_reject reject =
        locate(self, (size_t)(record.data - text), self->progress.reasons.data + fault->reason);
    reject.record = record;
    if (is_fatal || report->skipped == job->max_errors)
        return fail_at(
            reject,
            job->skips_errors && !is_fatal ? " (one bad row more than --max-errors allows)" : "",
            error);
    if (report->skipped++ == 0)
        (void)fail_at(reject, "", &report->first_skipped);
    return job->on_reject != NULL ? job->on_reject(job->reject_context, &reject, error) : FC_OK;
}

static fc_status commit(fc_worker *self, fc_error *error) {
    const fc_job *job = self->pipeline->job;
    const fc_consumer *consumer = self->pipeline->consumer;
    fc_report *report = self->pipeline->report;
    fc_progress *progress = &self->progress;
    if (consumer->commit != NULL && progress->rows > 0)
        FC_TRY(consumer->commit(consumer->self, self->local, error));
    report->rows += progress->rows;
    add_passed(report->passed, progress->passed);
    for (size_t i = 0; i < fc_share_count(job); i++)
        add_totals(job, &report->shares[i], progress->shares[i].rows, progress->shares[i].tallies);
    const fc_fault *faults = (const fc_fault *)progress->faults.data;
    for (size_t i = 0, count = fault_count(progress); i < count; i++)
        FC_TRY(commit_fault(self, &faults[i], progress->is_fatal && i + 1 == count, error));
    forget_progress(job, progress);
    settle_budget(self);
    report->bytes = self->chunk.bytes_read;
    if (job->on_progress != NULL)
        job->on_progress(job->progress_context, report);
    return FC_OK;
}

/* Aims for chunks that need no commit before their end, since that one would wait for its turn. */
static void adapt_chunk_size(fc_worker *self) {
    fc_pipeline *pipeline = self->pipeline;
    size_t records = fc_scan_record_count(&self->table.scan);
    size_t waiting = self->progress.waiting + self->progress.reasons.size;
    if (self->next == 0 || pipeline->job->chunk_bytes != 0)
        return;
    double used = (double)self->table.text.size * (double)self->next / (double)records;
    double size = used * ((double)WAITING_BYTES / 2) / (double)(waiting + 1);
    atomic_store(&pipeline->chunk_bytes, size < FC_CHUNK_BYTES ? (size_t)size + 1 : FC_CHUNK_BYTES);
}

/* All that can be done before the chunk's turn. */
static fc_status prepare_chunk(fc_worker *self, fc_error *error) {
    const fc_job *job = self->pipeline->job;
    self->budget = (fc_budget){job->limit, job->max_errors};
    if (!fc_table_load(&self->table, job->simd, self->chunk.binding,
                       fc_buffer_text(&self->chunk.text)))
        return fc_fail_memory(error);
    self->line_ends = fc_table_line_ends(&self->table);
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
    while (self->next < fc_scan_record_count(&self->table.scan) && !is_spent(self)) {
        FC_TRY(advance(self, error));
        FC_TRY(commit(self, error));
    }
    pipeline->lines += self->line_ends;
    return FC_OK;
}

static void start_file(fc_pipeline *pipeline, const fc_chunk *chunk) {
    const fc_preamble *preamble = &chunk->preamble;
    fc_doubt *doubt = &pipeline->report->doubt;
    pipeline->lines = preamble->lines;
    add_passed(pipeline->report->passed, preamble->passed);
    if (preamble->doubtful_line > 0 && doubt->file_count++ == 0)
        *doubt = (fc_doubt){1, chunk->name, preamble->doubtful_line, preamble->header_line};
}

/* Whether more epochs could neither give a row nor use up the errors allowed. */
static bool is_barren(const fc_pipeline *pipeline) {
    const fc_report *report = pipeline->report;
    return report->rows == 0 && (report->skipped == 0 || pipeline->job->max_errors == FC_UNLIMITED);
}

/* Returns whether the run is to stop. */
static bool use_turn(fc_worker *self) {
    fc_pipeline *pipeline = self->pipeline;
    if (self->chunk.starts_epoch && is_barren(pipeline))
        return true;
    if (self->chunk.starts_file)
        start_file(pipeline, &self->chunk);
    settle_budget(self);
    self->counted = self->count = 0;
    if (self->failed_reading && self->status == FC_BAD_DATA) /* the reader does not know the line */
        (void)fail_at(locate(self, 0, self->error.message), "", &pipeline->failure);
    else if (self->status != FC_OK)
        pipeline->failure = self->error;
    else if (self->chunk.text.size > 0)
        self->status = finish_chunk(self, &pipeline->failure);
    pipeline->report->bytes = self->chunk.bytes_read;
    return self->status != FC_OK || self->budget.rows == 0;
}

/* Returns false if there is nothing more to read. */
static bool read_chunk(fc_worker *self, uint64_t *serial) {
    fc_pipeline *pipeline = self->pipeline;
    fc_lock_eagerly(&pipeline->reading);
    bool reads = !pipeline->reader_ended && !atomic_load(&pipeline->turns.stopped);
    if (reads) {
        *serial = pipeline->chunks_read++;
        self->status = fc_reader_next(&pipeline->reader, atomic_load(&pipeline->chunk_bytes),
                                      &self->chunk, &self->error);
        self->failed_reading = self->status != FC_OK;
        pipeline->reader_ended = self->failed_reading || self->chunk.ends_input;
    }
    pthread_mutex_unlock(&pipeline->reading);
    return reads;
}

void *fc_pipeline_work(void *pipeline) {
    fc_turns *turns = &((fc_pipeline *)pipeline)->turns;
    uint64_t serial = 0;
    fc_worker *worker;
    while (read_chunk(worker = fc_turns_take(turns), &serial)) {
        if (worker->status == FC_OK && worker->chunk.text.size > 0)
            worker->status = prepare_chunk(worker, &worker->error);
        for (worker = fc_turns_arrive(turns, worker, serial); worker != NULL;)
            worker = fc_turns_pass(turns, worker, use_turn(worker));
    }
    fc_turns_give_back(turns, worker);
    return NULL;
}

void fc_worker_free(fc_worker *worker) {
    fc_buffer_free(&worker->chunk.text);
    fc_scan_free(&worker->table.scan);
    fc_window_free(&worker->window);
    fc_buffer_free(&worker->progress.faults);
    fc_buffer_free(&worker->progress.reasons);
}
