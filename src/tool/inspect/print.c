#include "tool/inspect/print.h"

#include <math.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "base/settings.h"
#include "tool/common/decimal.h"
#include "tool/common/grid.h"
#include "tool/inspect/cursor.h"

/* NumPy's default print options. */
enum { THRESHOLD = 1000, EDGE_ITEMS = 3, LINE_WIDTH = 75, PRECISION = 8 };
/* All that are shown must be in memory, since together they decide each one's format. */
enum { MOST_SHOWN = 1000000 };

typedef struct {
    int64_t place;
    size_t turn; /* among the shown elements */
} wanted_element;

typedef struct {
    const fc_view *view;
    fc_dtype dtype;
    fc_shape shown; /* the view's shape without what "..." stands for */
    size_t count;
    wanted_element *wanted;
    char *elements;
    size_t next;

    bool scientific;
    int left, right; /* characters before and after the point; other dtypes have just `left` */
    int exponent_digits;

    fc_buffer *out;
    size_t line_start;
} printer;

static bool is_shortened(const printer *self, int axis) {
    return self->shown.dims[axis] < self->view->shape.dims[axis];
}

static void list_places(printer *self, int axis, int64_t place) {
    if (axis == self->shown.rank) {
        self->wanted[self->next] = (wanted_element){place, self->next};
        self->next++;
        return;
    }
    int64_t hidden = self->view->shape.dims[axis] - self->shown.dims[axis];
    for (int64_t i = 0; i < self->shown.dims[axis]; i++)
        list_places(self, axis + 1,
                    place + (i < EDGE_ITEMS ? i : i + hidden) * self->view->strides[axis]);
}

static int compare_places(const void *left, const void *right) {
    int64_t a = ((const wanted_element *)left)->place;
    int64_t b = ((const wanted_element *)right)->place;
    return (a > b) - (a < b);
}

/* Reads in the order of the file, so that a deflated member is unpacked only once. */
static fc_status read_elements(printer *self, fc_error *error) {
    const fc_stored *tensor = self->view->tensor;
    size_t size = fc_dtype_size(self->dtype);
    list_places(self, 0, self->view->first);
    qsort(self->wanted, self->count, sizeof *self->wanted, compare_places);
    fc_cursor cursor = {self->view->store, tensor};
    fc_status status = FC_OK;
    for (size_t i = 0; status == FC_OK && i < self->count; i++) {
        fc_text bytes;
        uint64_t offset = tensor->header.data_offset + (uint64_t)self->wanted[i].place * size;
        if ((status = fc_cursor_read(&cursor, offset, size, &bytes, error)) == FC_OK)
            memcpy(self->elements + self->wanted[i].turn * size, bytes.data, size);
    }
    fc_cursor_close(&cursor);
    return status;
}

static bool needs_exponents(const printer *self) {
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < self->count; i++) {
        double size = fabs(fc_element_float64(self->dtype, self->elements, i));
        if (isfinite(size) && size != 0) {
            least = fmin(least, size);
            most = fmax(most, size);
        }
    }
    return most >= 1e8 || least < 1e-4 || fc_round_to_dtype(self->dtype, most / least) > 1000;
}

static int after_point(const printer *self) {
    return self->right + (self->scientific ? (int)strlen("e+") + self->exponent_digits : 0);
}

static void choose_float_format(printer *self) {
    self->scientific = needs_exponents(self);
    int longest_word = 0; /* of nan, inf and -inf */
    for (size_t i = 0; i < self->count; i++) {
        double value = fc_element_float64(self->dtype, self->elements, i);
        char text[FC_DECIMAL_BYTES];
        if (!isfinite(value)) {
            longest_word = FC_MAX(longest_word, value < 0 ? 4 : 3);
            continue;
        }
        int digits = fc_shortest_decimal(self->dtype, value, self->scientific, PRECISION, text);
        self->right = FC_MAX(self->right, digits);
        self->left = FC_MAX(self->left, (int)strcspn(text, "."));
        self->exponent_digits =
            FC_MAX(self->exponent_digits, (int)strlen(strchrnul(text, 'e')) - (int)strlen("e+"));
    }
    self->left = FC_MAX(self->left, longest_word - 1 - after_point(self));
}

/* Returns the width that every element is padded to. */
static int choose_format(printer *self) {
    if (FC_DTYPES[self->dtype].is_float) {
        choose_float_format(self);
        return self->left + 1 + after_point(self);
    }
    self->left = self->dtype == FC_BOOL ? (int)strlen("False") : 0;
    for (size_t i = 0; i < self->count; i++)
        self->left = FC_MAX(self->left, (int)strlen(FC_ELEMENT(self->dtype, self->elements, i)));
    return self->left;
}

static void write_element(const printer *self, size_t index, int width) {
    double value = fc_element_float64(self->dtype, self->elements, index);
    if (!FC_DTYPES[self->dtype].is_float || !isfinite(value)) {
        fc_buffer_format(self->out, "%*s", width, FC_ELEMENT(self->dtype, self->elements, index));
        return;
    }
    char text[FC_DECIMAL_BYTES];
    int digits = fc_shortest_decimal(self->dtype, value, self->scientific, PRECISION, text);
    if (!self->scientific) {
        fc_buffer_format(self->out, "%*s%*s", self->left + 1 + digits, text, self->right - digits,
                         "");
        return;
    }
    if (digits < self->right)
        fc_format_into(text, sizeof text, "%#.*e", self->right, value);
    const char *exponent = strchrnul(text, 'e');
    fc_buffer_format(self->out, "%*.*se%+0*ld", self->left + 1 + self->right,
                     (int)(exponent - text), text, self->exponent_digits + 1,
                     strtol(exponent + 1, NULL, 10));
}

static void start_line(printer *self, int line_ends, int indent) {
    fc_buffer *out = self->out;
    while (out->size > self->line_start && out->data[out->size - 1] == ' ')
        out->size--;
    for (int i = 0; i < line_ends; i++)
        fc_buffer_add(out, "\n");
    self->line_start = out->size;
    fc_buffer_format(out, "%*s", indent, "");
}

/* Writes what stands between two items of an axis; the next is `width` characters wide. */
static void separate(printer *self, int axis, int width) {
    int rank = self->shown.rank;
    /* Room is kept for every closing bracket. */
    bool fits = (int)(self->out->size - self->line_start) + 1 + width <= LINE_WIDTH - rank;
    if (axis == rank - 1 && fits)
        fc_buffer_add(self->out, " ");
    else
        start_line(self, FC_MAX(rank - 1 - axis, 1), axis + 1);
}

static void write_axis(printer *self, int axis, int width) {
    if (axis == self->shown.rank) {
        write_element(self, self->next++, width);
        return;
    }
    fc_buffer_add(self->out, "[");
    for (int64_t i = 0; i < self->shown.dims[axis]; i++) {
        if (i == EDGE_ITEMS && is_shortened(self, axis)) {
            separate(self, axis, (int)strlen("..."));
            fc_buffer_add(self->out, "...");
        }
        if (i > 0)
            separate(self, axis, width);
        write_axis(self, axis + 1, width);
    }
    fc_buffer_add(self->out, "]");
}

static fc_status print(printer *self, fc_arena *arena, fc_error *error) {
    self->wanted = fc_arena_alloc(arena, self->count, sizeof *self->wanted);
    self->elements = fc_arena_alloc(arena, self->count, fc_dtype_size(self->dtype));
    if (self->wanted == NULL || self->elements == NULL)
        return fc_fail_memory(error);
    FC_TRY(read_elements(self, error));
    self->next = 0;
    if (self->shown.rank == 0)
        fc_buffer_add(self->out, FC_ELEMENT(self->dtype, self->elements, 0));
    else
        write_axis(self, 0, choose_format(self));
    fc_buffer_add(self->out, "\n");
    return FC_OK;
}

fc_status fc_view_print(const fc_view *view, bool all, fc_buffer *out, fc_error *error) {
    printer self = {view, view->tensor->header.dtype, view->shape, .out = out,
                    .line_start = out->size};
    int64_t size = fc_shape_size(&view->shape);
    if (size == 0) {
        fc_buffer_add(out, "[]\n");
        return FC_OK;
    }
    for (int axis = 0; !all && size > THRESHOLD && axis < view->shape.rank; axis++)
        self.shown.dims[axis] = FC_MIN(self.shown.dims[axis], 2 * EDGE_ITEMS);
    self.count = (size_t)fc_shape_size(&self.shown);
    if (self.count > MOST_SHOWN)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s values are over the limit of %s shown; choose fewer with %s",
                       FC_GROUPED(self.count), FC_GROUPED(MOST_SHOWN), FC_SETTINGS.slice);
    fc_arena arena = {0};
    fc_status status = print(&self, &arena, error);
    fc_arena_free(&arena);
    return status;
}
