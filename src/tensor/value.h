/* What passes between stages: one field's or column's items for all the rows of a batch. */
#pragma once

#include "base/text.h"
#include "tensor/dtype.h"

typedef enum { FC_KIND_TEXT, FC_KIND_INT64, FC_KIND_FLOAT32, FC_KIND_FLOAT64 } fc_kind;

/* The names that a field's `dtype` uses. Ends with NULL. */
extern const char *const FC_KIND_NAMES[];

/* Among ids, an item that yields none. It keeps its place, so weights stay aligned and a scalar
 * column needs no offsets. */
#define FC_NO_ID INT64_MIN
/* An unknown word that has no bucket. */
#define FC_UNKNOWN_ID (-1)

/* Borrows its arrays from the batch. Nobody changes a value once it is made. */
typedef struct {
    fc_kind kind;
    size_t count;
    union {
        const void *items;
        const fc_text *texts; /* a missing text is an empty one */
        const int64_t *integers;
        const float *floats;
        const double *doubles;
    };
    const uint32_t *offsets; /* rows + 1 of them, or NULL if each row has `stride` items */
    size_t stride;
    const uint8_t *missing; /* for each number, whether it is missing; NULL if none is */
    const float *weights;   /* for each id; NULL if unweighted */
} fc_value;

/* Where a row's items begin. They end where the next row's begin. */
static inline size_t fc_value_start(const fc_value *value, size_t row) {
    return value->offsets != NULL ? value->offsets[row] : row * value->stride;
}

static inline size_t fc_value_length(const fc_value *value, size_t row) {
    return fc_value_start(value, row + 1) - fc_value_start(value, row);
}

static inline bool fc_value_is_missing(const fc_value *value, size_t item) {
    return value->kind == FC_KIND_TEXT ? value->texts[item].size == 0
                                       : value->missing != NULL && value->missing[item];
}

static inline double fc_value_number(const fc_value *value, size_t item) {
    return value->kind == FC_KIND_FLOAT32   ? value->floats[item]
           : value->kind == FC_KIND_FLOAT64 ? value->doubles[item]
                                            : (double)value->integers[item];
}

/* Other items in the same rows as `like`. */
static inline fc_value fc_value_like(const fc_value *like, fc_kind kind, const void *items) {
    return (fc_value){.kind = kind,
                      .count = like->count,
                      .items = items,
                      .offsets = like->offsets,
                      .stride = like->stride};
}

static inline size_t fc_kind_size(fc_kind kind) {
    return kind == FC_KIND_TEXT ? sizeof(fc_text) : kind == FC_KIND_FLOAT32 ? 4 : 8;
}

/* For the kinds that are numbers. */
static inline fc_dtype fc_kind_dtype(fc_kind kind) {
    return kind == FC_KIND_INT64 ? FC_INT64 : kind == FC_KIND_FLOAT32 ? FC_FLOAT32 : FC_FLOAT64;
}

size_t fc_value_count_missing(const fc_value *value);
/* Rates count an empty list as one value, which is missing. */
size_t fc_value_count_empty_lists(const fc_value *value, size_t rows);

size_t fc_value_row_of(const fc_value *value, size_t rows, size_t item);
/* Writes an item as a message shows it: a quoted text or a number. Returns `out`. */
char *fc_value_show(const fc_value *value, size_t item, char out[96]);
#define FC_ITEM(value, item) fc_value_show(value, item, (char[96]){0})
