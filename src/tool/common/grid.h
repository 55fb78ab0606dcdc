/* Tables for the terminal. */
#pragma once

#include "base/buffer.h"
#include "base/figures.h"

/* Appends `rows`, lines of cells between tabs, with the cells aligned, and frees them. A line
 * without a tab stays as it is. `sides` has an 'l' or an 'r' for each column. Users' text in the
 * cells must be escaped already. */
void fc_grid_write(fc_buffer *rows, const char *indent, const char *sides, fc_buffer *out);

/* Whether item `index` of a list is among those shown: of a long one only the ends are, unless
 * `all`. For the first that is left out, it adds a line that says so after `prefix`. */
bool fc_grid_shows(size_t index, size_t count, bool all, const char *prefix, fc_buffer *rows);
