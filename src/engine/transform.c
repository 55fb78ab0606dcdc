#include "engine/transform.h"

#include <stdlib.h>

typedef struct {
    const fc_format *format;
    fc_sink sink;
} transform;

static fc_status take(void *context, void *local, size_t share, const fc_rows *rows,
                      size_t *waiting, fc_error *error) {
    (void)share;
    const transform *self = context;
    fc_parcel *parcel = local;
    if (parcel->lanes == NULL) {
        if ((parcel->lanes = calloc(self->sink.lane_count, sizeof *parcel->lanes)) == NULL)
            return fc_fail_memory(error);
        parcel->lane_count = self->sink.lane_count;
    }
    self->format->encode(&self->sink, rows, parcel);
    parcel->rows += rows->batch.rows;
    *waiting = 0;
    for (size_t i = 0; i < parcel->lane_count; i++) {
        FC_TRY(fc_buffer_status(&parcel->lanes[i], error));
        *waiting += parcel->lanes[i].size;
    }
    return FC_OK;
}

static void discard(void *context, void *local) {
    (void)context;
    fc_parcel *parcel = local;
    parcel->rows = 0;
    for (size_t i = 0; i < parcel->lane_count; i++)
        parcel->lanes[i].size = 0;
}

static fc_status commit(void *context, void *local, fc_error *error) {
    transform *self = context;
    FC_TRY(self->format->commit(&self->sink, local, error));
    discard(context, local);
    return FC_OK;
}

static void end(void *context, void *local) {
    (void)context;
    fc_parcel *parcel = local;
    for (size_t i = 0; i < parcel->lane_count; i++)
        fc_buffer_free(&parcel->lanes[i]);
    free(parcel->lanes);
}

static fc_status write_result(const fc_job *job, transform *self, fc_report *report,
                              fc_error *error) {
    const fc_consumer consumer = {
        self, sizeof(fc_parcel), .take = take, .commit = commit, .discard = discard, .end = end};
    FC_TRY(self->format->open(&self->sink, error));
    FC_TRY(fc_engine_run(job, &consumer, report, error));
    return self->format->finish(&self->sink, &report->shares[0], error);
}

fc_status fc_transform(const fc_job *job, const fc_format *format, fc_stage *stage,
                       const char *path, fc_report *report, fc_error *error) {
    transform self = {format, {job->plan, stage, path, .state = calloc(1, format->state_size)}};
    if (self.sink.state == NULL)
        return fc_fail_memory(error);
    fc_status status = write_result(job, &self, report, error);
    format->close(&self.sink);
    free(self.sink.state);
    return status;
}
