/* Parquet and Arrow: a row for each row, gathered into row groups or record batches. */
#include "sink/tensors.h"

/* Rows are cut by their bytes alone, so that the file does not depend on the threads. */
#define GROUP_BYTES (16 * FC_MIB)
/* A stream's reader should not wait long, and pays little for each batch. */
#define STREAMED_BYTES (256 * FC_KIB)

/* Each column has these lanes, after those of the manifest's tensors. */
enum { VALUES, LENGTHS, LANES_OF_A_COLUMN };

/* The copied cells, and then the parts of a row. */
typedef struct {
    fc_arrow_column *columns;
    size_t count;
    fc_arena arena;
} layout;

typedef struct {
    fc_tensor_set tensors; /* never written: the manifest lists them */
    layout layout;
    fc_file file;
    fc_arrow_writer *writer;
    size_t group_bytes;

    fc_buffer *lanes; /* the rows that await their group */
    size_t rows;
    size_t bytes;
} columnar;

static fc_arrow_column column_of_part(const fc_row_part *part, fc_arena *arena) {
    const fc_output *output = part->output;
    const bool has_shape = output->is_fixed && part->role == FC_PART_VALUES;
    return (fc_arrow_column){fc_arena_format(arena, "%s%s", output->name, part->suffix),
                             output->is_fixed ? FC_ARROW_FIXED : FC_ARROW_LIST, (int)part->dtype,
                             output->shape.dims, has_shape ? output->shape.rank : 0};
}

static fc_status lay_out(layout *self, const fc_request *request, fc_error *error) {
    const bool is_text = request->program->model->dialect.check_utf8;
    for (size_t i = 0; i < request->passthrough_count; i++)
        FC_APPEND(&self->arena, self->columns, self->count,
                  {request->passthrough[i].name.data, is_text ? FC_ARROW_TEXT : FC_ARROW_BYTES,
                   FC_UINT8});
    for (size_t i = 0; i < request->part_count; i++)
        FC_APPEND(&self->arena, self->columns, self->count,
                  column_of_part(&request->parts[i], &self->arena));
    return self->arena.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

/* Spark and DuckDB do not tell names apart by their case. */
static fc_status check_names(const layout *self, fc_error *error) {
    fc_words seen = {0};
    fc_buffer lowered = {0};
    fc_status status = FC_OK;
    for (size_t i = 0; status == FC_OK && i < self->count; i++) {
        const char *name = self->columns[i].name;
        lowered.size = 0;
        fc_append_lowered(&lowered, fc_text_of(name));
        if (lowered.failed || fc_words_add(&seen, fc_buffer_text(&lowered)) < 0)
            status = fc_fail_memory(error);
        else if (seen.count == i || !fc_text_is_utf8(fc_text_of(name)))
            status = fc_fail(error, FC_BAD_USAGE,
                             seen.count == i ? "two columns would be named %s; rename the output"
                                             : "the name %s is not UTF-8",
                             FC_NAME(name));
    }
    fc_buffer_free(&lowered);
    fc_words_free(&seen);
    return status;
}

static fc_status check_columnar(const fc_request *request, fc_error *error) {
    layout tried = {0};
    fc_status status = lay_out(&tried, request, error);
    if (status == FC_OK)
        status = check_names(&tried, error);
    fc_arena_free(&tried.arena);
    return status;
}

static void vet_cells(const fc_sink *sink, fc_rows *rows) {
    const fc_request *request = &sink->request;
    fc_batch *batch = &rows->batch;
    if (batch->is_ascii || !request->program->model->dialect.check_utf8)
        return;
    for (const fc_copied_cell *at = request->passthrough;
         at < request->passthrough + request->passthrough_count; at++)
        for (size_t row = 0; row < batch->rows; row++)
            if (!fc_text_is_utf8(batch->cells[at->cell][row]))
                fc_batch_reject(batch, row, "bad-encoding",
                                "the cell %s of %s is not valid UTF-8; state the file's real "
                                "\"encoding\", or \"bytes\"",
                                FC_QUOTE(batch->cells[at->cell][row]), FC_QUOTE(at->name));
}

static fc_status write_bytes(void *file, const void *bytes, size_t size, fc_error *error) {
    return fc_file_write(file, bytes, size, error);
}

static fc_status open_columnar(fc_sink *sink, fc_error *error) {
    columnar *self = sink->state;
    FC_TRY(fc_tensors_start(sink, error));
    FC_TRY(lay_out(&self->layout, &sink->request, error));
    FC_TRY(fc_sink_open_file(sink, &self->file, error));
    const size_t lane_count = LANES_OF_A_COLUMN * self->layout.count;
    sink->lane_count += lane_count;
    const bool is_stream = sink->format == &FC_ARROW && self->file.is_stream;
    self->group_bytes = is_stream ? STREAMED_BYTES : GROUP_BYTES;
    self->lanes = fc_arena_zeroed(&self->layout.arena, lane_count, sizeof *self->lanes);
    self->writer = FC_ARROW_WRITING->open(
        &(fc_arrow_output){sink->format == &FC_PARQUET ? FC_PARQUET_FILE
                           : is_stream                 ? FC_ARROW_STREAM
                                                       : FC_ARROW_FILE,
                           write_bytes, &self->file, self->layout.columns, self->layout.count});
    return self->lanes != NULL && self->writer != NULL ? FC_OK : fc_fail_memory(error);
}

static void encode_cells(const fc_text *cells, size_t rows, fc_buffer *lanes) {
    for (size_t row = 0; row < rows; row++) {
        fc_buffer_append(&lanes[VALUES], cells[row].data, cells[row].size);
        fc_buffer_append(&lanes[LENGTHS], &(uint32_t){(uint32_t)cells[row].size}, sizeof(uint32_t));
    }
}

static void encode_part(const fc_row_part *part, const fc_rows *rows, fc_buffer *lanes) {
    const size_t count = rows->batch.rows;
    const uint32_t *offsets = rows->blocks[part->place].offsets;
    fc_buffer_append(&lanes[VALUES], fc_row_part_items(part, rows),
                     fc_row_part_start(part, rows, count) * fc_dtype_size(part->dtype));
    uint32_t *lengths =
        offsets != NULL ? fc_buffer_extend(&lanes[LENGTHS], count * sizeof *lengths) : NULL;
    for (size_t row = 0; lengths != NULL && row < count; row++)
        lengths[row] = offsets[row + 1] - offsets[row];
}

static void encode_columnar(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel) {
    const fc_request *request = &sink->request;
    fc_buffer *lanes = parcel->lanes + ((const columnar *)sink->state)->tensors.count;
    fc_tensors_encode(sink, rows, parcel);
    for (size_t i = 0; i < request->passthrough_count; i++, lanes += LANES_OF_A_COLUMN)
        encode_cells(rows->batch.cells[request->passthrough[i].cell], rows->batch.rows, lanes);
    for (size_t i = 0; i < request->part_count; i++, lanes += LANES_OF_A_COLUMN)
        encode_part(&request->parts[i], rows, lanes);
}

/* Counts the next row that waits as part of the group. */
static void count_row(columnar *self) {
    for (size_t i = 0; i < self->layout.count; i++) {
        fc_arrow_column *column = &self->layout.columns[i];
        size_t count = 1;
        if (column->layout != FC_ARROW_FIXED)
            count =
                ((const uint32_t *)self->lanes[LANES_OF_A_COLUMN * i + LENGTHS].data)[self->rows];
        for (int depth = 0; depth < column->rank; depth++)
            count *= (size_t)column->dims[depth];
        column->count += count;
        self->bytes += count * fc_dtype_size((fc_dtype)column->dtype) + sizeof(uint32_t);
    }
    self->rows++;
}

static fc_status write_group(columnar *self, fc_error *error) {
    for (size_t i = 0; i < self->layout.count; i++) {
        const fc_buffer *lanes = &self->lanes[LANES_OF_A_COLUMN * i];
        self->layout.columns[i].values = lanes[VALUES].data;
        self->layout.columns[i].lengths = (const uint32_t *)lanes[LENGTHS].data;
    }
    FC_TRY(FC_ARROW_WRITING->write(self->writer, self->rows, error));
    for (size_t i = 0; i < self->layout.count; i++) {
        fc_arrow_column *column = &self->layout.columns[i];
        fc_buffer *lanes = &self->lanes[LANES_OF_A_COLUMN * i];
        fc_buffer_drop_front(&lanes[VALUES],
                             column->count * fc_dtype_size((fc_dtype)column->dtype));
        if (column->layout != FC_ARROW_FIXED)
            fc_buffer_drop_front(&lanes[LENGTHS], self->rows * sizeof(uint32_t));
        column->count = 0;
    }
    self->rows = self->bytes = 0;
    return FC_OK;
}

static fc_status commit_columnar(fc_sink *sink, fc_parcel *parcel, fc_error *error) {
    columnar *self = sink->state;
    FC_TRY(fc_tensors_commit(sink, parcel, error));
    const fc_buffer *lanes = parcel->lanes + self->tensors.count;
    for (size_t i = 0; i < LANES_OF_A_COLUMN * self->layout.count; i++) {
        fc_buffer_append(&self->lanes[i], lanes[i].data, lanes[i].size);
        FC_TRY(fc_buffer_status(&self->lanes[i], error));
    }
    for (size_t row = 0; row < parcel->rows; row++) {
        count_row(self);
        if (self->bytes >= self->group_bytes)
            FC_TRY(write_group(self, error));
    }
    return FC_OK;
}

static fc_status finish_columnar(fc_sink *sink, const fc_totals *totals, fc_error *error) {
    columnar *self = sink->state;
    if (self->rows > 0)
        FC_TRY(write_group(self, error));
    FC_TRY(fc_tensors_finish(&self->tensors, totals, error));
    const char *manifest = fc_buffer_string(&self->tensors.manifest);
    FC_TRY(fc_buffer_status(&self->tensors.manifest, error));
    FC_TRY(FC_ARROW_WRITING->finish(self->writer, manifest, error));
    return fc_file_close(&self->file, error);
}

static void close_columnar(fc_sink *sink) {
    columnar *self = sink->state;
    if (self->writer != NULL)
        FC_ARROW_WRITING->close(self->writer);
    fc_file_abandon(&self->file);
    for (size_t i = 0; self->lanes != NULL && i < LANES_OF_A_COLUMN * self->layout.count; i++)
        fc_buffer_free(&self->lanes[i]);
    fc_arena_free(&self->layout.arena);
    fc_tensors_free(sink);
}

#define COLUMNAR_MEMBERS                                                                           \
    .holds_passthrough = true, .is_columnar = true, .check = check_columnar, .vet = vet_cells,     \
    .state_size = sizeof(columnar), .open = open_columnar, .encode = encode_columnar,              \
    .commit = commit_columnar, .finish = finish_columnar, .close = close_columnar

const fc_format FC_PARQUET = {"parquet", FC_LIST(".parquet"), COLUMNAR_MEMBERS};
const fc_format FC_ARROW = {"arrow", FC_LIST(".arrow"), COLUMNAR_MEMBERS};
