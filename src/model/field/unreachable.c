#include "model/field/unreachable.h"

#include <stdio.h>

/* Of one vocabulary or map; the rest are counted. */
enum { MOST_LISTED = 10 };

static bool holds_separator(const fc_field *field, fc_text word) {
    if (field->separator.size == 0)
        return word.size > 1;
    return memmem(word.data, word.size, field->separator.data, field->separator.size) != NULL;
}

static bool is_normal(fc_normal_form form, fc_text word, fc_arena *arena) {
    fc_text normal = fc_normalize(form, word, arena);
    return normal.data == NULL || fc_text_equal(word, normal);
}

/* Why no cell comes to the field's map as this word, then "; " and the cure. NULL if one can. */
static const char *why_no_item(const fc_field *field, fc_text word, fc_arena *arena) {
    if (field->dialect->syntax.trim && fc_text_trim(word).size < word.size)
        return "\"trim\" drops the blanks around cells; set \"trim\": false, or respell";
    if (field->lower && !fc_text_is_lower(word))
        return "the field has \"lower\"; use small letters in";
    if (field->stated_separator != NULL && holds_separator(field, word))
        return "the field's \"separator\" cuts it; change that, or respell";
    if (field->normalize != FC_NORMALIZE_NONE && !is_normal(field->normalize, word, arena))
        return "the field's \"normalize\" changes it; use the normal form of";
    if (!field->is_split && !field->lower && fc_words_find(field->na_values, word) >= 0)
        return "\"na_values\" makes it missing; change those, or remove";
    return NULL;
}

/* The words that the field gives in place of cells. */
static bool collect_stand_ins(const fc_field *field, fc_words *words) {
    bool ok = true;
    for (size_t i = 0; ok && i < field->map.count; i++)
        ok = fc_words_add(words, field->map_values[i].text) >= 0;
    for (size_t i = 0; ok && i < field->default_count; i++)
        ok = fc_words_add(words, field->defaults[i].text) >= 0;
    return ok;
}

static const char *why_no_word(bool keeps_empty, const fc_field *field, const fc_words *stand_ins,
                               fc_text word, fc_arena *arena) {
    if (word.size == 0)
        return keeps_empty ? NULL
                           : "an empty cell is missing; set \"missing\": \"keep\", or remove";
    if (fc_words_find(stand_ins, word) >= 0)
        return NULL;
    if (fc_words_find(&field->map, word) >= 0)
        return "the field's \"map\" replaces it; list what it becomes instead of";
    return why_no_item(field, word, arena);
}

static void warn_of_the_rest(fc_object *object, const fc_json *node, size_t count) {
    if (count > MOST_LISTED)
        fc_object_warn(object, node, "unreachable-word",
                       "%zu more words will not match; mend them as those listed",
                       count - MOST_LISTED);
}

void fc_warn_of_unreachable_words(const fc_field *field, const fc_words *words, bool keeps_empty,
                                  fc_object *column, fc_arena *arena) {
    fc_words stand_ins = {0};
    arena->out_of_memory |= !collect_stand_ins(field, &stand_ins);
    const fc_json *list = fc_member(column, "vocabulary_list");
    const fc_json *file = fc_member(column, "vocabulary_file");
    const fc_json *item = list != NULL ? list->child : NULL;
    size_t count = 0;
    for (size_t i = 0; i < words->count; i++, item = item ? item->next : NULL) {
        fc_text word = fc_words_at(words, i);
        const char *why = why_no_word(keeps_empty, field, &stand_ins, word, arena);
        if (why == NULL || count++ >= MOST_LISTED)
            continue;
        char line[64] = "";
        if (file != NULL)
            (void)snprintf(line, sizeof line, " on line %zu of its file", i + 1);
        fc_object_warn(column, item != NULL ? item : file, "unreachable-word",
                       "the word %s%s will not match, since " FC_CAUSE " %s", FC_QUOTE(word), line,
                       FC_REASON_ARGS(why), FC_QUOTE(word));
    }
    warn_of_the_rest(column, list != NULL ? list : file, count);
    fc_words_free(&stand_ins);
}

void fc_field_warn(const fc_node *node, fc_object *object, fc_arena *arena) {
    const fc_field *field = fc_field_of(node);
    const fc_json *map = fc_member(object, "map");
    size_t count = 0;
    for (const fc_json *entry = map != NULL ? map->child : NULL; entry != NULL;
         entry = entry->next) {
        fc_text key = fc_text_of(entry->string);
        const char *why = key.size == 0 ? "an empty cell is missing; give a \"default\" instead of"
                                        : why_no_item(field, key, arena);
        if (why != NULL && count++ < MOST_LISTED)
            fc_object_warn(object, entry, "unreachable-word",
                           "%s in \"map\" will not match, since " FC_CAUSE " %s", FC_QUOTE(key),
                           FC_REASON_ARGS(why), FC_QUOTE(key));
    }
    warn_of_the_rest(object, map, count);
}
