#include "source/typed/coded.h"

#include <stdlib.h>

#include "base/limits.h"
#include "model/field/signs.h"
#include "source/typed/arrow.h"

typedef struct fc_shelf_place {
    atomic_bool is_taken; /* by the thread that makes it; the others do without, meanwhile */
    _Atomic(fc_dictionary *) dictionary;
} shelf_place;

bool fc_shelf_start(fc_shelf *shelf, size_t columns) {
    shelf->places = calloc(columns + 1, sizeof *shelf->places);
    shelf->count = shelf->places != NULL ? columns : 0;
    return shelf->places != NULL;
}

void fc_shelf_free(fc_shelf *shelf) {
    for (size_t i = 0; i < shelf->count; i++)
        fc_dictionary_free(shelf->places[i].dictionary);
    free(shelf->places);
}

static bool needs_care(const featcol_value *value) {
    if (value->kind != FEATCOL_IS_TEXT)
        return value->kind != FEATCOL_IS_NULL;
    const fc_text text = fc_text_in(value);
    return text.size > FC_MAX_RECORD_BYTES ||
           (text.size > 0 && (fc_is_blank(text.data[0]) || fc_is_blank(text.data[text.size - 1])));
}

/* Returns false if one needs care, or memory ran out. */
static bool add_words(fc_dictionary *self, featcol_value *values, size_t count) {
    size_t bytes = count;
    for (featcol_value *value = values; value < values + count; value++) {
        if (needs_care(value))
            return false;
        value->as.text.size = value->kind == FEATCOL_IS_TEXT ? value->as.text.size : 0;
        bytes += value->as.text.size;
    }
    char *copy =
        self->words.size + bytes <= UINT32_MAX ? fc_buffer_extend(&self->words, bytes) : NULL;
    if (copy == NULL)
        return false;
    const char *words = self->words.data;
    uint32_t *ends = self->starts + self->count + 1;
    bool is_ascii = self->is_ascii;
    for (size_t i = 0; i < count; i++) {
        const fc_text word = fc_text_in(&values[i]);
        is_ascii &= fc_copy_is_ascii(copy, word);
        copy += word.size;
        *copy++ = '\n';
        ends[i] = (uint32_t)(copy - words);
    }
    self->is_ascii = is_ascii;
    self->count += count;
    return true;
}

static bool copy_words(fc_dictionary *self, const fc_array *items) {
    enum { STEP = 256 };
    uint32_t rows[STEP];
    featcol_value values[STEP] = {{FEATCOL_IS_NULL}};
    for (uint32_t i = 0; i < STEP; i++)
        rows[i] = i;
    self->is_ascii = true;
    bool ok = add_words(self, values, 1);
    for (size_t done = 0; ok && done < items->length; done += STEP) {
        const size_t count = FC_MIN(items->length - done, STEP);
        fc_array_read_rows(items, done, rows, count, NULL, values);
        ok = add_words(self, values, count);
    }
    self->lacks_odd_ends = ok && fc_lacks_odd_ends(fc_buffer_text(&self->words));
    return ok && (self->is_ascii || fc_text_is_utf8(fc_buffer_text(&self->words)));
}

/* NULL if a word needs care, or if memory ran out, which shows in the arena. */
static fc_dictionary *dictionary_of(const fc_array *items, fc_arena *arena) {
    fc_dictionary *self = calloc(1, sizeof *self);
    if (self != NULL && (self->starts = calloc(items->length + 2, sizeof *self->starts)) != NULL &&
        copy_words(self, items))
        return self;
    arena->out_of_memory |= self == NULL || self->starts == NULL || self->words.failed;
    fc_dictionary_free(self);
    return NULL;
}

/* Each of these two returns the highest entry. */
FC_VECTORISED static uint32_t read_plain_entries(const char *indices, size_t count,
                                                 uint32_t *restrict entries) {
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index;
        memcpy(&index, indices + i * sizeof index, sizeof index);
        entries[i] = FC_MIN(index, UINT32_MAX - 1) + 1;
        highest = FC_MAX(highest, entries[i]);
    }
    return highest;
}

static uint32_t read_any_entries(const fc_array *column, size_t first, const uint32_t *rows,
                                 size_t count, fc_arena *arena, uint32_t *entries) {
    fc_array indices = *column;
    indices.read = column->read_index;
    featcol_value *values = fc_arena_alloc(arena, count, sizeof *values);
    if (values == NULL)
        return UINT32_MAX;
    fc_array_read_rows(&indices, first, rows, count, arena, values);
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_index =
            values[i].kind == FEATCOL_IS_INTEGER && (uint64_t)values[i].as.integer < UINT32_MAX;
        entries[i] = is_index                            ? (uint32_t)values[i].as.integer + 1
                     : values[i].kind == FEATCOL_IS_NULL ? 0
                                                         : UINT32_MAX;
        highest = FC_MAX(highest, entries[i]);
    }
    return highest;
}

fc_coded fc_read_coded(fc_shelf *shelf, size_t position, const fc_array *column, size_t first,
                       const uint32_t *rows, size_t count, fc_arena *arena) {
    shelf_place *place = &shelf->places[position];
    if (column->read_index == NULL || !fc_array_holds_texts(column->items) ||
        column->items->length >= INT32_MAX)
        return (fc_coded){0};
    if (!place->is_taken && !atomic_exchange(&place->is_taken, true))
        place->dictionary = dictionary_of(column->items, arena);
    fc_dictionary *dictionary = place->dictionary;
    uint32_t *entries = dictionary != NULL ? fc_arena_alloc(arena, count, sizeof *entries) : NULL;
    if (entries == NULL)
        return (fc_coded){0};
    const bool is_plain = column->read_index == FC_READERS[FEATCOL_INT32] &&
                          column->validity == NULL && rows[count - 1] - rows[0] == count - 1;
    const uint32_t highest =
        is_plain ? read_plain_entries((const char *)column->values +
                                          sizeof(int32_t) * (column->offset + first + rows[0]),
                                      count, entries)
                 : read_any_entries(column, first, rows, count, arena, entries);
    return highest < dictionary->count ? (fc_coded){dictionary, entries} : (fc_coded){0};
}
