#ifndef FEATCOL_COLUMN_VOCABULARY_H
#define FEATCOL_COLUMN_VOCABULARY_H

#include "column/categorical.h"

typedef enum { FC_OOV_LAST, FC_OOV_FIRST, FC_OOV_ERROR } fc_oov_policy;

/* All that `vocabulary_of` shares. */
typedef struct {
    fc_kind kind;   /* FC_KIND_TEXT, or FC_KIND_INT64, whose words are the integers' 8 bytes */
    fc_words words; /* numbered by position */
    fc_oov_policy oov;
    int64_t num_oov_buckets;
    int64_t default_value;
    fc_missing_policy missing;
    bool fits; /* it has a `fit` member, which the next two come from */
    int64_t min_count;
    int64_t max_size;
} fc_vocabulary;

typedef struct {
    fc_column *shared_from; /* the column that `vocabulary_of` names, or NULL */
    fc_vocabulary own;
    const fc_vocabulary *vocabulary; /* the one in use, once bound */
} fc_vocabulary_options;

/* Loads `vocabulary_list` or `vocabulary_file` into a vocabulary whose kind is set. */
void fc_vocabulary_load(fc_vocabulary *vocabulary, fc_scope *scope, bool check_utf8);

/* What each word is looked up by. NULL if the arena gives no memory. */
const fc_text *fc_vocabulary_keys(const fc_value *words, fc_batch *batch);

#endif
