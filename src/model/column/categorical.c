#include "model/column/categorical.h"

#include <math.h>

#include "model/column/hashing.h"

void fc_read_key_or_column(fc_node *column, fc_scope *scope, unsigned use) {
    if (fc_member(&scope->object, "column") == NULL)
        fc_column_read_key(column, scope, use);
    else if (fc_member(&scope->object, "key") == NULL)
        fc_column_read_source(column, scope);
}

bool fc_bind_key_or_column(fc_node *column, fc_scope *scope) {
    const fc_node *input = column->inputs[0];
    column->shape = input->shape;
    column->tensorflow_name = input->tensorflow_name;
    return fc_is_field(input) || fc_expect_numeric(input, scope);
}

fc_kind fc_word_kind(const fc_node *column) {
    return column->inputs[0]->kind == FC_KIND_TEXT ? FC_KIND_TEXT : FC_KIND_INT64;
}

bool fc_bind_words(fc_node *column, fc_scope *scope, fc_missing_policy policy) {
    fc_object *object = &scope->object;
    const fc_node *field = column->inputs[0];
    column->reads_words = true;
    column->missing = policy;
    column->always_has_id = policy != FC_MISSING_DROP;
    column->reserves_zero = policy == FC_MISSING_RESERVE;
    if (!fc_bind_key_or_column(column, scope))
        return false;
    if (fc_is_field(field) && field->kind != fc_word_kind(column))
        return fc_object_fault(object, fc_member(object, "key"), "wrong-dtype",
                               "the field %s is %s, and a float is never a word; set its \"dtype\" "
                               "to \"int64\" or \"string\"",
                               FC_NAME(field->name), FC_KIND_NAMES[field->kind]);
    return policy != FC_MISSING_KEEP || fc_word_kind(column) == FC_KIND_TEXT ||
           fc_object_fault(object, fc_member(object, "missing"), "wrong-dtype",
                           "\"missing\": \"keep\" is for strings, and %s is not one; use "
                           "\"reserve\", or give the field a \"default\"",
                           FC_NAME(column->inputs[0]->name));
}

static bool make_whole(const fc_node *column, fc_batch *batch, fc_value *words) {
    int64_t *integers = fc_batch_alloc(batch, words->count, sizeof *integers);
    for (size_t i = 0; integers != NULL && i < words->count; i++) {
        double number = fc_value_is_missing(words, i) ? 0 : fc_value_number(words, i);
        bool is_whole = number == floor(number) && number >= -0x1p63 && number < 0x1p63;
        if (!is_whole)
            fc_batch_reject_item(batch, words, i, "out-of-range",
                                 "column %s: %s from column %s is not a whole number that int64 "
                                 "holds; use floor or round in that column's \"expr\"",
                                 FC_NAME(column->name), FC_ITEM(words, i),
                                 FC_NAME(column->inputs[0]->name));
        integers[i] = is_whole ? (int64_t)number : 0;
    }
    words->kind = FC_KIND_INT64;
    words->integers = integers;
    return integers != NULL;
}

bool fc_input_words(const fc_node *column, fc_batch *batch, fc_value *words) {
    *words = *fc_value_of(column->inputs[0], batch);
    if (words->kind == FC_KIND_TEXT)
        return true;
    if (words->kind != FC_KIND_INT64 && !make_whole(column, batch, words))
        return false;
    if (column->missing != FC_MISSING_DROP)
        return true;
    uint8_t *missing = fc_batch_alloc(batch, words->count, 1);
    for (size_t i = 0; missing != NULL && i < words->count; i++)
        missing[i] = fc_value_is_missing(words, i) | (words->integers[i] == -1);
    words->missing = missing;
    return missing != NULL;
}

/* Gives each missing word the stand-in for its id, unless ids are kept. Returns their count. */
FC_VECTORISED static uint64_t replace_missing(fc_value words, bool keeps, int64_t stand_in,
                                              int64_t *restrict ids) {
    uint64_t count = 0;
    for (size_t i = 0; i < words.count; i++) {
        bool is_missing = words.kind == FC_KIND_TEXT ? words.texts[i].size == 0 : words.missing[i];
        if (!keeps)
            ids[i] = is_missing ? stand_in : ids[i];
        count += is_missing;
    }
    return count;
}

void fc_finish_ids(const fc_node *column, fc_batch *batch, const fc_value *words, int64_t *ids,
                   fc_value *restrict value) {
    const fc_missing_policy policy = column->missing;
    if (words->kind == FC_KIND_TEXT || words->missing != NULL)
        fc_tally_of(column, batch)->missing += replace_missing(
            *words, policy == FC_MISSING_KEEP, policy == FC_MISSING_RESERVE ? 0 : FC_NO_ID, ids);
    *value = fc_value_like(words, FC_KIND_INT64, ids);
}

bool fc_stand_in_ids(const fc_node *column, fc_batch *batch, fc_value *value) {
    fc_value input = *fc_value_of(column->inputs[0], batch);
    int64_t *ids = fc_batch_alloc(batch, input.count, sizeof *ids);
    if (ids == NULL || (column->reads_words && !fc_input_words(column, batch, &input)))
        return false;
    const int64_t id = fc_shape_is_single(&column->shape) ? 0 : batch->slots.stand_in_id;
    for (size_t i = 0; i < input.count; i++)
        ids[i] = id;
    fc_finish_ids(column, batch, &input, ids, value);
    return true;
}

const int64_t *fc_fingerprint_words(const fc_node *column, fc_batch *batch) {
    fc_value words;
    int64_t *prints = fc_input_words(column, batch, &words)
                          ? (int64_t *)fc_hash_words(FC_HASH_XXH3, &words, batch)
                          : NULL;
    for (size_t i = 0; prints != NULL && i < words.count; i++)
        if (!fc_word_counts(&words, i, column->missing))
            prints[i] = FC_NO_ID;
    return prints;
}
