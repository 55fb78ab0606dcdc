/* Some elements of a stored tensor, chosen by NumPy's basic indexing. */
#pragma once

#include "tool/inspect/store.h"

/* Places and strides count elements from the start of the data. */
typedef struct {
    const fc_store *store;
    const fc_stored *tensor;
    fc_shape shape;
    int64_t first;
    int64_t strides[FC_MAX_RANK + 2];
} fc_view;

/* The tensor has passed fc_stored_check. */
fc_view fc_view_whole(const fc_store *store, const fc_stored *tensor);
/* Narrows the view by what stands between NumPy's brackets: "0:5,::2", "-1", "...,None". */
fc_status fc_view_slice(fc_view *view, const char *slice, fc_error *error) FC_CHECKED;

/* Passes all the elements to `visit`, a run at a time, in the order in which they are stored. A
 * message about bad data does not name the place. */
typedef void fc_visitor(void *context, const void *elements, size_t count);
fc_status fc_view_visit(const fc_view *view, fc_visitor *visit, void *context,
                        fc_error *error) FC_CHECKED;
