#include "task/batches.h"

typedef struct {
    const fc_request *request;
    size_t share;
    fc_load_taker *take;
    void *context;
} handing;

void fc_load_free(fc_load *load) {
    fc_memory_free(&load->tensors);
    fc_buffer_free(&load->copied);
}

static fc_status add_rows(void *context, void *local, size_t share, const fc_rows *rows,
                          size_t *waiting, fc_error *error) {
    const handing *self = context;
    const fc_request *request = self->request;
    fc_load *load = local;
    if (share != self->share)
        return FC_OK;
    if (load->tensors.program == NULL && !fc_memory_start(&load->tensors, request->program))
        return fc_fail_memory(error);
    for (size_t row = 0; request->passthrough_count > 0 && row < rows->batch.rows; row++) {
        for (size_t i = 0; i < request->passthrough_count; i++) {
            fc_text cell = rows->batch.cells[request->passthrough[i].cell][row];
            fc_buffer_append(&load->copied, &cell.size, sizeof cell.size);
            fc_buffer_append(&load->copied, cell.data, cell.size);
        }
    }
    *waiting = fc_memory_add(&load->tensors, rows) + load->copied.size;
    return fc_buffer_status(&load->copied, error);
}

static void discard(void *context, void *local) {
    (void)context;
    fc_load *load = local;
    fc_memory_clear(&load->tensors);
    load->copied.size = 0;
}

static fc_status commit(void *context, void *local, fc_error *error) {
    const handing *self = context;
    fc_load *load = local;
    if (load->tensors.rows == 0)
        return FC_OK;
    FC_TRY(fc_memory_finish(&load->tensors, error));
    FC_TRY(self->take(self->context, load, error));
    discard(context, load);
    return FC_OK;
}

static void end(void *context, void *local) {
    (void)context;
    fc_load_free(local);
}

static fc_status find_share(const fc_task *task, size_t *share, fc_error *error) {
    const char *name = task->given.share;
    if ((name == NULL) != (task->share_names == NULL))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s and %s go together; one deals the rows, and the other chooses some",
                       FC_SETTINGS.split, FC_SETTINGS.share);
    for (*share = 0; name != NULL && *share < task->job.split.count; ++*share)
        if (strcmp(task->share_names[*share], name) == 0)
            return FC_OK;
    return name == NULL ? FC_OK
                        : fc_fail(error, FC_BAD_USAGE, "%s has no share %s", FC_SETTINGS.split,
                                  FC_NAME(name));
}

fc_status fc_run_in_memory(fc_run *run, fc_load_taker *take, void *context, fc_error *error) {
    handing self = {&run->destination.request, 0, take, context};
    FC_TRY(find_share(run->task, &self.share, error));
    const fc_consumer consumer = {
        &self, sizeof(fc_load), .take = add_rows, .commit = commit, .discard = discard, .end = end};
    const fc_taker taker = {&consumer, self.request, run->task->stage, .only_share = &self.share};
    return fc_run_in_order(&run->task->job, &run->destination.order, &taker, &run->report, error);
}
