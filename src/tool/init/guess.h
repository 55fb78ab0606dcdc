/* What kind of feature one column of the sample is. docs/init.md lists the rules. */
#pragma once

#include "tensor/shape.h"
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

    fc_reading reading;   /* of numbers and times */
    const char **markers; /* the cells that its field is to count as missing */
    size_t marker_count;

    const char *separator; /* NULL unless the cells are lists that one parts */
    bool is_printed;       /* they are lists in brackets */
    fc_shape shape;        /* of lists of numbers, if all have the same; else of rank 0 */
    bool is_integer;       /* its words are whole numbers */
    int64_t buckets;       /* for words; 0 if a vocabulary suits them */
    bool lower;
    bool normalize;
    const char *no, *yes;
} fc_guess;

static inline bool fc_guess_is_list(const fc_guess *guess) {
    return guess->separator != NULL || guess->is_printed;
}

/* What the user has said that a column is. */
typedef enum { FC_UNRULED, FC_RULED_WORDS, FC_RULED_NUMBERS } fc_ruling;

typedef struct {
    fc_date_order dates;
    char separator;        /* not 0 if the cells are known to be lists */
    fc_words placeholders; /* those seen among numbers and times so far */
} fc_guesser;

/* A column whose kind is being guessed. Set all but the histogram. */
typedef struct {
    fc_guesser *guesser;
    fc_sample *sample;
    fc_draft *draft;
    size_t position;
    fc_text name;      /* empty if it has none */
    const char *shown; /* what messages call it */
    bool is_label;
    fc_ruling ruling;
    fc_guess *guess;
    fc_histogram histogram;
} fc_studied;

fc_status fc_guess_column(fc_studied column, fc_error *error) FC_CHECKED;

/* For lists.c. */
bool fc_guess_list(fc_studied *self);
void fc_choose_buckets(fc_studied *self, const fc_histogram *words);
void fc_keep_placeholders(fc_studied *self, const fc_words *words);
void fc_keep_marker(fc_studied *self, fc_text word);
