/* The values of a batch of one row, as text for a table's cell. */
#pragma once

#include "model/field/field.h"
#include "model/output/output.h"

/* For the loop over a list's items. It writes the brackets and commas and, unless `all`, ends a
 * long list early with its length. Returns whether item `index` is to be written now. */
bool fc_list_goes_on(size_t index, size_t count, bool all, fc_buffer *out);

void fc_write_cells(const fc_field *field, const fc_batch *batch, bool all, fc_buffer *out);
void fc_write_value(const fc_node *node, const fc_batch *batch, bool all, fc_buffer *out);
