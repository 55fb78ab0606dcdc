#include "source/columnar/columnar.h"

#include <stdlib.h>

#include "source/columnar/plan.h"
#include "source/typed/coded.h"

/* The pipeline sizes chunks in bytes. A row that is yet to be read counts as this. */
enum { ROW_BYTES = 64 };

/* What the parts in flight share: a file's plan, or a row group's dictionaries. Claims come one at
 * a time, and the rest after all workers have stopped, so its users are counted without a lock. */
typedef struct {
    size_t users;
    fc_read_plan plan;
    fc_shelf shelf;
} shared;

typedef struct {
    fc_source_request request;
    fc_tour tour;
    fc_planner planner;
    fc_columnar_file file;
    shared *of_file; /* NULL between two files */
    shared *of_group;
    uint64_t bytes_before, bytes_of_file;
} columnar;

typedef struct {
    const char *name;
    fc_arrow_slice slice;
    shared *of_file, *of_group;
    fc_arrow_batch batch;
    fc_typed_table table;
    fc_typed_rows rows;
    fc_arena arena, record;
} columnar_part;

static shared *hold(shared *self) {
    if (self != NULL)
        self->users++;
    return self;
}

static void drop(shared **held) {
    if (*held != NULL && --(*held)->users == 0) {
        fc_arena_free(&(*held)->plan.arena);
        fc_shelf_free(&(*held)->shelf);
        free(*held);
    }
    *held = NULL;
}

static void open_columnar(void *self, const fc_source_request *request) {
    ((columnar *)self)->request = *request;
}

/* Leaves none open if the shard has no part of it. But the first files settle the order in which a
 * row's columns are hashed, so then each is looked at. */
static fc_status open_file(columnar *self, fc_error *error) {
    const fc_inputs *inputs = self->request.inputs;
    const size_t path = self->tour.path;
    const fc_portion *portion = inputs->shard_count > 0 ? &self->tour.portion : NULL;
    const bool is_before = portion != NULL && portion->from == portion->file_size;
    if (portion != NULL && fc_portion_is_empty(portion) &&
        !(is_before && self->request.hashes_whole_rows))
        return FC_OK;
    self->bytes_of_file = portion != NULL         ? portion->to - portion->from
                          : inputs->sizes != NULL ? inputs->sizes[path]
                                                  : 0;
    if ((self->of_file = hold(calloc(1, sizeof(shared)))) == NULL)
        return fc_fail_memory(error);
    FC_TRY(fc_columnar_open(&self->file, &self->request, path, portion, error));
    return fc_plan_reading(&self->of_file->plan, &self->file, &self->request, path, &self->planner,
                           error);
}

static void close_file(columnar *self) {
    fc_columnar_close(&self->file);
    drop(&self->of_file);
    drop(&self->of_group);
    self->bytes_before += self->bytes_of_file;
    self->bytes_of_file = 0;
}

static void empty_part(columnar_part *part) {
    fc_arrow_release(&part->batch);
    if (part->slice.rows != NULL)
        FC_ARROW_READING->release(part->slice.rows);
    part->slice = (fc_arrow_slice){0};
    drop(&part->of_file);
    drop(&part->of_group);
}

static fc_status take_slice(columnar *self, columnar_part *part, size_t rows, fc_error *error) {
    part->name = self->file.name;
    FC_TRY(fc_columnar_next(&self->file, rows, &part->slice, error));
    if (part->slice.rows == NULL) {
        close_file(self);
        return FC_OK;
    }
    if (part->slice.has_new_dictionaries || self->of_group == NULL) {
        drop(&self->of_group);
        if ((self->of_group = hold(calloc(1, sizeof(shared)))) == NULL ||
            !fc_shelf_start(&self->of_group->shelf, self->of_file->plan.read.count))
            return fc_fail_memory(error);
    }
    part->of_file = hold(self->of_file);
    part->of_group = hold(self->of_group);
    return FC_OK;
}

static fc_status claim_rows(void *context, void *claimed, size_t bytes, fc_claim *claim,
                            fc_error *error) {
    columnar *self = context;
    columnar_part *part = claimed;
    const fc_inputs *inputs = self->request.inputs;
    empty_part(part);
    *claim = (fc_claim){.bytes_read = self->bytes_before};
    if (self->of_file == NULL) {
        fc_tour_next(&self->tour, inputs, claim);
        if (claim->ends_input)
            return FC_OK;
        part->name = fc_input_name(inputs->paths[self->tour.path]);
        FC_TRY(open_file(self, error));
    }
    if (self->of_file != NULL)
        FC_TRY(take_slice(self, part, bytes / ROW_BYTES + 1, error));
    claim->bytes = part->slice.count * ROW_BYTES;
    claim->bytes_read =
        self->bytes_before + (uint64_t)((double)self->bytes_of_file * part->slice.done);
    return FC_OK;
}

static fc_status load_rows(void *context, fc_frame *frame, fc_error *error) {
    columnar_part *part = context;
    const fc_read_plan *plan = &part->of_file->plan;
    fc_arena_reset(&part->arena, FC_MIB);
    if (FC_ARROW_READING->decode(part->slice.rows, &part->batch.schema, &part->batch.array,
                                 error) != FC_OK)
        return fc_columnar_fail(part->name, error);
    FC_TRY(fc_planned_table(plan, &part->batch, &part->arena, &part->table, error));
    part->rows = (fc_typed_rows){&part->table, plan->positions, 0, &part->of_group->shelf};
    *frame = fc_typed_frame(&part->rows, part->table.rows);
    return FC_OK;
}

static fc_location locate_row(void *context, size_t row, fc_text *text) {
    columnar_part *part = context;
    *text = fc_text_of("");
    if (row == FC_START_OF_PART)
        return (fc_location){part->name};
    *text = fc_typed_record(&part->rows, NULL, row, &part->record);
    return (fc_location){part->name, .row_in_file = part->slice.first + row + 1};
}

static void release_part(void *context) {
    columnar_part *part = context;
    empty_part(part);
    fc_arena_free(&part->arena);
    fc_arena_free(&part->record);
}

static void close_columnar(void *context) {
    columnar *self = context;
    close_file(self);
    fc_arena_free(&self->planner.binding.arena);
    fc_buffer_free(&self->planner.first_fallbacks);
    fc_cell_orders_free(&self->planner.orders);
}

fc_columnar_tables fc_columnar_tables_of(const void *part) {
    const columnar_part *self = part;
    return (fc_columnar_tables){&self->table, &self->of_file->plan.all};
}

const fc_source_type FC_COLUMNAR_SOURCE = {
    sizeof(columnar), sizeof(columnar_part), open_columnar,           claim_rows,
    load_rows,        .locate = locate_row,  .release = release_part, .close = close_columnar};
