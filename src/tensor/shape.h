/* The shape of one row of a value, or of a whole tensor. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/limits.h"

/* All zeros is a scalar. */
typedef struct {
    bool is_list; /* of variable length; then the rank is 0 */
    int rank;
    int64_t dims[FC_MAX_RANK + 2]; /* a tensor puts rows and steps before a row's dimensions */
} fc_shape;

static inline fc_shape fc_shape_vector(int64_t size) {
    return (fc_shape){.rank = 1, .dims = {size}};
}

static inline bool fc_shape_is_scalar(const fc_shape *shape) {
    return !shape->is_list && shape->rank == 0;
}

/* The number of elements, or INT64_MAX if that overflows. A list counts as 1: one item. */
int64_t fc_shape_size(const fc_shape *shape);
/* Whether a row has exactly one element. */
bool fc_shape_is_single(const fc_shape *shape);
bool fc_shape_equal(const fc_shape *a, const fc_shape *b);
fc_shape fc_shape_prepend(int64_t size, const fc_shape *shape);

enum { FC_SHAPE_BYTES = 24 * (FC_MAX_RANK + 2) };

/* "[2, 3]" or "a list". Returns `out`. */
char *fc_shape_show(const fc_shape *shape, char out[FC_SHAPE_BYTES]);
#define FC_SHAPE(shape) fc_shape_show(shape, (char[FC_SHAPE_BYTES]){0})
