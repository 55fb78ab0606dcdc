/* The element types of tensors. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    FC_FLOAT16,
    FC_FLOAT32,
    FC_FLOAT64,
    FC_INT8,
    FC_INT16,
    FC_INT32,
    FC_INT64,
    FC_UINT8,
    FC_BOOL,
    FC_DTYPE_COUNT,
} fc_dtype;

typedef struct {
    const char *numpy; /* the `descr` of an .npy header */
    size_t size;
    bool is_float;
    /* Every whole number from `lowest` to `highest` is held exactly. */
    int64_t lowest;
    int64_t highest;
} fc_dtype_info;

extern const fc_dtype_info FC_DTYPES[FC_DTYPE_COUNT];
/* Ends with NULL. */
extern const char *const FC_DTYPE_NAMES[FC_DTYPE_COUNT + 1];

static inline size_t fc_dtype_size(fc_dtype dtype) {
    return FC_DTYPES[dtype].size;
}

/* IEEE half precision. Rounds to nearest, ties to even; too large a value becomes infinity. */
uint16_t fc_float16_of(double value);
float fc_float16_value(uint16_t bits);

/* Element `index` of an array of any dtype. fc_element_int64 is for those that are no float. */
double fc_element_float64(fc_dtype dtype, const void *items, size_t index);
int64_t fc_element_int64(fc_dtype dtype, const void *items, size_t index);
