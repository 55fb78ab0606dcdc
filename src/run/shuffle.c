#include "run/shuffle.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/threads.h"
#include "run/strands.h"

/* These keep a shuffle within 256 MiB. The pile takes its amount twice from about 8 GiB of rows. */
#define READING_BYTES (80 * FC_MIB)
#define PILE_BYTES (32 * FC_MIB)
#define WRITING_BYTES (80 * FC_MIB)
/* A writer that holds so many encoded bytes waits for its turn before it goes on. */
#define WAITING_BYTES (3 * FC_MIB)
/* Memory that a larger row took is given back. */
#define KEPT_BYTES (8 * FC_MIB)
enum { MOST_READERS = 32, SORTING_BYTES_A_ROW = 3 * sizeof(uint64_t) };

typedef struct {
    const fc_job *job;
    const fc_taker *taker;
    fc_strands strands;
    size_t share_count;
    uint64_t seeds;  /* a state of SplitMix64, which gives one for each share of each epoch */
    uint64_t *keys;  /* [share]: likewise, for its rows. It never gives one twice. */
    size_t heaviest; /* the size of the longest record */

    pthread_mutex_t taking; /* guards the next two while an epoch is written */
    fc_pile pile;
    uint64_t handfuls_taken;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t passed;
    uint64_t turn; /* the handful that may be committed */
    fc_error failure;
} shuffle;

static uint64_t draw(uint64_t *state) {
    const uint64_t drawn = fc_scramble(*state);
    *state += FC_GOLDEN_RATIO;
    return drawn;
}

static void begin_epoch(shuffle *self) {
    for (size_t share = 0; share < self->share_count; share++)
        self->keys[share] = draw(&self->seeds);
}

/* One of the threads that hand an epoch's rows to the consumer. */
typedef struct {
    shuffle *all;
    void *local; /* the consumer's */
    fc_handful handful;
    uint64_t serial;
    fc_arena arena;
} writer;

static fc_status take_handful(writer *self, fc_error *error) {
    shuffle *all = self->all;
    if (all->job->stop != NULL && atomic_load(all->job->stop))
        return fc_fail_stopped(error);
    fc_lock_eagerly(&all->taking);
    fc_status status = fc_pile_take(&all->pile, &self->handful, error);
    self->serial = all->handfuls_taken;
    all->handfuls_taken += status != FC_OK || self->handful.count > 0; /* no turn follows a gap */
    pthread_mutex_unlock(&all->taking);
    return status;
}

static fc_status await_turn(writer *self, fc_error *error) {
    shuffle *all = self->all;
    fc_lock_eagerly(&all->lock);
    while (all->turn != self->serial && all->failure.status == FC_OK)
        pthread_cond_wait(&all->passed, &all->lock);
    fc_status status = all->failure.status == FC_OK ? FC_OK : (*error = all->failure).status;
    pthread_mutex_unlock(&all->lock);
    return status;
}

/* A failure ends every turn. */
static void end_turn(shuffle *self, const fc_error *failure) {
    fc_lock_eagerly(&self->lock);
    if (failure == NULL)
        self->turn++;
    else if (self->failure.status == FC_OK)
        self->failure = *failure;
    pthread_cond_broadcast(&self->passed);
    pthread_mutex_unlock(&self->lock);
}

static fc_status pass_on(writer *self, bool is_last, fc_error *error) {
    const fc_consumer *consumer = self->all->taker->consumer;
    FC_TRY(await_turn(self, error));
    FC_TRY(consumer->commit(consumer->self, self->local, error));
    if (is_last)
        end_turn(self->all, NULL);
    return consumer->deliver != NULL ? consumer->deliver(consumer->self, self->local, error)
                                     : FC_OK;
}

static size_t batch_size(const fc_label *const *records, size_t count) {
    size_t size = 1;
    while (size < FC_MIN(count, FC_WINDOW_ROWS) && records[size]->group == records[0]->group)
        size++;
    return size;
}

static fc_status write_handful(writer *self, fc_error *error) {
    const shuffle *all = self->all;
    const fc_consumer *consumer = all->taker->consumer;
    const fc_label *const *records = fc_handful_sort(&self->handful, all->share_count > 1);
    if (records == NULL)
        return fc_fail_memory(error);
    for (size_t left = self->handful.count, waiting = 0; left > 0;) {
        fc_rows rows;
        fc_arena_reset(&self->arena, KEPT_BYTES);
        if (!fc_strands_unpack(&all->strands, records, batch_size(records, left), &self->arena,
                               &rows))
            return fc_fail_memory(error);
        FC_TRY(
            consumer->take(consumer->self, self->local, records[0]->group, &rows, &waiting, error));
        records += rows.batch.rows;
        left -= rows.batch.rows;
        if (left == 0 || waiting >= WAITING_BYTES)
            FC_TRY(pass_on(self, left == 0, error));
    }
    return FC_OK;
}

static void *write_handfuls(void *context) {
    shuffle *all = context;
    const fc_consumer *consumer = all->taker->consumer;
    writer self = {all, calloc(1, consumer->local_size)};
    fc_error error;
    fc_status status = self.local != NULL ? FC_OK : fc_fail_memory(&error);
    while (status == FC_OK && (status = take_handful(&self, &error)) == FC_OK &&
           self.handful.count > 0)
        status = write_handful(&self, &error);
    if (status != FC_OK)
        end_turn(all, &error);
    if (self.local != NULL)
        consumer->end(consumer->self, self.local);
    free(self.local);
    fc_handful_free(&self.handful);
    fc_arena_free(&self.arena);
    return NULL;
}

/* Each holds its rows as records, unpacked, and encoded, which as text takes several times more. */
static size_t writer_count(const shuffle *self) {
    enum { COPIES = 6 };
    const size_t handful = fc_handful_weight(&self->pile);
    const size_t held = FC_MAX(FC_MAX(self->heaviest, self->strands.row_bytes), handful);
    const uint64_t useful =
        FC_MIN(self->job->threads, fc_pile_weight(&self->pile) / (handful + 1) + 1);
    return FC_MAX(FC_MIN(useful, WRITING_BYTES / COPIES / held), 1);
}

static fc_status write_epoch(void *context, fc_error *error) {
    shuffle *self = context;
    fc_run_together(write_handfuls, self, writer_count(self));
    begin_epoch(self);
    return self->failure.status == FC_OK ? FC_OK : (*error = self->failure).status;
}

/* What one of the engine's workers holds. */
typedef struct {
    fc_buffer records;
    fc_arena arena;
} tray;

static void vet(void *context, fc_rows *rows) {
    const fc_consumer *consumer = ((const shuffle *)context)->taker->consumer;
    if (consumer->vet != NULL)
        consumer->vet(consumer->self, rows);
}

static fc_status pack_rows(void *context, void *local, size_t share, const fc_rows *rows,
                           size_t *waiting, fc_error *error) {
    const shuffle *self = context;
    tray *own = local;
    if (self->taker->only_share != NULL && share != *self->taker->only_share)
        return FC_OK;
    fc_arena_reset(&own->arena, KEPT_BYTES);
    if (!fc_strands_pack(&self->strands, rows, share, &own->arena, &own->records))
        return fc_fail_memory(error);
    *waiting = own->records.size;
    return FC_OK;
}

static void discard(void *context, void *local) {
    (void)context;
    ((tray *)local)->records.size = 0;
}

/* Gives keys to the records at the start that are of one share, and returns where they end. */
static char *give_keys(shuffle *self, char *at, const char *end) {
    const size_t share = ((const fc_label *)at)->group;
    uint64_t state = self->keys[share];
    size_t heaviest = self->heaviest;
    while (at < end && ((const fc_label *)at)->group == share) {
        fc_label *record = (fc_label *)at;
        heaviest = FC_MAX(heaviest, record->size);
        at += record->size;
        record->key = draw(&state);
    }
    self->keys[share] = state;
    self->heaviest = heaviest;
    return at;
}

/* Only in their turn is it known which rows of their shares they are. */
static fc_status pile_up(void *context, void *local, fc_error *error) {
    shuffle *self = context;
    fc_buffer *records = &((tray *)local)->records;
    for (char *at = records->data; records->size > 0 && at < records->data + records->size;)
        at = give_keys(self, at, records->data + records->size);
    FC_TRY(fc_pile_add(&self->pile, records, error));
    if (records->capacity > KEPT_BYTES)
        fc_buffer_free(records);
    return FC_OK;
}

static void end(void *context, void *local) {
    (void)context;
    tray *own = local;
    fc_buffer_free(&own->records);
    fc_arena_free(&own->arena);
}

static fc_status run_shuffled(shuffle *self, fc_arena *arena, fc_report *report, fc_error *error) {
    const fc_taker *taker = self->taker;
    if ((self->keys = fc_arena_alloc(arena, self->share_count, sizeof *self->keys)) == NULL ||
        !fc_strands_list(&self->strands, taker->request, taker->reads_fields, arena))
        return fc_fail_memory(error);
    self->pile.record_weight = sizeof(fc_label) + SORTING_BYTES_A_ROW + self->strands.row_bytes;
    begin_epoch(self);
    fc_job reading = *self->job;
    reading.threads = FC_MIN(reading.threads, MOST_READERS);
    reading.memory = READING_BYTES;
    const fc_consumer consumer = {self,    sizeof(tray), vet, pack_rows,
                                  pile_up, discard,      end, .end_epoch = write_epoch};
    return fc_engine_run(&reading, &consumer, report, error);
}

fc_status fc_run_in_order(const fc_job *job, const fc_order *order, const fc_taker *taker,
                          fc_report *report, fc_error *error) {
    if (!order->is_shuffled)
        return fc_engine_run(job, taker->consumer, report, error);
    shuffle self = {
        .job = job,
        .taker = taker,
        .share_count = fc_share_count(&job->split),
        .seeds = order->seed,
        .taking = PTHREAD_MUTEX_INITIALIZER,
        .pile = {taker->stage, taker->request->scratch_path,
                 order->memory != 0 ? order->memory : PILE_BYTES},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .passed = PTHREAD_COND_INITIALIZER,
    };
    fc_arena arena = {0};
    fc_status status = run_shuffled(&self, &arena, report, error);
    fc_pile_free(&self.pile);
    fc_arena_free(&arena);
    return status;
}
