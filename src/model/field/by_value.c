#include "model/field/by_value.h"

#include "model/field/parse.h"
#include "model/field/time.h"

typedef struct {
    uint64_t kind; /* a featcol_kind; there are no decimals or dates */
    union {
        int64_t integer;
        double number;
    };
} key;

static key key_of(const featcol_value *value) {
    key made = {value->kind};
    if (fc_is_whole(value, &made.integer))
        made.kind = FEATCOL_IS_INTEGER;
    else if (value->kind == FEATCOL_IS_FLOAT32)
        made.number = (float)value->as.number;
    else if (value->kind == FEATCOL_IS_FLOAT64)
        made.number = value->as.number;
    else if (value->kind == FEATCOL_IS_BOOL)
        made.integer = value->as.integer != 0;
    else if (fc_is_time(value))
        made = (key){FEATCOL_IS_TIME, {value->as.time.seconds}};
    return made;
}

static fc_text bytes_of(const key *of) {
    return (fc_text){(const char *)of, sizeof *of};
}

/* The number that the word is in that dialect; else a null. */
static featcol_value number_in(const fc_dialect *dialect, fc_text word, fc_arena *arena) {
    if (FC_SPELLS(word, "inf", "+inf", "infinity", "+infinity", "-inf", "-infinity"))
        return (featcol_value){FEATCOL_IS_FLOAT64,
                               .as.number = word.data[0] == '-' ? -INFINITY : INFINITY};
    fc_item item;
    fc_field reader = {.node.kind = FC_KIND_INT64, .dialect = dialect, .base = 10};
    if (fc_parse_item(&reader, word, arena, &item) == NULL && !item.is_missing)
        return (featcol_value){FEATCOL_IS_INTEGER, .as.integer = item.integer};
    reader.node.kind = FC_KIND_FLOAT64;
    if (fc_parse_item(&reader, word, arena, &item) == NULL && !item.is_missing)
        return (featcol_value){FEATCOL_IS_FLOAT64, .as.number = item.number};
    return (featcol_value){FEATCOL_IS_NULL};
}

/* The first word with a value keeps it. */
static void add_key(fc_value_index *index, featcol_value value, size_t number, fc_arena *arena) {
    key made = key_of(&value);
    size_t count = index->keys.count;
    arena->out_of_memory |= fc_words_add(&index->keys, bytes_of(&made)) < 0;
    if (index->keys.count > count)
        fc_buffer_append(&index->numbers, &number, sizeof number);
    arena->out_of_memory |= index->numbers.failed;
}

static void add_number(fc_value_index *index, featcol_value value, size_t number, fc_arena *arena) {
    add_key(index, value, number, arena);
    double wide = value.kind == FEATCOL_IS_INTEGER ? (double)value.as.integer : value.as.number;
    add_key(index, (featcol_value){FEATCOL_IS_FLOAT64, .as.number = wide}, number, arena);
    /* A float32 has the fraction or the size that makes it inexact, or it is an integer above. */
    featcol_value narrow = {FEATCOL_IS_FLOAT32, .as.number = (float)wide};
    if (!fc_is_whole(&narrow, &(int64_t){0}) && isinf(narrow.as.number) == isinf(wide))
        add_key(index, narrow, number, arena);
}

/* A word that is spelt as its value's text would be goes first: "7" before "07". */
static void add_word(fc_value_index *index, const fc_field *field, fc_text word, size_t number,
                     bool takes_other_spellings, fc_arena *arena) {
    featcol_value value = {FEATCOL_IS_BOOL, .as.integer = FC_SPELLS(word, "true")};
    if (!FC_SPELLS(word, "true", "false") &&
        (value = number_in(field->dialect, word, arena)).kind == FEATCOL_IS_NULL)
        value = number_in(&FC_PLAIN_NUMBERS, word, arena);
    fc_text spelt = fc_spell(&value, 0, arena);
    if (spelt.data == NULL || !(takes_other_spellings || fc_text_equal(spelt, word)))
        return;
    if (value.kind == FEATCOL_IS_BOOL)
        add_key(index, value, number, arena);
    else if (value.kind != FEATCOL_IS_NULL)
        add_number(index, value, number, arena);
    value.kind = FEATCOL_IS_TIME;
    if (fc_parse_time(field->time_format, word, &value.as.time.seconds) == NULL)
        add_key(index, value, number, arena);
}

fc_value_index *fc_index_by_value(const struct fc_field *field, const fc_words *words,
                                  bool are_lowered, fc_arena *arena) {
    fc_value_index *index = words->count > 0 ? fc_arena_zeroed(arena, 1, sizeof *index) : NULL;
    if (index == NULL)
        return NULL;
    fc_arena scratch = {0};
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < words->count && !scratch.out_of_memory; i++)
            if (!are_lowered || fc_text_is_lower(fc_words_at(words, i)))
                add_word(index, field, fc_words_at(words, i), i, pass == 1, &scratch);
    arena->out_of_memory |= scratch.out_of_memory;
    fc_arena_free(&scratch);
    return index;
}

int64_t fc_find_by_value(const fc_value_index *index, const fc_words *words,
                         const featcol_value *value, fc_arena *arena) {
    if (index == NULL || index->keys.count == 0)
        return -1;
    featcol_value number = *value;
    if (value->kind == FEATCOL_IS_DECIMAL) {
        fc_text text = fc_spell(value, 0, arena);
        if (text.data == NULL)
            return -1;
        number = number_in(&FC_PLAIN_NUMBERS, text, arena);
        /* An id beyond int64 would share its float with its neighbours. */
        if (number.kind != FEATCOL_IS_INTEGER && memchr(text.data, '.', text.size) == NULL)
            return fc_words_find(words, text);
    }
    key made = key_of(&number);
    int64_t place = fc_words_find(&index->keys, bytes_of(&made));
    return place >= 0 ? (int64_t)((const size_t *)index->numbers.data)[place] : -1;
}

void fc_value_index_free(fc_value_index *index) {
    if (index == NULL)
        return;
    fc_words_free(&index->keys);
    fc_buffer_free(&index->numbers);
}
