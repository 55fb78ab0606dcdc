#include "source/typed/array.h"

#include "base/hash.h"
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

/* Where the text or list at that place lies. Returns false if its offsets run backwards. */
static bool find_span(const fc_array *self, size_t at, size_t *start, size_t *size) {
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
    if (!find_span(self, at, &start, &size) || (size > 0 && self->values == NULL))
        *out = fc_unreadable("is a text whose offsets are damaged");
    else
        *out = (featcol_value){
            FEATCOL_IS_TEXT, .as.text = {size > 0 ? (const char *)self->values + start : "", size}};
}

/* Texts, which are so usual, get a loop without a call. */
__attribute__((flatten)) void fc_array_read_rows(const fc_array *self, size_t first,
                                                 const uint32_t *rows, size_t count,
                                                 fc_arena *arena, featcol_value *restrict out) {
    fc_array view = *self;
    if (self->read != fc_read_bytes) {
        for (size_t i = 0; i < count; i++)
            fc_array_read(self, first + rows[i], arena, &out[i]);
        return;
    }
    view.read = fc_read_bytes;
    for (size_t i = 0; i < count; i++)
        fc_array_read(&view, first + rows[i], arena, &out[i]);
}

static void mark_nulls(const fc_array view, size_t at, size_t count, uint8_t *restrict nulls) {
    size_t i = 0;
    if (view.validity == NULL && view.nulls == NULL) {
        memset(nulls, 0, count);
        return;
    }
    for (; view.nulls == NULL && at % 8 == 0 && i + 8 <= count; i += 8) {
        /* Each byte gets all eight bits, keeps its own, and carries that to its top. */
        const uint64_t own =
            FC_EACH_BYTE((uint8_t)~view.validity[(at + i) / 8]) & UINT64_C(0x8040201008040201);
        memcpy(nulls + i, &(uint64_t){(own + FC_EACH_BYTE(0x7F)) >> 7 & FC_EACH_BYTE(1)}, 8);
    }
    for (; i < count; i++)
        nulls[i] = fc_array_is_null(&view, at + i);
}

bool fc_array_numbers(const fc_array *self, size_t first, size_t count, fc_arena *arena,
                      fc_value *numbers) {
    const bool is_narrow = self->read == read_int32;
    const fc_kind kind = self->read == read_int64 || is_narrow ? FC_KIND_INT64
                         : self->read == read_float32          ? FC_KIND_FLOAT32
                         : self->read == read_float64          ? FC_KIND_FLOAT64
                                                               : FC_KIND_TEXT;
    const size_t size = is_narrow ? sizeof(int32_t) : fc_kind_size(kind);
    if (kind == FC_KIND_TEXT || (uintptr_t)self->values % size != 0)
        return false;
    const size_t at = self->offset + first;
    const void *items = (const char *)self->values + at * size;
    uint8_t *nulls = fc_arena_alloc(arena, count, 1);
    int64_t *widened = fc_arena_alloc(arena, is_narrow ? count : 0, sizeof *widened);
    if (nulls == NULL || widened == NULL)
        return false;
    for (size_t i = 0; is_narrow && i < count; i++)
        widened[i] = ((const int32_t *)items)[i];
    mark_nulls(*self, at, count, nulls);
    *numbers = (fc_value){kind, count, .items = is_narrow ? widened : items, .stride = 1,
                          .missing = nulls};
    return true;
}

void fc_read_list(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    size_t start = 0;
    size_t count = 0;
    if (!find_span(self, at, &start, &count) || start > self->items->length ||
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
