#include "run/transform.h"

#include "sink/folder.h"

/* With more sinks than this, a worker gives its lanes back after each commit. Else input sorted by
 * share would leave it holding a full parcel's memory for each. */
enum { FEW_SINKS = 4 };

typedef struct {
    fc_arena arena;
    fc_sink *sinks; /* for each share: the result, then perhaps the copied cells */
    size_t sink_count;
    size_t sinks_per_share;
} transform;

/* A worker's own. */
typedef struct {
    fc_arena arena;
    fc_parcel *parcels; /* one for each sink */
    fc_packer packer;
    size_t waiting;
} outbox;

static bool start_outbox(const transform *self, outbox *box) {
    box->parcels = fc_arena_zeroed(&box->arena, self->sink_count, sizeof *box->parcels);
    for (size_t i = 0; box->parcels != NULL && i < self->sink_count; i++) {
        size_t count = self->sinks[i].lane_count;
        fc_buffer *lanes = fc_arena_zeroed(&box->arena, count, sizeof *lanes);
        uint64_t *places = fc_arena_zeroed(&box->arena, count, sizeof *places);
        box->parcels[i] = (fc_parcel){.lanes = lanes, places, count, &box->packer};
        if (lanes == NULL || places == NULL)
            box->parcels = NULL;
    }
    return box->parcels != NULL;
}

static size_t bytes_of(const fc_parcel *parcel) {
    size_t bytes = 0;
    for (size_t i = 0; i < parcel->lane_count; i++)
        bytes += parcel->lanes[i].size;
    return bytes;
}

static void vet(void *context, fc_rows *rows) {
    const fc_sink *first = ((const transform *)context)->sinks;
    if (first->format->vet != NULL)
        first->format->vet(first, rows);
}

static fc_status take(void *context, void *local, size_t share, const fc_rows *rows,
                      size_t *waiting, fc_error *error) {
    const transform *self = context;
    outbox *box = local;
    if (box->parcels == NULL && !start_outbox(self, box))
        return fc_fail_memory(error);
    for (size_t i = share * self->sinks_per_share; i < (share + 1) * self->sinks_per_share; i++) {
        fc_parcel *parcel = &box->parcels[i];
        box->waiting -= bytes_of(parcel);
        const fc_sink *sink = &self->sinks[i];
        sink->format->encode(sink, rows, parcel);
        if (sink->format->count_hazards != NULL)
            parcel->hazards += sink->format->count_hazards(&sink->request, rows);
        box->waiting += bytes_of(parcel);
        parcel->rows += rows->batch.rows;
        for (size_t lane = 0; lane < parcel->lane_count; lane++)
            FC_TRY(fc_buffer_status(&parcel->lanes[lane], error));
    }
    *waiting = box->waiting;
    return FC_OK;
}

static void empty_outbox(const transform *self, outbox *box, bool keeps_memory) {
    box->waiting = 0;
    for (size_t i = 0; box->parcels != NULL && i < self->sink_count; i++) {
        fc_parcel *parcel = &box->parcels[i];
        parcel->rows = parcel->hazards = 0;
        for (size_t lane = 0; lane < parcel->lane_count; lane++) {
            parcel->lanes[lane].size = 0;
            if (!keeps_memory)
                fc_buffer_free(&parcel->lanes[lane]);
        }
    }
}

static void discard(void *context, void *local) {
    const transform *self = context;
    empty_outbox(self, local, self->sink_count <= FEW_SINKS);
}

static fc_status commit(void *context, void *local, fc_error *error) {
    transform *self = context;
    outbox *box = local;
    for (size_t i = 0; i < self->sink_count; i++) {
        if (box->parcels[i].rows > 0)
            FC_TRY(self->sinks[i].format->commit(&self->sinks[i], &box->parcels[i], error));
        self->sinks[i].hazards += box->parcels[i].hazards;
    }
    return FC_OK;
}

static fc_status deliver(void *context, void *local, fc_error *error) {
    const transform *self = context;
    const outbox *box = local;
    for (size_t i = 0; i < self->sink_count; i++)
        if (box->parcels[i].rows > 0 && self->sinks[i].format->deliver != NULL)
            FC_TRY(self->sinks[i].format->deliver(&self->sinks[i], &box->parcels[i], error));
    discard(context, local);
    return FC_OK;
}

static void end(void *context, void *local) {
    outbox *box = local;
    empty_outbox(context, box, false);
    fc_packer_free(&box->packer);
    fc_arena_free(&box->arena);
}

static fc_status open_sink(transform *self, fc_sink sink, fc_error *error) {
    sink.state = fc_arena_zeroed(&self->arena, 1, sink.format->state_size);
    if (sink.state == NULL || sink.path == NULL)
        return fc_fail_memory(error);
    fc_sink *added = &self->sinks[self->sink_count++];
    *added = sink;
    return sink.format->open(added, error);
}

/* The path of a share's sink, as fc_sink wants it. NULL if memory ran out. */
static const char *path_of(const fc_destination *destination, size_t share, fc_arena *arena) {
    const char *const *endings = destination->format->endings;
    if (destination->share_names == NULL)
        return endings != NULL ? destination->path : "";
    return fc_arena_format(arena, "%s%s%s", destination->share_names[share],
                           endings != NULL ? endings[0] : "/",
                           FC_PACKING_ENDINGS[destination->request.packing]);
}

static fc_status open_sinks(transform *self, const fc_destination *destination, size_t share_count,
                            fc_stage *stage, fc_error *error) {
    const fc_format *format = destination->format;
    const bool is_folder = format->endings == NULL;
    const bool copies_apart =
        destination->request.passthrough_count > 0 && !format->holds_passthrough;
    self->sinks_per_share = copies_apart ? 2 : 1;
    self->sinks =
        fc_arena_alloc(&self->arena, share_count * self->sinks_per_share, sizeof(fc_sink));
    if (self->sinks == NULL)
        return fc_fail_memory(error);
    fc_folder *folder = NULL;
    if (is_folder || destination->share_names != NULL)
        FC_TRY(fc_folder_open(stage, destination->path, &folder, error));
    for (size_t share = 0; share < share_count; share++) {
        fc_sink sink = {format, destination->request, stage, folder,
                        path_of(destination, share, &self->arena)};
        FC_TRY(open_sink(self, sink, error));
        if (!copies_apart)
            continue;
        sink.format = &FC_CSV;
        sink.request.part_count = 0;
        sink.request.packing = FC_PACK_NONE;
        sink.path = fc_arena_format(&self->arena, "%s%s" FC_PASSTHROUGH_FILE, sink.path,
                                    is_folder ? "" : ".");
        FC_TRY(open_sink(self, sink, error));
    }
    return FC_OK;
}

static fc_status write_result(transform *self, const fc_job *job, const fc_destination *destination,
                              fc_report *report, fc_error *error) {
    const fc_consumer consumer = {self,         sizeof(outbox),    .vet = vet,
                                  .take = take, .commit = commit,  .discard = discard,
                                  .end = end,   .deliver = deliver};
    const fc_taker taker = {&consumer, &destination->request, self->sinks->stage,
                            .reads_fields = destination->format->writes_fields};
    FC_TRY(fc_run_in_order(job, &destination->order, &taker, report, error));
    for (size_t i = 0; i < self->sink_count; i++) {
        fc_sink *sink = &self->sinks[i];
        FC_TRY(sink->format->finish(sink, &report->shares[i / self->sinks_per_share], error));
    }
    return FC_OK;
}

fc_status fc_transform(const fc_job *job, const fc_destination *destination, fc_stage *stage,
                       fc_report *report, fc_hazards hazards[FC_HAZARD_KINDS], fc_error *error) {
    transform self = {0};
    FC_TRY(fc_format_check(destination->format, &destination->request, error));
    fc_status status = open_sinks(&self, destination, fc_share_count(&job->split), stage, error);
    if (status == FC_OK)
        status = write_result(&self, job, destination, report, error);
    if (status == FC_OK && self.sinks->folder != NULL)
        status =
            fc_folder_finish(self.sinks, self.sink_count, destination->share_names != NULL, error);
    for (size_t i = 0; i < self.sink_count; i++) {
        fc_sink *sink = &self.sinks[i];
        hazards[i % self.sinks_per_share].count += sink->hazards;
        hazards[i % self.sinks_per_share].format = sink->format;
        sink->format->close(sink);
    }
    fc_arena_free(&self.arena);
    return status;
}
