/* A view's values as NumPy's print() gives them with its default options. */
#pragma once

#include "tool/inspect/view.h"

/* Of more than 1,000 values it reads and shows only the edges, unless `all`. A message about bad
 * data does not name the place. */
fc_status fc_view_print(const fc_view *view, bool all, fc_buffer *out, fc_error *error) FC_CHECKED;
