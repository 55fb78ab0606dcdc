/* What one row puts into an output's slots. */
#pragma once

#include "model/output/output.h"

/* The block is of one row. A one-hot column's slots that hold 0 are left out. */
void fc_write_block(const fc_output *output, const fc_block *block, bool all, fc_buffer *out);
