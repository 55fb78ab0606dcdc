#include "run/survey.h"

#include "base/file.h"
#include "base/threads.h"
#include "run/worker.h"
#include "source/csv/input.h"
#include "source/csv/unpack.h"

typedef struct {
    const fc_program *program;
    bool (*observe)(void *context, fc_batch *batch);
    void *context;
} observer;

static fc_status take(void *context, void *local, size_t share, const fc_rows *rows,
                      size_t *waiting, fc_error *error) {
    (void)share;
    const observer *self = context;
    fc_batch batch = rows->batch;
    fc_arena_reset(batch.arena = local, 4 * FC_MIB);
    batch.tallies = fc_batch_zeroed(&batch, self->program->step_count, sizeof(fc_tally));
    *waiting = 0;
    return batch.tallies != NULL && self->observe(self->context, &batch) ? FC_OK
                                                                         : fc_fail_memory(error);
}

static void end(void *context, void *local) {
    (void)context;
    fc_arena_free(local);
}

static bool is_packed(const char *path) {
    fc_buffer start = {0};
    bool packed =
        fc_read_file(path, FC_MAGIC_BYTES, &start) == 0 && fc_is_packed(fc_buffer_text(&start));
    fc_buffer_free(&start);
    return packed;
}

size_t fc_files_at_once(const fc_job *job) {
    /* So many threads keep up with the unpacking of a file. To get fewer, files must come in so
     * many rounds that the last, in which threads go idle, counts for little. */
    enum { THREADS_FOR_A_FILE = 4, FEWEST_ROUNDS = 4 };
    const fc_inputs *inputs = &job->inputs;
    if (inputs->bytes == 0 || inputs->path_count < 2 || job->threads < 2)
        return 1;
    size_t largest = 0;
    for (size_t i = 0; i < inputs->path_count; i++)
        largest = inputs->sizes[i] > inputs->sizes[largest] ? i : largest;
    size_t files = (inputs->bytes + inputs->sizes[largest] / 2) / inputs->sizes[largest];
    size_t most = FC_MAX(FC_MIN(files, job->threads / THREADS_FOR_A_FILE), files / FEWEST_ROUNDS);
    if (most < 2 || !is_packed(inputs->paths[largest]))
        return 1;
    return job->threads / ((job->threads + most - 1) / most);
}

/* Threads that take files in turn, and run a job for each. Reports are added in the files' order.
 */
typedef struct {
    const fc_job *job;
    const fc_consumer *consumer;
    size_t threads_for_a_file;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t added;
    size_t files_begun, files_added;
    fc_report progress; /* only its rows and bytes count */
    fc_report *report;
    fc_error failure;
} team;

typedef struct {
    team *team;
    uint64_t rows, bytes; /* that the team knows of */
    atomic_bool stop;
} reading;

static void note_progress(void *context, const fc_report *report) {
    reading *self = context;
    team *all = self->team;
    fc_lock_eagerly(&all->lock);
    all->progress.rows += report->rows - self->rows;
    all->progress.bytes += report->bytes - self->bytes;
    self->rows = report->rows;
    self->bytes = report->bytes;
    if (all->job->on_progress != NULL)
        all->job->on_progress(all->job->progress_context, &all->progress);
    if (all->failure.status != FC_OK)
        atomic_store(&self->stop, true);
    pthread_mutex_unlock(&all->lock);
}

static fc_error placed_after(const fc_report *earlier, fc_error error) {
    error.where.row += error.where.row > 0 ? earlier->rows + earlier->skipped : 0;
    return error;
}

static void add_report(const fc_job *job, fc_report *sum, const fc_report *more) {
    if (sum->skipped == 0)
        sum->first_skipped = placed_after(sum, more->first_skipped);
    if (sum->passed.doubt_count == 0)
        sum->passed.first_doubt = more->passed.first_doubt;
    sum->passed.doubt_count += more->passed.doubt_count;
    fc_add_passed(sum->passed.counts, more->passed.counts);
    sum->rows += more->rows;
    sum->bytes += more->bytes;
    sum->shares->skipped = sum->skipped += more->skipped;
    if (more->shares != NULL)
        fc_add_totals(job, sum->shares, more->rows, more->shares->tallies);
}

/* It is called with the lock held, and lets go of it meanwhile. */
static void read_file(team *self, size_t file) {
    pthread_mutex_unlock(&self->lock);
    reading current = {self};
    fc_job job = *self->job;
    job.inputs.paths += file;
    job.inputs.sizes += file;
    job.inputs.path_count = 1;
    job.threads = self->threads_for_a_file;
    job.stop = &current.stop;
    job.on_progress = note_progress;
    job.progress_context = &current;
    fc_report report;
    fc_error error;
    fc_status status = fc_engine_run(&job, self->consumer, &report, &error);
    pthread_mutex_lock(&self->lock);
    while (self->files_added != file)
        pthread_cond_wait(&self->added, &self->lock);
    if (self->failure.status == FC_OK) {
        self->failure = status != FC_OK ? placed_after(self->report, error) : self->failure;
        add_report(&job, self->report, &report);
    }
    self->files_added++;
    pthread_cond_broadcast(&self->added);
    fc_report_free(&report);
}

static void *read_files(void *context) {
    team *self = context;
    pthread_mutex_lock(&self->lock);
    while (self->failure.status == FC_OK && self->files_begun < self->job->inputs.path_count)
        read_file(self, self->files_begun++);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* Whether nothing that is done with one file depends on those before it. */
static bool has_independent_files(const fc_job *job) {
    return job->on_reject == NULL && job->stop == NULL && job->split.count <= 1 &&
           (job->max_errors == 0 || job->max_errors == FC_UNLIMITED) &&
           job->inputs.shard_count == 0 && job->inputs.epochs == 1;
}

fc_status fc_survey(const fc_job *job, bool (*observe)(void *context, fc_batch *batch),
                    void *context, fc_report *report, fc_error *error) {
    observer watcher = {job->program, observe, context};
    const fc_consumer consumer = {&watcher, sizeof(fc_arena), .take = take, .end = end};
    size_t at_once = has_independent_files(job) ? fc_files_at_once(job) : 1;
    if (at_once == 1)
        return fc_engine_run(job, &consumer, report, error);
    *report = (fc_report){.share_count = 1};
    if ((report->shares = fc_new_shares(job, &report->arena)) == NULL)
        return fc_fail_memory(error);
    team self = {job,
                 &consumer,
                 job->threads / at_once,
                 PTHREAD_MUTEX_INITIALIZER,
                 PTHREAD_COND_INITIALIZER,
                 .report = report};
    fc_run_together(read_files, &self, at_once);
    return self.failure.status != FC_OK ? (*error = self.failure).status : FC_OK;
}
