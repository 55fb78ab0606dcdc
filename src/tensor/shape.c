#include "tensor/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int64_t fc_shape_size(const fc_shape *shape) {
    int64_t size = 1;
    for (int i = 0; i < shape->rank; i++)
        if (__builtin_mul_overflow(size, shape->dims[i], &size))
            return INT64_MAX;
    return size;
}

bool fc_shape_is_single(const fc_shape *shape) {
    return !shape->is_list && fc_shape_size(shape) == 1;
}

bool fc_shape_equal(const fc_shape *a, const fc_shape *b) {
    return a->is_list == b->is_list && a->rank == b->rank &&
           memcmp(a->dims, b->dims, (size_t)a->rank * sizeof a->dims[0]) == 0;
}

fc_shape fc_shape_prepend(int64_t size, const fc_shape *shape) {
    fc_shape longer = {.rank = shape->rank + 1, .dims = {size}};
    memcpy(longer.dims + 1, shape->dims, (size_t)shape->rank * sizeof shape->dims[0]);
    return longer;
}

char *fc_shape_show(const fc_shape *shape, char out[FC_SHAPE_BYTES]) {
    if (shape->is_list) {
        stpcpy(out, "a list");
        return out;
    }
    char *end = stpcpy(out, "[");
    for (int i = 0; i < shape->rank; i++)
        end += sprintf(end, "%s%" PRId64, i > 0 ? ", " : "", shape->dims[i]);
    stpcpy(end, "]");
    return out;
}
