#include "tool/inspect/view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/settings.h"
#include "tool/inspect/cursor.h"

enum { MOST_AXES = FC_MAX_RANK + 2 };

fc_view fc_view_whole(const fc_store *store, const fc_stored *tensor) {
    fc_view view = {store, tensor, tensor->header.shape};
    /* An empty tensor's other dimensions may overflow when multiplied. */
    int64_t stride = fc_shape_size(&view.shape) > 0;
    for (int i = 0; i < view.shape.rank; i++) {
        int axis = tensor->header.fortran_order ? i : view.shape.rank - 1 - i;
        view.strides[axis] = stride;
        stride *= view.shape.dims[axis];
    }
    return view;
}

enum { START, STOP, STEP };

/* What stands between two commas. */
typedef struct {
    enum { INDEX, RANGE, ELLIPSIS, NEW_AXIS } kind;
    bool has[3];
    int64_t numbers[3];
} subscript;

/* Passes over blanks, and then over `token` if that comes next. */
static bool take(const char **at, const char *token) {
    *at += strspn(*at, " \t");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

static bool read_subscript(const char **at, subscript *read) {
    *read = (subscript){take(at, "...") ? ELLIPSIS : take(at, "None") ? NEW_AXIS : INDEX};
    if (read->kind != INDEX)
        return true;
    for (int part = START; part == START || (part <= STEP && take(at, ":")); part++) {
        char *end = NULL;
        /* A number that is too large saturates, as in Python's slices. */
        int64_t number = strtoll(*at, &end, 10);
        read->numbers[part] = FC_MAX(number, -INT64_MAX);
        read->has[part] = end != *at;
        read->kind = part == START ? INDEX : RANGE;
        *at = end;
    }
    return read->kind == RANGE || read->has[START];
}

static bool read_subscripts(const char *text, subscript *list, size_t capacity, size_t *count) {
    const char *at = text;
    bool is_bracketed = take(&at, "[");
    for (bool more = true; more;) {
        if (*count == capacity || !read_subscript(&at, &list[(*count)++]))
            return false;
        more = take(&at, ",") && take(&at, "") && *at != '\0' && *at != ']';
    }
    return take(&at, "]") == is_bracketed && take(&at, "") && *at == '\0';
}

static void add_axis(fc_view *view, int64_t size, int64_t stride) {
    view->strides[view->shape.rank] = stride;
    view->shape.dims[view->shape.rank++] = size;
}

/* Python's slice.indices, for the start or the stop. */
static int64_t range_end(const subscript *range, int part, int64_t size, bool goes_back) {
    int64_t low = goes_back ? -1 : 0;
    int64_t high = size + low;
    if (!range->has[part])
        return (part == START) != goes_back ? low : high;
    int64_t place = range->numbers[part] + (range->numbers[part] < 0 ? size : 0);
    return FC_MIN(FC_MAX(place, low), high);
}

static fc_status apply(const subscript *by, const fc_view *from, int axis, fc_view *to,
                       fc_error *error) {
    int64_t size = from->shape.dims[axis];
    int64_t stride = from->strides[axis];
    if (by->kind == INDEX) {
        int64_t index = by->numbers[START];
        if (index < -size || index >= size)
            return fc_fail(error, FC_BAD_USAGE,
                           "%s: index %" PRId64 " is out of bounds for axis %d of the shape %s",
                           FC_SETTINGS.slice, index, axis, FC_SHAPE(&from->shape));
        to->first += (index < 0 ? index + size : index) * stride;
        return FC_OK;
    }
    int64_t step = by->has[STEP] ? by->numbers[STEP] : 1;
    if (step == 0)
        return fc_fail(error, FC_BAD_USAGE, "%s: a step cannot be 0", FC_SETTINGS.slice);
    int64_t start = range_end(by, START, size, step < 0);
    int64_t stop = range_end(by, STOP, size, step < 0);
    int64_t span = step < 0 ? start - stop : stop - start;
    int64_t count = span > 0 ? (span - 1) / llabs(step) + 1 : 0;
    to->first += count > 0 ? start * stride : 0;
    add_axis(to, count, count > 1 ? step * stride : 0);
    return FC_OK;
}

fc_status fc_view_slice(fc_view *view, const char *slice, fc_error *error) {
    subscript list[2 * MOST_AXES + 2];
    size_t count = 0;
    if (!read_subscripts(slice, list, FC_COUNT(list) - 1, &count))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s must be indices, START:STOP:STEP ranges, ... or None, with commas "
                       "between them, as in 0:5,::2; not %s",
                       FC_SETTINGS.slice, FC_NAME(slice));
    int of_kind[NEW_AXIS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        of_kind[list[i].kind]++;
    int left_out = view->shape.rank - of_kind[INDEX] - of_kind[RANGE];
    if (left_out < 0)
        return fc_fail(error, FC_BAD_USAGE, "%s has too many indices for the shape %s",
                       FC_SETTINGS.slice, FC_SHAPE(&view->shape));
    if (of_kind[ELLIPSIS] > 1)
        return fc_fail(error, FC_BAD_USAGE, "%s can have only one ...", FC_SETTINGS.slice);
    if (left_out + of_kind[RANGE] + of_kind[NEW_AXIS] > MOST_AXES)
        return fc_fail(error, FC_BAD_USAGE, "%s is over the limit of %d axes", FC_SETTINGS.slice,
                       MOST_AXES);
    if (of_kind[ELLIPSIS] == 0)
        list[count++] = (subscript){ELLIPSIS};

    fc_view sliced = {view->store, view->tensor, .first = view->first};
    int axis = 0;
    for (const subscript *by = list; by < list + count; by++) {
        if (by->kind == NEW_AXIS)
            add_axis(&sliced, 1, 0);
        else if (by->kind != ELLIPSIS)
            FC_TRY(apply(by, view, axis++, &sliced, error));
        for (int i = 0; by->kind == ELLIPSIS && i < left_out; i++, axis++)
            add_axis(&sliced, view->shape.dims[axis], view->strides[axis]);
    }
    *view = sliced;
    return FC_OK;
}

/* The same elements with rising places, and with axes that adjoin made one. */
static fc_view in_stored_order(const fc_view *view) {
    fc_view ordered = {view->store, view->tensor, .first = view->first};
    int rank = view->shape.rank;
    for (int i = 0; i < rank; i++) {
        int axis = view->tensor->header.fortran_order ? rank - 1 - i : i;
        int64_t size = view->shape.dims[axis];
        int64_t stride = llabs(view->strides[axis]);
        if (view->strides[axis] < 0)
            ordered.first -= (size - 1) * stride;
        int last = ordered.shape.rank - 1;
        if (size > 1 && last >= 0 && ordered.strides[last] == size * stride)
            size *= ordered.shape.dims[--ordered.shape.rank];
        if (size > 1)
            add_axis(&ordered, size, stride);
    }
    return ordered;
}

typedef struct {
    fc_view view;
    fc_cursor cursor;
    fc_visitor *visit;
    void *context;
} walk;

static fc_status visit_run(walk *self, int64_t first, int64_t count, fc_error *error) {
    const fc_npy_header *header = &self->view.tensor->header;
    size_t size = fc_dtype_size(header->dtype);
    while (count > 0) {
        fc_text bytes;
        FC_TRY(fc_cursor_read(&self->cursor, header->data_offset + (uint64_t)first * size, size,
                              &bytes, error));
        int64_t taken = FC_MIN(count, (int64_t)(bytes.size / size));
        self->visit(self->context, bytes.data, (size_t)taken);
        first += taken;
        count -= taken;
    }
    return FC_OK;
}

static fc_status visit_axis(walk *self, int axis, int64_t first, fc_error *error) {
    const fc_view *view = &self->view;
    if (axis == view->shape.rank)
        return visit_run(self, first, 1, error);
    if (view->strides[axis] == 1)
        return visit_run(self, first, view->shape.dims[axis], error);
    for (int64_t i = 0; i < view->shape.dims[axis]; i++)
        FC_TRY(visit_axis(self, axis + 1, first + i * view->strides[axis], error));
    return FC_OK;
}

fc_status fc_view_visit(const fc_view *view, fc_visitor *visit, void *context, fc_error *error) {
    if (fc_shape_size(&view->shape) == 0)
        return FC_OK;
    walk self = {in_stored_order(view), {view->store, view->tensor}, visit, context};
    fc_status status = visit_axis(&self, 0, self.view.first, error);
    fc_cursor_close(&self.cursor);
    return status;
}
