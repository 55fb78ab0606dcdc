#include "tensor/typed.h"

#include <inttypes.h>
#include <time.h>

#include "base/c_locale.h"
#include "base/digits.h"
#include "base/limits.h"

enum { SCALAR_BYTES = 64 };

/* Counts bytes up to the limit, and stores them if it has somewhere to. */
typedef struct {
    char *out;
    size_t size;
    size_t limit;
} speller;

static void add(speller *self, fc_text text) {
    size_t size = FC_MIN(text.size, self->limit - self->size);
    if (self->out != NULL)
        memcpy(self->out + self->size, text.data, size);
    self->size += size;
}

static fc_text without_last_zeros(fc_text number) {
    if (memchr(number.data, '.', number.size) == NULL)
        return number;
    while (number.size > 1 && number.data[number.size - 1] == '0')
        number.size--;
    number.size -= number.size > 0 && number.data[number.size - 1] == '.';
    return number;
}

static fc_text spell_time(const featcol_value *value, char out[SCALAR_BYTES]) {
    struct tm time;
    if (gmtime_r(&(time_t){value->as.time.seconds}, &time) == NULL)
        return (fc_text){out, (size_t)(fc_print_int64(out, value->as.time.seconds) - out)};
    fc_format_into(out, SCALAR_BYTES, "%04" PRId64 "-%02d-%02d %02d:%02d:%02d.%09" PRIu32,
                   (int64_t)time.tm_year + 1900, time.tm_mon + 1, time.tm_mday, time.tm_hour,
                   time.tm_min, time.tm_sec, value->as.time.nanoseconds);
    return value->kind == FEATCOL_IS_DATE ? (fc_text){out, strcspn(out, " ")}
                                          : without_last_zeros(fc_text_of(out));
}

static fc_text spell_scalar(const featcol_value *value, char out[SCALAR_BYTES]) {
    int64_t integer = 0;
    if (fc_is_whole(value, &integer))
        return (fc_text){out, (size_t)(fc_print_int64(out, integer) - out)};
    if (fc_is_float(value) && !fc_is_nan(value)) {
        char *end = value->kind == FEATCOL_IS_FLOAT32
                        ? fc_print_float32(out, (float)value->as.number)
                        : fc_print_float64(out, value->as.number);
        return (fc_text){out, (size_t)(end - out)};
    }
    if (fc_is_time(value))
        return spell_time(value, out);
    if (value->kind == FEATCOL_IS_BOOL)
        return fc_text_of(value->as.integer != 0 ? "true" : "false");
    if (value->kind == FEATCOL_IS_DECIMAL)
        return without_last_zeros(fc_text_in(value));
    return value->kind == FEATCOL_IS_TEXT ? fc_text_in(value) : fc_text_of("");
}

static void add_value(speller *self, const featcol_value *value, int depth) {
    if (value->kind != FEATCOL_IS_LIST) {
        add(self, spell_scalar(value, (char[SCALAR_BYTES]){0}));
        return;
    }
    add(self, fc_text_of("["));
    for (size_t i = 0; i < value->as.list.count && depth < FC_MAX_RANK && self->size < self->limit;
         i++) {
        add(self, fc_text_of(i > 0 ? ", " : ""));
        add_value(self, &value->as.list.items[i], depth + 1);
    }
    add(self, fc_text_of("]"));
}

fc_text fc_spell(const featcol_value *value, size_t limit, fc_arena *arena) {
    if (value->kind != FEATCOL_IS_LIST) {
        char room[SCALAR_BYTES];
        fc_text text = spell_scalar(value, room);
        return (fc_text){fc_arena_copy(arena, text), text.size};
    }
    speller counted = {NULL, 0, limit + 1};
    add_value(&counted, value, 0);
    speller written = {fc_arena_alloc(arena, counted.size, 1), 0, counted.size};
    add_value(&written, value, 0);
    return (fc_text){written.out, written.size};
}
