/* Finds a typed value among the words of `na_values` or `map` by what they stand for: the float
 * -999.0 finds "-999", and a bool finds "True". */
#pragma once

#include "base/words.h"
#include "tensor/typed.h"

struct fc_field;

/* NULL stands for an empty one. */
typedef struct {
    fc_words keys;
    fc_buffer numbers; /* a size_t for each key: its word's */
} fc_value_index;

/* Reads the words as the field's file would write them. With `are_lowered`, values meet them after
 * `lower`. Running out of memory shows in the arena. */
fc_value_index *fc_index_by_value(const struct fc_field *field, const fc_words *words,
                                  bool are_lowered, fc_arena *arena);
/* The number of the value's word, or -1. The value is neither a text nor a list. */
int64_t fc_find_by_value(const fc_value_index *index, const fc_words *words,
                         const featcol_value *value, fc_arena *arena);
void fc_value_index_free(fc_value_index *index);
