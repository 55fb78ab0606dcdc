#include "source/typed/feed.h"

#include <inttypes.h>

#include "base/hash.h"
#include "source/typed/spool.h"

/* The pipeline sizes chunks in bytes. A typed row has no such size, and counts as this. */
enum { ROW_BYTES = 128, OF_ANOTHER_SHARD = FC_PASSED_KINDS };
_Static_assert((int)OF_ANOTHER_SHARD < FC_UNCHOSEN, "it is a reason for leaving a row out");

typedef struct {
    fc_source_request request;
    fc_feed *feed;
    uint64_t epoch;
    bool is_started;
    fc_piece *piece;
    uint64_t before; /* the rows of this pass before that piece */
    uint64_t next;   /* the next row of this pass */
    uint64_t spool_offset;
    fc_buffer first_fallbacks;
} feeding;

typedef struct {
    fc_typed_rows rows; /* first, so that a frame's `self` is the part too */
    const fc_source_request *request;
    fc_piece *piece;
    const char *file;
    size_t count;
    uint64_t before;
    fc_arena record;
} feed_part;

/* Claims come one at a time, and the rest after all workers have stopped, so no lock is needed. */
static void drop(fc_piece **held) {
    fc_piece *piece = *held;
    *held = NULL;
    if (piece == NULL || --piece->users > 0)
        return;
    fc_arena_free(&piece->binding.arena);
    piece->release(piece);
}

static void open_feed(void *self, const fc_source_request *request) {
    *(feeding *)self = (feeding){*request, request->inputs->feed};
}

static void start_pass(feeding *self) {
    const fc_inputs *inputs = self->request.inputs;
    uint64_t rows = self->feed->rows;
    bool has_range = inputs->shard_count > 0 && rows > 0;
    uint64_t end =
        has_range ? fc_shard_start(rows, inputs->shard_index + 1, inputs->shard_count) : UINT64_MAX;
    self->before = has_range ? fc_shard_start(rows, inputs->shard_index, inputs->shard_count) : 0;
    self->next = self->before;
    self->is_started = true;
    if (!inputs->is_spooled)
        self->feed->start(self->feed->self, &self->request, self->before, end);
}

/* A stream that only looks as if it could be read again would silently teach a fit nothing. */
static fc_status end_pass(feeding *self, fc_error *error) {
    uint64_t earlier = self->feed->rows_of_a_pass;
    self->feed->rows_of_a_pass = self->before;
    self->is_started = false;
    self->epoch++;
    if (earlier == 0 || earlier == self->before)
        return FC_OK;
    return fc_fail(error, FC_BAD_DATA,
                   "the source had %" PRIu64 " rows, but %" PRIu64
                   " when it was read again; " FC_HOW_TO_REPEAT,
                   earlier, self->before);
}

static fc_status take_piece(feeding *self, fc_error *error) {
    self->before += self->piece != NULL ? self->piece->table.rows : 0;
    drop(&self->piece);
    const fc_inputs *inputs = self->request.inputs;
    FC_TRY(inputs->is_spooled
               ? fc_spool_read(inputs->spools, &self->spool_offset, &self->piece, error)
               : self->feed->next(self->feed->self, &self->piece, error));
    fc_piece *piece = self->piece;
    if (piece == NULL)
        return end_pass(self, error);
    piece->users = 1;
    FC_TRY(fc_typed_admit(&piece->binding, &self->request, &piece->table, &self->first_fallbacks,
                          error));
    return inputs->spools != NULL && !inputs->is_spooled
               ? fc_spool_write(inputs->spools, piece, self->request.hashes_whole_rows, error)
               : FC_OK;
}

static size_t rows_left(const feeding *self) {
    return self->piece != NULL ? self->before + self->piece->table.rows - self->next : 0;
}

static fc_status claim_rows(void *context, void *claimed, size_t bytes, fc_claim *claim,
                            fc_error *error) {
    feeding *self = context;
    feed_part *part = claimed;
    drop(&part->piece);
    *claim = (fc_claim){.starts_epoch = !self->is_started && self->epoch > 0};
    if (!self->is_started)
        start_pass(self);
    fc_status status = FC_OK;
    while (status == FC_OK && self->is_started && rows_left(self) == 0)
        status = take_piece(self, error);
    part->file = self->piece != NULL ? self->piece->file : NULL;
    FC_TRY(status);
    if (!self->is_started) {
        claim->ends_input = self->epoch == self->request.inputs->epochs;
        return FC_OK;
    }
    part->piece = self->piece;
    part->piece->users++;
    part->rows = (fc_typed_rows){&self->piece->table, self->piece->binding.positions,
                                 self->next - self->before};
    part->request = &self->request;
    part->count = FC_MIN(rows_left(self), bytes / ROW_BYTES + 1);
    part->before = self->before;
    self->next += part->count;
    claim->bytes = part->count * ROW_BYTES;
    return FC_OK;
}

/* A float counts by its first digits, since a parallel sum's last ones differ from run to run. */
static uint64_t fold_value(const featcol_value *value, int depth, uint64_t hash) {
    int64_t integer = 0;
    if (value->kind == FEATCOL_IS_TEXT || value->kind == FEATCOL_IS_DECIMAL)
        return fc_xxh3(fc_text_in(value).data, value->as.text.size, hash);
    for (size_t i = 0;
         value->kind == FEATCOL_IS_LIST && depth < FC_MAX_RANK && i < value->as.list.count; i++)
        integer = (int64_t)((uint64_t)integer + fold_value(&value->as.list.items[i], depth + 1, 0));
    if (fc_is_float(value) && !fc_is_nan(value))
        memcpy(&integer, &(float){(float)value->as.number}, sizeof(float));
    else if (fc_is_time(value))
        integer = value->as.time.seconds;
    else if (value->kind == FEATCOL_IS_INTEGER || value->kind == FEATCOL_IS_BOOL)
        integer = value->as.integer;
    return fc_scramble(hash + (uint64_t)integer);
}

static size_t sift_shard(void *context, size_t first, size_t most, fc_odd_row *odd) {
    feed_part *part = context;
    const fc_inputs *inputs = part->request->inputs;
    for (size_t i = 0; i < most; i++) {
        uint64_t hash = 0;
        fc_arena_reset(&part->record, FC_MIB);
        for (size_t slot = 0; slot < part->request->program->cell_count; slot++) {
            featcol_value value =
                fc_typed_value(&part->rows, part->rows.positions[slot], first + i, &part->record);
            hash = fold_value(&value, 0, hash);
        }
        if (part->record.out_of_memory) {
            odd->kind = FC_ROW_FATAL;
            (void)fc_fail_memory(&odd->why);
            return i;
        }
        if (hash % inputs->shard_count != inputs->shard_index) {
            odd->kind = (unsigned)OF_ANOTHER_SHARD;
            return i;
        }
    }
    return most;
}

static fc_status load_rows(void *context, fc_frame *frame, fc_error *error) {
    (void)error;
    feed_part *part = context;
    const fc_inputs *inputs = part->request->inputs;
    *frame = fc_typed_frame(&part->rows, part->count);
    if (inputs->shard_count > 1 && inputs->feed->rows == 0)
        frame->sift = sift_shard;
    return FC_OK;
}

static fc_location locate_row(void *context, size_t row, fc_text *text) {
    feed_part *part = context;
    *text = fc_text_of("");
    if (row == FC_START_OF_PART)
        return (fc_location){part->file};
    *text = fc_typed_record(&part->rows, part->piece->binding.is_read, row, &part->record);
    const uint64_t number = part->rows.first + row + 1;
    return (fc_location){part->file, .row = part->before + number,
                         .row_in_file = part->file != NULL ? part->piece->rows_before + number : 0};
}

static void release_part(void *part) {
    drop(&((feed_part *)part)->piece);
    fc_arena_free(&((feed_part *)part)->record);
}

static void close_feed(void *self) {
    drop(&((feeding *)self)->piece);
    fc_buffer_free(&((feeding *)self)->first_fallbacks);
}

const fc_source_type FC_FEED_SOURCE = {
    sizeof(feeding),      sizeof(feed_part),       open_feed,          claim_rows, load_rows,
    .locate = locate_row, .release = release_part, .close = close_feed};
