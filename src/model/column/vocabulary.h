#pragma once

#include "model/column/categorical.h"
#include "model/node/learner.h"

typedef enum { FC_OOV_LAST, FC_OOV_FIRST, FC_OOV_ERROR } fc_oov_policy;

/* A column with `vocabulary_of` gets a copy of its lender's, whose words it only borrows. */
typedef struct {
    fc_kind kind;   /* FC_KIND_TEXT, or FC_KIND_INT64, whose words are the integers' 8 bytes */
    fc_words words; /* numbered by position */
    int64_t size;   /* the lines to take from a file, or 0 for all */
    fc_oov_policy oov;
    int64_t num_oov_buckets;
    int64_t default_value;
    fc_missing_policy missing;
    int64_t min_count;
    int64_t max_size; /* 0 if there is none */
} fc_vocabulary;

extern const fc_learner_type FC_VOCABULARY_LEARNER;

/* Loads `vocabulary_list` or `vocabulary_file` into a vocabulary whose kind is set. */
void fc_vocabulary_load(fc_vocabulary *vocabulary, fc_scope *scope, bool check_utf8);

/* What each word is looked up by. NULL if the arena gives no memory. */
const fc_text *fc_vocabulary_keys(const fc_value *words, fc_batch *batch);
