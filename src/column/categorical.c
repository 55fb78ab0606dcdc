#include "column/categorical.h"

#include <math.h>

void fc_read_key_or_column(fc_column *column, fc_scope *scope, unsigned use) {
    if (fc_member(&scope->object, "column") == NULL)
        fc_column_read_key(column, scope, use);
    else if (fc_exclusive(&scope->object, "key", "column"))
        fc_column_read_source(column, scope);
}

bool fc_bind_key_or_column(fc_column *column, fc_scope *scope) {
    fc_input input = column->inputs[0];
    column->shape = *fc_input_shape(input);
    column->tensorflow_name = fc_input_tensorflow_name(input);
    return input.column == NULL || input.column->type->role == FC_ROLE_NUMERIC ||
           fc_object_fault(&scope->object, fc_member(&scope->object, "column"), "wrong-source",
                           "\"column\" must be numeric, but %s is of type %s; to read a field, use "
                           "\"key\"",
                           FC_NAME(input.column->name), input.column->type->name);
}

fc_missing_policy fc_read_missing_policy(fc_scope *scope) {
    int policy = FC_MISSING_DROP;
    fc_get_choice(&scope->object, "missing", FC_LIST("drop", "reserve", "keep"), &policy);
    return (fc_missing_policy)policy;
}

fc_kind fc_word_kind(const fc_column *column) {
    return fc_input_kind(column->inputs[0]) == FC_KIND_TEXT ? FC_KIND_TEXT : FC_KIND_INT64;
}

bool fc_bind_words(fc_column *column, fc_scope *scope, fc_missing_policy policy) {
    fc_object *object = &scope->object;
    const fc_field *field = column->inputs[0].field;
    column->reserves_zero = policy == FC_MISSING_RESERVE;
    if (!fc_bind_key_or_column(column, scope))
        return false;
    if (field != NULL && field->kind != fc_word_kind(column))
        return fc_object_fault(object, fc_member(object, "key"), "wrong-dtype",
                               "the field %s is %s, and a float is never a word; set its \"dtype\" "
                               "to \"int64\" or \"string\"",
                               FC_NAME(field->name), FC_KIND_NAMES[field->kind]);
    return policy != FC_MISSING_KEEP || fc_word_kind(column) == FC_KIND_TEXT ||
           fc_object_fault(object, fc_member(object, "missing"), "wrong-dtype",
                           "\"missing\": \"keep\" is for strings, and %s is not one; use "
                           "\"reserve\", or give the field a \"default\"",
                           FC_NAME(fc_input_name(column->inputs[0])));
}

static bool make_whole(const fc_column *column, fc_batch *batch, fc_value *words) {
    int64_t *integers = fc_batch_alloc(batch, words->count, sizeof *integers);
    for (size_t i = 0; integers != NULL && i < words->count; i++) {
        double number = fc_value_is_missing(words, i) ? 0 : fc_value_number(words, i);
        bool is_whole = number == floor(number) && number >= -0x1p63 && number < 0x1p63;
        if (!is_whole)
            fc_batch_reject_item(batch, words, i,
                                 "column %s: %s from column %s is not a whole number that int64 "
                                 "holds; use floor or round in that column's \"expr\"",
                                 FC_NAME(column->name), FC_ITEM(words, i),
                                 FC_NAME(fc_input_name(column->inputs[0])));
        integers[i] = is_whole ? (int64_t)number : 0;
    }
    words->kind = FC_KIND_INT64;
    words->integers = integers;
    return integers != NULL;
}

bool fc_input_words(const fc_column *column, fc_missing_policy policy, fc_batch *batch,
                    fc_value *words) {
    *words = *fc_input_value(column->inputs[0], batch);
    if (words->kind == FC_KIND_TEXT)
        return true;
    if (words->kind != FC_KIND_INT64 && !make_whole(column, batch, words))
        return false;
    if (policy != FC_MISSING_DROP)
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

void fc_finish_ids(const fc_column *column, fc_missing_policy policy, fc_batch *batch,
                   const fc_value *words, int64_t *ids, fc_value *value) {
    if (words->kind == FC_KIND_TEXT || words->missing != NULL)
        batch->tallies[column->slot].missing += replace_missing(
            *words, policy == FC_MISSING_KEEP, policy == FC_MISSING_RESERVE ? 0 : FC_NO_ID, ids);
    *value = fc_value_like(words, FC_KIND_INT64, ids);
}
