#include "common/digest.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"

enum { MOST_SHARES = 4 };

typedef struct {
    const fc_program *program;
    uint64_t digests[MOST_SHARES];
    uint64_t rejects;
} digester;

const char *path_of_text(fc_text text) {
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0)
        descriptor = memfd_create("text", 0);
    if (ftruncate(descriptor, 0) != 0 ||
        pwrite(descriptor, text.data, text.size, 0) != (ssize_t)text.size)
        abort();
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

static uint64_t mix(uint64_t digest, const void *items, size_t start, size_t end, size_t size) {
    return items != NULL ? fc_xxh3((const char *)items + start * size, (end - start) * size, digest)
                         : digest;
}

static uint64_t digest_row(const fc_program *program, const fc_rows *rows, size_t row) {
    uint64_t digest = 0;
    for (size_t i = 0; i < program->output_count; i++) {
        const fc_block *block = &rows->blocks[i];
        size_t width = block->count / rows->batch.rows;
        size_t start = block->offsets != NULL ? block->offsets[row] : row * width;
        size_t end = block->offsets != NULL ? block->offsets[row + 1] : start + width;
        digest = mix(digest, block->values, start, end, fc_dtype_size(program->outputs[i]->dtype));
        digest = mix(digest, block->indices, start, end, sizeof *block->indices);
        digest = mix(digest, block->weights, start, end, sizeof *block->weights);
        digest = mix(digest, block->lengths, row, row + 1, sizeof *block->lengths);
    }
    return digest;
}

static fc_status take(void *context, void *local, size_t share, const fc_rows *rows,
                      size_t *waiting, fc_error *error) {
    const digester *self = context;
    fc_buffer *pending = local;
    for (size_t row = 0; row < rows->batch.rows; row++) {
        uint64_t entry[] = {share, digest_row(self->program, rows, row)};
        fc_buffer_append(pending, entry, sizeof entry);
    }
    /* As if rows were wide, so that workers also commit in the middle of a chunk. */
    *waiting = pending->size * 256;
    return fc_buffer_status(pending, error);
}

static void discard(void *context, void *local) {
    (void)context;
    ((fc_buffer *)local)->size = 0;
}

static fc_status commit(void *context, void *local, fc_error *error) {
    (void)error;
    digester *self = context;
    const fc_buffer *pending = local;
    const uint64_t *entries = (const uint64_t *)pending->data;
    for (size_t i = 0; i < pending->size / sizeof *entries; i += 2)
        self->digests[entries[i]] = fc_fingerprint_cat(self->digests[entries[i]], entries[i + 1]);
    discard(context, local);
    return FC_OK;
}

static void end(void *context, void *local) {
    (void)context;
    fc_buffer_free(local);
}

static fc_status note_reject(void *context, const fc_reject *reject, fc_error *error) {
    (void)error;
    digester *self = context;
    self->rejects = fc_xxh3(reject->fault->reason, strlen(reject->fault->reason),
                            self->rejects + reject->where.line + (reject->where.row << 32));
    self->rejects = fc_xxh3(reject->record.data, reject->record.size, self->rejects);
    return FC_OK;
}

run_outcome run_on_text(const fc_program *program, fc_text text, run_settings settings) {
    digester self = {program};
    const char *path = path_of_text(text);
    fc_job job = {.program = program,
                  .source = &FC_CSV_SOURCE,
                  .inputs = {.paths = &path, .path_count = 1, .epochs = 1},
                  .threads = settings.threads,
                  .simd = settings.simd,
                  .chunk_bytes = settings.chunk_bytes,
                  .limit = settings.limit,
                  .max_errors = settings.max_errors,
                  .split = settings.split,
                  .on_reject = note_reject,
                  .reject_context = &self};
    fc_consumer consumer = {
        &self, sizeof(fc_buffer), .take = take, .commit = commit, .discard = discard, .end = end};
    fc_report report;
    fc_error error;
    run_outcome outcome = {fc_engine_run(&job, &consumer, &report, &error), 0, 0, 0};
    outcome.rows = report.rows;
    outcome.skipped = report.skipped;
    outcome.digest = mix(self.rejects, self.digests, 0, MOST_SHARES, sizeof self.digests[0]);
    if (outcome.status != FC_OK)
        outcome.digest =
            mix(outcome.digest + error.where.line, error.message, 0, strlen(error.message), 1);
    else
        outcome.digest =
            mix(outcome.digest, report.passed.counts, 0, FC_PASSED_KINDS, sizeof(uint64_t));
    for (size_t slot = 0; slot < program->step_count; slot++) {
        fc_tally tally = fc_report_tally(&report, slot);
        outcome.digest = mix(outcome.digest, &tally, 0, 1, sizeof tally);
    }
    fc_report_free(&report);
    return outcome;
}
