#include "source/typed/coded.h"

#include <stdlib.h>

#include "base/limits.h"
#include "model/field/signs.h"
#include "source/typed/arrow.h"

typedef struct fc_shelf_place {
    atomic_bool
        is_taken; /* by a thread that makes the dictionary; the others do without, meanwhile */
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

static void copy_words(fc_dictionary *self, const fc_array *items) {
    fc_buffer *words = &self->words;
    self->is_ascii = true;
    for (size_t entry = 0; entry <= self->count; entry++) {
        featcol_value value = {FEATCOL_IS_NULL};
        if (entry > 0)
            fc_array_read(items, entry - 1, &(fc_arena){.limit = 1}, &value);
        const fc_text word = value.kind == FEATCOL_IS_TEXT ? fc_text_in(&value) : fc_text_of("");
        char *copy = needs_care(&value) ? NULL : fc_buffer_extend(words, word.size + 1);
        if (copy == NULL || words->size > UINT32_MAX)
            return;
        self->is_ascii &= fc_copy_is_ascii(copy, word);
        copy[word.size] = '\n';
        self->starts[entry + 1] = (uint32_t)words->size;
    }
    self->lacks_odd_ends = fc_lacks_odd_ends(fc_buffer_text(words));
    self->has_words = self->is_ascii || fc_text_is_utf8(fc_buffer_text(words));
}

/* NULL if memory ran out. */
static fc_dictionary *dictionary_of(const fc_array *items) {
    fc_dictionary *self = calloc(1, sizeof *self);
    if (self == NULL)
        return NULL;
    self->count = items->length;
    if ((self->starts = calloc(self->count + 2, sizeof *self->starts)) != NULL)
        copy_words(self, items);
    if (self->starts != NULL && !self->words.failed)
        return self;
    fc_dictionary_free(self);
    return NULL;
}

/* Returns false if an index is outside the dictionary. */
FC_ALWAYS_INLINE bool read_entries(const fc_array *column, bool is_int32, size_t first,
                                   const uint32_t *rows, size_t count, uint32_t *restrict entries) {
    const fc_array view = *column;
    const uint64_t words = view.items->length;
    bool is_outside = false;
    for (size_t i = 0; i < count; i++) {
        const size_t at = view.offset + first + rows[i];
        featcol_value index = {FEATCOL_IS_INTEGER};
        int32_t narrow;
        if (is_int32)
            index.as.integer = *(int32_t *)memcpy(&narrow, (const char *)view.values + 4 * at, 4);
        else
            view.read_index(&view, at, &(fc_arena){.limit = 1}, &index);
        const bool is_there = !fc_array_is_null(&view, at);
        is_outside |=
            is_there & ((index.kind != FEATCOL_IS_INTEGER) | ((uint64_t)index.as.integer >= words));
        entries[i] = ((uint32_t)index.as.integer + 1) * is_there;
    }
    return !is_outside;
}

fc_coded fc_read_coded(fc_shelf *shelf, size_t position, const fc_array *column, size_t first,
                       const uint32_t *rows, size_t count, fc_arena *arena) {
    shelf_place *place = &shelf->places[position];
    if (column->read_index == NULL || !fc_array_holds_texts(column->items) ||
        column->items->length >= UINT32_MAX)
        return (fc_coded){0};
    if (!place->is_taken && !atomic_exchange(&place->is_taken, true))
        arena->out_of_memory |= (place->dictionary = dictionary_of(column->items)) == NULL;
    fc_dictionary *dictionary = place->dictionary;
    uint32_t *entries = dictionary != NULL ? fc_arena_alloc(arena, count, sizeof *entries) : NULL;
    const bool are_read =
        entries != NULL && (column->read_index == FC_READERS[FEATCOL_INT32]
                                ? read_entries(column, true, first, rows, count, entries)
                                : read_entries(column, false, first, rows, count, entries));
    return are_read ? (fc_coded){dictionary, entries} : (fc_coded){0};
}
