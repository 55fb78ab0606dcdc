#include "source/typed/spool.h"

#include <stdlib.h>
#include <unistd.h>

/* A piece may be of any size, so it is cut into slices of about this. */
#define SLICE_BYTES (128 * FC_KIB)

/* The names follow as texts, and then the values, row by row. */
typedef struct {
    size_t bytes; /* of those */
    size_t columns, rows;
} heading;

static void put_text(fc_buffer *out, fc_text text) {
    fc_buffer_append(out, &text.size, sizeof text.size);
    fc_buffer_append(out, text.data, text.size);
}

static fc_text take_text(const char **in) {
    fc_text text = {*in + sizeof text.size};
    memcpy(&text.size, *in, sizeof text.size);
    *in = text.data + text.size;
    return text;
}

static bool has_text(const featcol_value *value) {
    return value->kind == FEATCOL_IS_TEXT || value->kind == FEATCOL_IS_DECIMAL ||
           value->kind == FEATCOL_IS_UNREADABLE;
}

/* For a value that points to nothing: how much of `as` it uses. */
static size_t plain_size(const featcol_value *value) {
    return value->kind == FEATCOL_IS_NULL ? 0
           : fc_is_time(value)            ? sizeof value->as.time.seconds + sizeof(uint32_t)
                                          : sizeof value->as.integer;
}

static void put_value(fc_buffer *out, const featcol_value *value) {
    fc_buffer_append(out, &(uint8_t){(uint8_t)value->kind}, 1);
    if (has_text(value)) {
        put_text(out, fc_text_in(value));
    } else if (value->kind == FEATCOL_IS_LIST) {
        fc_buffer_append(out, &value->as.list.count, sizeof value->as.list.count);
        for (size_t i = 0; i < value->as.list.count; i++)
            put_value(out, &value->as.list.items[i]);
    } else {
        fc_buffer_append(out, &value->as, plain_size(value));
    }
}

/* Returns false if the arena gives no memory. */
static bool take_value(const char **in, fc_arena *arena, featcol_value *value) {
    *value = (featcol_value){(featcol_kind)(*in)[0]};
    ++*in;
    if (has_text(value)) {
        fc_text text = take_text(in);
        value->as.text = (featcol_text){text.data, text.size};
        return true;
    }
    if (value->kind != FEATCOL_IS_LIST) {
        memcpy(&value->as, *in, plain_size(value));
        *in += plain_size(value);
        return true;
    }
    memcpy(&value->as.list.count, *in, sizeof value->as.list.count);
    *in += sizeof value->as.list.count;
    featcol_value *items = fc_arena_alloc(arena, value->as.list.count, sizeof *items);
    for (size_t i = 0; items != NULL && i < value->as.list.count; i++)
        if (!take_value(in, arena, &items[i]))
            return false;
    return (value->as.list.items = items) != NULL;
}

typedef struct {
    const fc_piece *piece;
    bool all;
    size_t next; /* row */
    fc_buffer slice;
    fc_arena arena;
} slicer;

static bool is_kept(const slicer *self, size_t column) {
    return self->all || self->piece->binding.is_read[column];
}

static fc_status write_slice(slicer *self, fc_file *spool, fc_error *error) {
    const fc_typed_table *table = &self->piece->table;
    heading head = {0};
    self->slice.size = 0;
    for (size_t i = 0; i < table->names.count; i++) {
        if (is_kept(self, i))
            put_text(&self->slice, table->names.names[i]);
        head.columns += is_kept(self, i);
    }
    const size_t enough = 2 * self->slice.size + SLICE_BYTES;
    for (; self->next < table->rows && self->slice.size < enough; self->next++, head.rows++) {
        fc_arena_reset(&self->arena, FC_MIB);
        for (size_t i = 0; i < table->names.count; i++) {
            if (!is_kept(self, i))
                continue;
            featcol_value value =
                fc_typed_value(&(fc_typed_rows){table}, i, self->next, &self->arena);
            if (self->arena.out_of_memory)
                return fc_fail_memory(error);
            put_value(&self->slice, &value);
        }
    }
    head.bytes = self->slice.size;
    FC_TRY(fc_file_write(spool, &head, sizeof head, error));
    return fc_file_write_buffer(spool, &self->slice, error);
}

fc_status fc_spool_write(fc_file *spool, const fc_piece *piece, bool all, fc_error *error) {
    slicer self = {piece, all};
    fc_status status = FC_OK;
    while (status == FC_OK && self.next < piece->table.rows)
        status = write_slice(&self, spool, error);
    fc_buffer_free(&self.slice);
    fc_arena_free(&self.arena);
    return status;
}

typedef struct {
    fc_piece piece; /* first, so that one is the other */
    fc_arena arena;
} slice;

static void release_slice(fc_piece *piece) {
    fc_arena_free(&((slice *)piece)->arena);
    free(piece);
}

static fc_status read_table(const fc_file *spool, uint64_t offset, heading head, slice *self,
                            fc_error *error) {
    fc_arena *arena = &self->arena;
    char *bytes = fc_arena_alloc(arena, head.bytes, 1);
    fc_text *names = fc_arena_alloc(arena, head.columns, sizeof *names);
    fc_array *columns = fc_arena_alloc(arena, head.columns, sizeof *columns);
    featcol_value *values = fc_arena_alloc(arena, head.columns * head.rows, sizeof *values);
    if (bytes == NULL || names == NULL || columns == NULL || values == NULL)
        return fc_fail_memory(error);
    FC_TRY(fc_file_read_at(spool, offset, bytes, head.bytes, error));
    const char *in = bytes;
    for (size_t i = 0; i < head.columns; i++) {
        names[i] = take_text(&in);
        columns[i] =
            (fc_array){FC_READERS[FEATCOL_VALUE], head.rows, .values = values + i * head.rows};
    }
    for (size_t row = 0; row < head.rows; row++)
        for (size_t i = 0; i < head.columns; i++)
            if (!take_value(&in, arena, &values[i * head.rows + row]))
                return fc_fail_memory(error);
    self->piece.table = (fc_typed_table){{names, head.columns}, columns, head.rows};
    return FC_OK;
}

fc_status fc_spool_read(const fc_file *spool, uint64_t *offset, fc_piece **piece, fc_error *error) {
    *piece = NULL;
    if (lseek(spool->descriptor, 0, SEEK_END) == (off_t)*offset)
        return FC_OK;
    heading head;
    FC_TRY(fc_file_read_at(spool, *offset, &head, sizeof head, error));
    slice *made = calloc(1, sizeof *made);
    if (made == NULL)
        return fc_fail_memory(error);
    made->piece.release = release_slice;
    fc_status status = read_table(spool, *offset + sizeof head, head, made, error);
    *offset += sizeof head + head.bytes;
    if (status == FC_OK)
        *piece = &made->piece;
    else
        release_slice(&made->piece);
    return status;
}
