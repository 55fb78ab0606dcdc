/* What the columns that turn words into ids have in common. */
#pragma once

#include "model/column/column.h"

#define FC_MISSING_MEMBER(Options)                                                                 \
    {                                                                                              \
        "missing",                                                                                 \
            "What a missing value yields. drop: no id (the integer -1 is dropped too). reserve: "  \
            "id 0, and the others move up by one. keep: the empty string is a word like any "      \
            "other.",                                                                              \
            FC_CHOICE_IN(Options, missing, "drop", "reserve", "keep")                              \
    }

/* Adds the input: the field `key`, or the numeric `column`. */
void fc_read_key_or_column(fc_node *column, fc_scope *scope, unsigned use);
/* Checks that a `column` input is numeric. Takes over the input's shape and TensorFlow name. */
bool fc_bind_key_or_column(fc_node *column, fc_scope *scope);

/* fc_bind_key_or_column, for an input that must be strings or integers. */
bool fc_bind_words(fc_node *column, fc_scope *scope, fc_missing_policy policy);
/* FC_KIND_TEXT or FC_KIND_INT64. */
fc_kind fc_word_kind(const fc_node *column);

/* The column's input as strings or integers. Under "drop", -1 is marked as missing. */
fc_kernel fc_input_words;
/* Whether the word is to get an id of its own, not the one for a missing value. */
static inline bool fc_word_counts(const fc_value *words, size_t item, fc_missing_policy policy) {
    return policy == FC_MISSING_KEEP || !fc_value_is_missing(words, item);
}
/* Makes `ids`, one for each word, the column's value: applies the policy, and tallies. */
void fc_finish_ids(const fc_node *column, fc_batch *batch, const fc_value *words, int64_t *ids,
                   fc_value *value);
/* The `stand_in` of such a column, and its `fingerprints`. */
fc_kernel fc_stand_in_ids;
const int64_t *fc_fingerprint_words(const fc_node *column, fc_batch *batch);

/* The remainder of a signed value, never negative. */
static inline int64_t fc_floor_mod(int64_t value, int64_t divisor) {
    int64_t rest = value % divisor;
    return rest < 0 ? rest + divisor : rest;
}
