/* A tf.train.Example in a TFRecord's frame.
 *
 * Protocol buffers put each part's length before it. An example is therefore written from its last
 * byte to its first: when a part is done its length is known, and nothing is measured twice. So
 * features, and the values of each, are given in reverse order. */
#pragma once

#include "base/buffer.h"
#include "tensor/dtype.h"

/* The numbers are those of the members of tf.train.Feature. */
typedef enum { FC_BYTES_LIST = 1, FC_FLOAT_LIST = 2, FC_INT64_LIST = 3 } fc_list_kind;

typedef struct {
    char *start;       /* of what has been written */
    char *feature_end; /* of the feature in the making */
    char *end;
} fc_example;

/* No feature with this many values and bytes of name and text is longer. */
static inline size_t fc_feature_bound(size_t values, size_t text_bytes) {
    enum { VALUE_BYTES = 10, TAGS_AND_LENGTHS_BYTES = 48 };
    return values * VALUE_BYTES + text_bytes + TAGS_AND_LENGTHS_BYTES;
}

/* Reserves room in `out` for features within `bound`. Returns false if memory ran out. */
bool fc_example_begin(fc_example *example, size_t bound, fc_buffer *out) FC_CHECKED;
/* Adds the elements from `start` to `end`, in their own order, before the feature's other values.
 * The dtype is not float64. */
void fc_example_add_numbers(fc_example *example, fc_dtype dtype, const void *items, size_t start,
                            size_t end);
void fc_example_add_text(fc_example *example, fc_text text);
/* Makes a feature of the values added since the last one. Its key is `name` and then `suffix`. */
void fc_example_end_feature(fc_example *example, fc_list_kind kind, const char *name,
                            const char *suffix);
/* Appends the record to the buffer that it was begun in. */
void fc_example_end(fc_example *example, fc_buffer *out);
