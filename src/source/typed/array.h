/* A view of one column of typed values in somebody else's memory, however it is laid out. */
#pragma once

#include "base/names.h"
#include "tensor/typed.h"
#include "tensor/value.h"

typedef struct fc_array fc_array;

/* Reads a value that is not null. `at` counts from the start of the buffers. A refusal of memory
 * shows in the arena. */
typedef void fc_array_reader(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out);

struct fc_array {
    fc_array_reader *read; /* NULL if no field could take its type, which `values` then names */
    size_t length;
    size_t offset;
    size_t end; /* the place of its last offset, which says how far its texts or items reach */
    const uint8_t *validity; /* NULL, or a bit for each value that is not null */
    const uint8_t *nulls;    /* NULL, or a byte for each that is */
    const void *values;
    const void *offsets;   /* of texts or lists; NULL if each has `width` bytes or items */
    size_t width;          /* else that of an offset */
    int64_t scale;         /* ticks in a second, a decimal's places, or the buffers of views */
    const fc_array *items; /* of lists, or of a dictionary */
    fc_array_reader *read_index; /* into that dictionary */
    bool is_struct;              /* it has no `read`, and is no cell of the row: its members are */
};

static inline bool fc_array_is_null(const fc_array *self, size_t at) {
    return (self->validity != NULL && !(self->validity[at / 8] >> at % 8 & 1)) ||
           (self->nulls != NULL && self->nulls[at] != 0);
}

static inline void fc_array_read(const fc_array *self, size_t index, fc_arena *arena,
                                 featcol_value *out) {
    size_t at = self->offset + index;
    if (fc_array_is_null(self, at))
        out->kind = FEATCOL_IS_NULL;
    else
        self->read(self, at, arena, out);
}

/* The same for some rows, which count from `first`. */
void fc_array_read_rows(const fc_array *self, size_t first, const uint32_t *rows, size_t count,
                        fc_arena *arena, featcol_value *out);

/* Some values in a row as numbers, if they are of a usual type and the arena gives memory. */
bool fc_array_numbers(const fc_array *self, size_t first, size_t count, fc_arena *arena,
                      fc_value *numbers);

/* The readers of the layouts that the library's own columns and Arrow's have in common. */
extern fc_array_reader *const FC_READERS[FEATCOL_NOTHING + 1]; /* [featcol_type] */
fc_array_reader fc_read_ticks, fc_read_bytes, fc_read_list;

featcol_value fc_unreadable(const char *why);

/* Fills in an array of zeros. `name` is for messages. The view borrows from the column's buffers
 * and from the arena. */
fc_status fc_array_of_column(fc_array *array, const featcol_column *column, fc_text name,
                             fc_arena *arena, fc_error *error) FC_CHECKED;
