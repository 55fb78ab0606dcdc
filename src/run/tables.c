#include "run/tables.h"

#include "source/source.h"

enum { PART_BYTES = 1 << 17 };

typedef struct {
    const fc_table_request *request;
    fc_model model; /* of a spec that has only an input and cells */
    fc_program program;
    size_t *slots; /* of each wanted cell */
    void *source;
    void *part;
    fc_frame frame;
    fc_passed passed;
    fc_arena scratch;
} reading;

static fc_status take_rows(reading *self, size_t first, size_t count, fc_error *error) {
    const fc_table_request *request = self->request;
    const fc_frame *frame = &self->frame;
    uint32_t rows[FC_WINDOW_ROWS];
    uint64_t lines[FC_WINDOW_ROWS];
    uint64_t hashes[FC_WINDOW_ROWS] = {0};
    for (size_t i = 0; i < count; i++) {
        rows[i] = (uint32_t)(first + i);
        lines[i] = FC_CSV_SOURCE.locate(self->part, rows[i], &(fc_text){0}).line;
    }
    fc_arena_reset(&self->scratch, FC_MIB);
    const fc_text **cells =
        fc_arena_alloc(&self->scratch, request->wanted.count, sizeof(fc_text *));
    for (size_t i = 0; cells != NULL && i < request->wanted.count; i++)
        cells[i] = frame->cells(frame->self, self->slots[i], rows, count, &self->scratch);
    if (self->scratch.out_of_memory ||
        !frame->hash(frame->self, FC_WHOLE_ROW, rows, count, &self->scratch, hashes))
        return fc_fail_memory(error);
    return request->take(request->context,
                         &(fc_table_rows){count, cells, lines, hashes, frame->is_ascii}, error);
}

/* No row of a table may be skipped, or the rows that it should match would lack its cells. */
static fc_status take_frame(reading *self, fc_error *error) {
    const fc_frame *frame = &self->frame;
    for (size_t row = 0; row < frame->rows;) {
        const size_t most = FC_MIN(frame->rows - row, FC_WINDOW_ROWS);
        fc_odd_row odd;
        const size_t sound = frame->sift(frame->self, row, most, &odd);
        if (sound > 0)
            FC_TRY(take_rows(self, row, sound, error));
        row += sound;
        if (sound < most && odd.kind >= FC_ROW_BAD) {
            *error = odd.why;
            error->where = FC_CSV_SOURCE.locate(self->part, row, &(fc_text){0});
            return error->status;
        }
        row += sound < most;
    }
    return FC_OK;
}

static fc_status take_parts(reading *self, fc_error *error) {
    for (fc_claim claim = {0}; !claim.ends_input;) {
        FC_TRY(fc_source_next(&FC_CSV_SOURCE, self->source, self->part, PART_BYTES, &claim,
                              &self->frame, &self->passed, error));
        FC_TRY(take_frame(self, error));
    }
    if (self->passed.doubt_count > 0)
        *self->request->doubt = self->passed.first_doubt;
    return FC_OK;
}

static fc_status start(reading *self, fc_error *error) {
    const fc_names wanted = self->request->wanted;
    fc_arena *arena = &self->model.arena;
    self->model.dialect = *self->request->dialect;
    self->slots = fc_arena_alloc(arena, wanted.count, sizeof *self->slots);
    self->source = fc_arena_zeroed(arena, 1, FC_CSV_SOURCE.size);
    self->part = fc_arena_zeroed(arena, 1, FC_CSV_SOURCE.part_size);
    for (size_t i = 0; i < wanted.count; i++)
        arena->out_of_memory |= !fc_name_set_add(&self->model.cells, wanted.names[i]);
    if (arena->out_of_memory)
        return fc_fail_memory(error);
    FC_TRY(fc_program_start(&self->program, &self->model, FC_TO_RUN, error));
    for (size_t i = 0; i < wanted.count; i++)
        FC_TRY(fc_program_seek_cell(&self->program, wanted.names[i], &self->slots[i], error));
    return FC_OK;
}

/* `inputs` is empty, or has what stands for the file. */
static fc_status read_table(const fc_table_request *request, fc_inputs inputs, fc_error *error) {
    /* To a source, "-" is standard input. */
    const char *path = strcmp(request->path, "-") == 0 ? "./-" : request->path;
    inputs.paths = &path;
    inputs.path_count = inputs.epochs = 1;
    reading self = {request};
    fc_status status = start(&self, error);
    if (status == FC_OK) {
        FC_CSV_SOURCE.open(self.source,
                           &(fc_source_request){&inputs, &self.program, fc_simd_best()});
        status = take_parts(&self, error);
        FC_CSV_SOURCE.release(self.part);
        FC_CSV_SOURCE.close(self.source);
    }
    fc_arena_free(&self.scratch);
    fc_program_free(&self.program);
    fc_model_free(&self.model);
    return status;
}

fc_status fc_stream_table(const fc_loader *loader, const fc_table_request *request,
                          fc_error *error) {
    (void)loader;
    return read_table(request, (fc_inputs){0}, error);
}

fc_status fc_stream_open_table(int descriptor, const fc_table_request *request, fc_error *error) {
    fc_file file = {request->path, descriptor};
    return read_table(request, (fc_inputs){.spools = &file, .is_spooled = true}, error);
}

fc_status fc_read_whole_table(const fc_loader *loader, const fc_table_request *request,
                              fc_error *error) {
    fc_buffer contents = {0};
    int code = loader->read(loader->self, request->path, &contents);
    fc_status status =
        code == 0 ? read_table(request, (fc_inputs){.text = fc_buffer_text(&contents)}, error)
                  : fc_fail_errno(error, code, "read", request->path);
    fc_buffer_free(&contents);
    return status;
}
