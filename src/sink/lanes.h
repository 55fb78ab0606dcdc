/* An output's blocks as the bytes of its tensors. Each tensor grows in a lane of its own. */
#pragma once

#include "model/output/output.h"

/* The part's shape if it has that many bytes. */
fc_shape fc_part_shape(const fc_output *output, const fc_part *part, uint64_t bytes);

/* Appends the block, whose rows follow `first_row` others in the lane. Offsets go on from the
 * lane's last, or else from 0. A part of the role FC_PART_SHAPE gets a note of each block. */
void fc_part_encode(const fc_part *part, const fc_block *block, size_t rows, uint64_t first_row,
                    fc_buffer *lane);

/* The second number of such a part, given that of the rows before the lane's. */
int64_t fc_part_width(const fc_output *output, const fc_buffer *lane, int64_t so_far);
