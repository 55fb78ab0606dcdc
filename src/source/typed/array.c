#include "source/typed/array.h"

#include "base/cpu.h"
#include "base/limits.h"
#include "tensor/dtype.h"

/* Nested lists can name the same items again and again. */
#define MOST_BYTES_OF_A_ROW (1024 * FC_MIB)

featcol_value fc_unreadable(const char *why) {
    return (featcol_value){FEATCOL_IS_UNREADABLE, .as.text = {why, strlen(why)}};
}

/* By memcpy, since Arrow only recommends that buffers be aligned. */
#define READER(name, Type, ...)                                                                    \
    static void name(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {       \
        (void)arena;                                                                               \
        Type item;                                                                                 \
        memcpy(&item, (const char *)self->values + at * sizeof item, sizeof item);                 \
        *out = __VA_ARGS__;                                                                        \
    }
#define INTEGER_READER(name, Type)                                                                 \
    READER(name, Type, (featcol_value){FEATCOL_IS_INTEGER, .as.integer = (int64_t)item})

static featcol_value unsigned_value(uint64_t number, fc_arena *arena) {
    if (number <= INT64_MAX)
        return (featcol_value){FEATCOL_IS_INTEGER, .as.integer = (int64_t)number};
    const char *digits = fc_arena_format(arena, "%llu", (unsigned long long)number);
    return (featcol_value){FEATCOL_IS_DECIMAL,
                           .as.text = {digits, digits != NULL ? strlen(digits) : 0}};
}

INTEGER_READER(read_int8, int8_t)
INTEGER_READER(read_int16, int16_t)
INTEGER_READER(read_int32, int32_t)
INTEGER_READER(read_int64, int64_t)
INTEGER_READER(read_uint8, uint8_t)
INTEGER_READER(read_uint16, uint16_t)
INTEGER_READER(read_uint32, uint32_t)
READER(read_uint64, uint64_t, unsigned_value(item, arena))
READER(read_bool, uint8_t, (featcol_value){FEATCOL_IS_BOOL, .as.integer = item})
READER(read_float32, float, (featcol_value){FEATCOL_IS_FLOAT32, .as.number = item})
READER(read_float64, double, (featcol_value){FEATCOL_IS_FLOAT64, .as.number = item})
READER(read_text, featcol_text, (featcol_value){FEATCOL_IS_TEXT, .as.text = item})
READER(read_string, const char *,
       (featcol_value){FEATCOL_IS_TEXT, .as.text = {item, item != NULL ? strlen(item) : 0}})
READER(read_value, featcol_value, item)
READER(read_float16, uint16_t,
       (featcol_value){FEATCOL_IS_FLOAT32, .as.number = fc_float16_value(item)})

static void read_nothing(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    (void)self, (void)at, (void)arena;
    out->kind = FEATCOL_IS_NULL;
}

void fc_read_ticks(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    read_int64(self, at, arena, out);
    int64_t seconds = out->as.integer / self->scale;
    int64_t rest = out->as.integer % self->scale;
    if (rest < 0) {
        seconds--;
        rest += self->scale;
    }
    *out = (featcol_value){FEATCOL_IS_TIME,
                           .as.time = {seconds, (uint32_t)(rest * (1000000000 / self->scale))}};
}

fc_array_reader *const FC_READERS[] = {
    [FEATCOL_FLOAT16] = read_float16,
    [FEATCOL_FLOAT32] = read_float32,
    [FEATCOL_FLOAT64] = read_float64,
    [FEATCOL_INT8] = read_int8,
    [FEATCOL_INT16] = read_int16,
    [FEATCOL_INT32] = read_int32,
    [FEATCOL_INT64] = read_int64,
    [FEATCOL_UINT8] = read_uint8,
    [FEATCOL_BOOL] = read_bool,
    [FEATCOL_UINT16] = read_uint16,
    [FEATCOL_UINT32] = read_uint32,
    [FEATCOL_UINT64] = read_uint64,
    [FEATCOL_MICROSECONDS] = fc_read_ticks,
    [FEATCOL_NANOSECONDS] = fc_read_ticks,
    [FEATCOL_STRING] = read_string,
    [FEATCOL_TEXT] = read_text,
    [FEATCOL_VALUE] = read_value,
    [FEATCOL_NOTHING] = read_nothing,
};

static int64_t offset_at(const fc_array *self, size_t at) {
    int32_t narrow;
    int64_t wide;
    const char *bytes = (const char *)self->offsets + at * self->width;
    if (self->width == sizeof narrow)
        return *(int32_t *)memcpy(&narrow, bytes, sizeof narrow);
    return *(int64_t *)memcpy(&wide, bytes, sizeof wide);
}

bool fc_array_span(const fc_array *self, size_t at, size_t *start, size_t *size) {
    if (self->offsets == NULL) {
        *size = self->width;
        return !__builtin_mul_overflow(at, self->width, start);
    }
    int64_t first = offset_at(self, at);
    int64_t end = offset_at(self, at + 1);
    *start = (size_t)first;
    *size = (size_t)end - *start;
    return first >= 0 && first <= end && end <= offset_at(self, self->end);
}

void fc_read_bytes(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    (void)arena;
    size_t start = 0;
    size_t size = 0;
    if (!fc_array_span(self, at, &start, &size) || (size > 0 && self->values == NULL))
        *out = fc_unreadable("is a text whose offsets are damaged");
    else
        *out = (featcol_value){
            FEATCOL_IS_TEXT, .as.text = {size > 0 ? (const char *)self->values + start : "", size}};
}

FC_ALWAYS_INLINE void read_rows(const fc_array view, fc_array_reader *read, size_t first,
                                const uint32_t *rows, size_t count, fc_arena *arena,
                                featcol_value *restrict out) {
    for (size_t i = 0; i < count; i++) {
        const size_t at = view.offset + first + rows[i];
        read(&view, at, arena, &out[i]);
        out[i].kind *= view.validity == NULL || (view.validity[at / 8] >> at % 8 & 1);
    }
}

/* The usual types get loops without a call, or a branch on nulls: their readers do no harm there.
 */
__attribute__((flatten)) void fc_array_read_rows(const fc_array *self, size_t first,
                                                 const uint32_t *rows, size_t count,
                                                 fc_arena *arena, featcol_value *out) {
    _Static_assert(FEATCOL_IS_NULL == 0, "a kind is multiplied by its bit");
    fc_array_reader *read = self->nulls == NULL ? self->read : NULL;
    if (read == read_int64)
        read_rows(*self, read_int64, first, rows, count, arena, out);
    else if (read == read_int32)
        read_rows(*self, read_int32, first, rows, count, arena, out);
    else if (read == read_float64)
        read_rows(*self, read_float64, first, rows, count, arena, out);
    else if (read == read_float32)
        read_rows(*self, read_float32, first, rows, count, arena, out);
    else if (read == fc_read_bytes)
        read_rows(*self, fc_read_bytes, first, rows, count, arena, out);
    else
        for (size_t i = 0; i < count; i++)
            fc_array_read(self, first + rows[i], arena, &out[i]);
}

void fc_read_list(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    size_t start = 0;
    size_t count = 0;
    if (!fc_array_span(self, at, &start, &count) || start > self->items->length ||
        count > self->items->length - start) {
        *out = fc_unreadable("is a list whose offsets are damaged");
        return;
    }
    if (count > FC_MAX_RECORD_BYTES || arena->used > MOST_BYTES_OF_A_ROW) {
        *out = fc_unreadable("is a list over the limit of 2^24 items");
        return;
    }
    featcol_value *items = fc_arena_alloc(arena, count, sizeof *items);
    *out = (featcol_value){FEATCOL_IS_LIST, .as.list = {items, items != NULL ? count : 0}};
    for (size_t i = 0; items != NULL && i < count; i++)
        fc_array_read(self->items, start + i, arena, &items[i]);
}

fc_status fc_array_of_column(fc_array *array, const featcol_column *column, fc_text name,
                             fc_arena *arena, fc_error *error) {
    if ((unsigned)column->type >= FC_COUNT(FC_READERS))
        return fc_fail(error, FC_BAD_USAGE,
                       "the column %s has the type %d, which is no featcol_type", FC_QUOTE(name),
                       (int)column->type);
    size_t count = column->offsets != NULL ? column->offsets[column->length] : column->length;
    if (column->values == NULL && count > 0 && column->type != FEATCOL_NOTHING)
        return fc_fail(error, FC_BAD_USAGE, "the column %s has a length, but its values are NULL",
                       FC_QUOTE(name));
    fc_array *flat = column->offsets != NULL ? fc_arena_zeroed(arena, 1, sizeof *flat) : array;
    if (flat == NULL)
        return fc_fail_memory(error);
    flat->read = FC_READERS[column->type];
    flat->length = count;
    flat->values = column->values;
    flat->scale = column->type == FEATCOL_NANOSECONDS ? 1000000000 : 1000000;
    if (column->offsets != NULL)
        *array = (fc_array){fc_read_list,
                            column->length,
                            .end = column->length,
                            .offsets = column->offsets,
                            .width = sizeof(size_t),
                            .items = flat};
    array->nulls = column->nulls;
    return FC_OK;
}
