#include "sink/lanes.h"

#include "tensor/cast.h"

fc_shape fc_part_shape(const fc_output *output, const fc_part *part, uint64_t bytes) {
    fc_shape shape = part->role == FC_PART_VALUES && output->is_fixed
                         ? fc_shape_prepend(1, &output->shape)
                     : part->role == FC_PART_COORDINATES ? (fc_shape){.rank = 2, .dims = {1, 2}}
                                                         : fc_shape_vector(1);
    shape.dims[0] = (int64_t)(bytes / fc_dtype_size(part->dtype)) / fc_shape_size(&shape);
    return shape;
}

static int64_t *integers_of(const fc_buffer *lane) {
    return (int64_t *)lane->data;
}

/* Each row's end, counted from the parcel's start. */
static void encode_offsets(const fc_block *block, size_t rows, fc_buffer *lane) {
    int64_t start = lane->size > 0 ? integers_of(lane)[lane->size / sizeof(int64_t) - 1] : 0;
    int64_t *ends = fc_buffer_extend(lane, rows * sizeof *ends);
    for (size_t row = 0; ends != NULL && row < rows; row++)
        ends[row] = start + block->offsets[row + 1];
}

static void encode_coordinates(const fc_block *block, size_t rows, uint64_t first_row,
                               fc_buffer *lane) {
    int64_t *pairs = fc_buffer_extend(lane, block->count * 2 * sizeof *pairs);
    for (size_t row = 0; pairs != NULL && row < rows; row++)
        for (size_t i = block->offsets[row]; i < block->offsets[row + 1]; i++) {
            pairs[2 * i] = (int64_t)(first_row + row);
            pairs[2 * i + 1] =
                block->indices ? block->indices[i] : (int64_t)(i - block->offsets[row]);
        }
}

static void encode_longest_row(const fc_block *block, size_t rows, fc_buffer *lane) {
    int64_t longest = 0;
    for (size_t row = 0; row < rows; row++)
        longest = FC_MAX(longest, block->offsets[row + 1] - block->offsets[row]);
    fc_buffer_append(lane, &longest, sizeof longest);
}

void fc_part_encode(const fc_part *part, const fc_block *block, size_t rows, uint64_t first_row,
                    fc_buffer *lane) {
    size_t bytes = block->count * fc_dtype_size(part->dtype);
    void *room = NULL;
    switch (part->role) {
    case FC_PART_VALUES:
        fc_buffer_append(lane, block->values, bytes);
        break;
    case FC_PART_WEIGHTS:
        fc_buffer_append(lane, block->weights, bytes);
        break;
    case FC_PART_INDICES:
        if ((room = fc_buffer_extend(lane, bytes)) != NULL)
            (void)fc_cast(FC_KIND_INT64, block->indices, block->count, part->dtype, room);
        break;
    case FC_PART_LENGTHS:
        fc_buffer_append(lane, block->lengths, rows * sizeof *block->lengths);
        break;
    case FC_PART_OFFSETS:
        encode_offsets(block, rows, lane);
        break;
    case FC_PART_COORDINATES:
        encode_coordinates(block, rows, first_row, lane);
        break;
    case FC_PART_SHAPE:
        if (block->indices == NULL)
            encode_longest_row(block, rows, lane);
    }
}

int64_t fc_part_width(const fc_output *output, const fc_buffer *lane, int64_t so_far) {
    for (size_t i = 0; i < lane->size / sizeof(int64_t); i++)
        so_far = FC_MAX(so_far, integers_of(lane)[i]);
    return output->holds_ids ? so_far : output->width;
}
