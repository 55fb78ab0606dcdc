#include "mailbox.h"

#include <time.h>

static void tell_caller(py_mailbox *self) {
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->for_caller);
}

static void tell_job(py_mailbox *self) {
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->for_job);
}

/* Returns false if memory ran out. */
static bool copy_names(const fc_program *program, fc_words *names) {
    for (size_t i = 0; i < program->cell_count; i++)
        if (fc_words_add(names, program->cells[i]) < 0 ||
            (program->fallbacks[i].data != NULL && fc_words_add(names, program->fallbacks[i]) < 0))
            return false;
    return true;
}

static void start_pass(void *context, const fc_source_request *request, uint64_t first,
                       uint64_t end) {
    py_mailbox *self = context;
    pthread_mutex_lock(&self->lock);
    fc_words_free(&self->names);
    self->wants_all = request->hashes_whole_rows || !copy_names(request->program, &self->names);
    self->first = first;
    self->end = end;
    self->pass = PY_PASS_ASKED;
    tell_caller(self);
}

static fc_status next_piece(void *context, fc_piece **piece, fc_error *error) {
    py_mailbox *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->has_piece && !atomic_load(&self->stop))
        pthread_cond_wait(&self->for_job, &self->lock);
    *piece = self->piece;
    bool has_failed = self->has_failed;
    self->piece = NULL;
    self->has_piece = false;
    tell_caller(self);
    return has_failed ? fc_fail_errno(error, ECANCELED, "read", "the source") : FC_OK;
}

void py_mailbox_start(py_mailbox *self) {
    *self = (py_mailbox){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                         PTHREAD_COND_INITIALIZER, .feed = {self, start_pass, next_piece}};
}

static void note_progress(void *context, const fc_report *report) {
    py_mailbox *self = context;
    atomic_store(&self->rows, report->rows + report->skipped);
    atomic_store(&self->bytes, report->bytes);
}

/* The caller reads these only once the job is done. */
static fc_status note_reject(void *context, const fc_reject *reject, fc_error *error) {
    py_mailbox *self = context;
    if (self->write_reject != NULL)
        FC_TRY(self->write_reject(self->reject_context, reject, error));
    if (self->reject_count == PY_MOST_REJECTS)
        return FC_OK;
    py_reject noted = {reject->where, reject->fault->code,
                       fc_arena_copy(&self->arena, fc_text_of(reject->fault->reason))};
    return noted.reason != NULL && FC_APPEND(&self->arena, self->rejects, self->reject_count, noted)
               ? FC_OK
               : fc_fail_memory(error);
}

void py_mailbox_attach(py_mailbox *self, fc_job *job) {
    self->write_reject = job->on_reject;
    self->reject_context = job->reject_context;
    job->on_reject = note_reject;
    job->on_progress = note_progress;
    job->reject_context = job->progress_context = self;
    job->stop = &self->stop;
}

static void swap(fc_load *a, fc_load *b) {
    fc_load held = *a;
    *a = *b;
    *b = held;
}

fc_status py_mailbox_take_load(void *context, fc_load *load, fc_error *error) {
    py_mailbox *self = context;
    pthread_mutex_lock(&self->lock);
    while (self->load_count == PY_MOST_LOADS && !atomic_load(&self->stop))
        pthread_cond_wait(&self->for_job, &self->lock);
    bool has_room = self->load_count < PY_MOST_LOADS;
    if (has_room)
        swap(load, &self->loads[(self->first_load + self->load_count++) % PY_MOST_LOADS]);
    /* Waking it for each would cost more than it gains, and it looks by itself every so often. */
    bool is_due = self->load_count >= PY_MOST_LOADS / 2;
    pthread_mutex_unlock(&self->lock);
    if (is_due)
        pthread_cond_signal(&self->for_caller);
    return has_room ? FC_OK : fc_fail_stopped(error);
}

void py_mailbox_finish(py_mailbox *self) {
    pthread_mutex_lock(&self->lock);
    self->is_done = true;
    tell_caller(self);
}

/* A hungry job comes first, so that its workers are busy while the caller uses their rows. */
static py_event event_of(const py_mailbox *self) {
    bool reads = !self->is_done && !atomic_load(&self->stop);
    if (reads && self->pass == PY_PASS_ASKED)
        return PY_STARTS_PASS;
    if (reads && self->pass == PY_FEEDING && !self->has_piece)
        return PY_IS_HUNGRY;
    return self->load_count > 0 ? PY_HAS_ROWS : self->is_done ? PY_IS_DONE : PY_IDLE;
}

py_event py_mailbox_wait(py_mailbox *self, long milliseconds, fc_load *load) {
    enum { MILLION = 1000000, BILLION = 1000 * MILLION };
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long nanoseconds = until.tv_nsec + milliseconds * MILLION;
    until = (struct timespec){until.tv_sec + nanoseconds / BILLION, nanoseconds % BILLION};
    pthread_mutex_lock(&self->lock);
    while (event_of(self) == PY_IDLE &&
           pthread_cond_clockwait(&self->for_caller, &self->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    py_event event = event_of(self);
    if (event == PY_STARTS_PASS)
        self->pass = PY_FEEDING;
    if (event == PY_HAS_ROWS) {
        swap(load, &self->loads[self->first_load]);
        self->first_load = (self->first_load + 1) % PY_MOST_LOADS;
        self->load_count--;
    }
    tell_job(self); /* also of a `stop` that one worker set while another waits for a piece */
    return event;
}

void py_mailbox_give(py_mailbox *self, fc_piece *piece, bool has_failed) {
    pthread_mutex_lock(&self->lock);
    self->has_failed = has_failed;
    self->piece = piece;
    self->has_piece = true;
    self->pass = piece != NULL ? PY_FEEDING : PY_BETWEEN_PASSES;
    tell_job(self);
}

void py_mailbox_stop(py_mailbox *self) {
    pthread_mutex_lock(&self->lock);
    atomic_store(&self->is_cancelled, true);
    atomic_store(&self->stop, true);
    tell_job(self);
}

void py_mailbox_free(py_mailbox *self) {
    if (self->piece != NULL)
        self->piece->release(self->piece);
    for (size_t i = 0; i < PY_MOST_LOADS; i++)
        fc_load_free(&self->loads[i]);
    fc_words_free(&self->names);
    fc_arena_free(&self->arena);
}
