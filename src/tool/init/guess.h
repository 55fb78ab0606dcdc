/* What kind of feature one column of the sample is. docs/init.md lists the rules. */
#pragma once

#include "tool/common/draft.h"
#include "tool/init/reading.h"

typedef enum {
    FC_GUESS_EMPTY,
    FC_GUESS_NUMBER,
    FC_GUESS_TIME,
    FC_GUESS_WORD,
    FC_GUESS_YES_NO, /* only for a label */
} fc_guess_kind;

/* Strings are in the draft's arena. */
typedef struct {
    fc_guess_kind kind;
    const char *useless; /* why it makes no feature, to follow its name; or NULL */
    const char *remark;  /* a sentence for its `description`, or NULL */
    bool has_missing;
    size_t distinct;

    fc_reading reading; /* of numbers and times */
    const char *strays[FC_MOST_STRAYS];

    const char *separator; /* NULL unless the cells are lists */
    size_t list_length;    /* of lists of numbers, if all have the same; else 0 */
    int64_t buckets;       /* for words; 0 if a vocabulary suits them */
    bool lower;
    bool normalize;
    const char *no, *yes;
} fc_guess;

typedef struct {
    fc_sample *sample;
    fc_draft *draft;
    fc_date_order dates;
    fc_words placeholders; /* those seen among numbers and times so far */
} fc_guesser;

/* `name` is empty if the column has none, and `shown` is what messages call it. */
fc_status fc_guess_column(fc_guesser *guesser, size_t position, fc_text name, const char *shown,
                          bool is_label, fc_guess *guess, fc_error *error) FC_CHECKED;
