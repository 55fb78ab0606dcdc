#include "sink/tensors.h"

#include <xxhash.h>
#ifdef FC_HAS_XXH_DISPATCH
#include <xxh_x86dispatch.h> /* the same calls then use AVX2 where the CPU has it */
#endif

#include "sink/folder.h"
#include "tensor/cast.h"
#include "tensor/npy.h"

static fc_status add_tensor(fc_tensor_set *set, fc_tensor tensor, fc_error *error) {
    if (tensor.name == NULL || !FC_APPEND(&set->arena, set->tensors, set->count, tensor) ||
        (set->tensors[set->count - 1].hash = XXH3_createState()) == NULL)
        return fc_fail_memory(error);
    XXH3_64bits_reset(set->tensors[set->count - 1].hash);
    return FC_OK;
}

/* The shape of the part for no rows. */
static fc_shape shape_of(const fc_output *output, fc_part_role role) {
    if (role == FC_PART_VALUES && output->is_fixed)
        return fc_shape_prepend(0, &output->shape);
    return role == FC_PART_COORDINATES ? (fc_shape){.rank = 2, .dims = {0, 2}} : fc_shape_vector(0);
}

static fc_status add_table(fc_tensor_set *set, const fc_random_table *table, fc_error *error) {
    for (size_t i = 0; i < set->count; i++)
        if (set->tensors[i].table == table)
            return FC_OK;
    char safe[FC_FILE_NAME_BYTES];
    const char *name =
        fc_arena_format(&set->arena, "%s" FC_TABLE_SUFFIX, fc_safe_file_name(table->name, safe));
    return add_tensor(set, (fc_tensor){name, FC_FLOAT32, table->shape, .table = table}, error);
}

fc_status fc_tensors_start(fc_sink *sink, fc_error *error) {
    fc_tensor_set *set = sink->state;
    set->program = sink->request.program;
    const fc_program *program = set->program;
    for (size_t i = 0; i < program->output_count; i++) {
        const fc_output *output = program->outputs[i];
        for (const fc_part *part = output->parts; part < output->parts + output->part_count; part++)
            FC_TRY(add_tensor(
                set,
                (fc_tensor){fc_arena_format(&set->arena, "%s%s", output->name, part->suffix),
                            part->dtype, shape_of(output, part->role), .output = i,
                            .role = part->role},
                error));
    }
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i]->random_table != NULL)
            FC_TRY(add_table(set, program->steps[i]->random_table, error));
    sink->lane_count = set->count;
    return FC_OK;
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

static void encode_tensor(const fc_tensor *tensor, const fc_block *block, size_t rows,
                          uint64_t first_row, fc_buffer *lane) {
    size_t bytes = block->count * fc_dtype_size(tensor->dtype);
    void *room = NULL;
    switch (tensor->role) {
    case FC_PART_VALUES:
        fc_buffer_append(lane, block->values, bytes);
        break;
    case FC_PART_WEIGHTS:
        fc_buffer_append(lane, block->weights, bytes);
        break;
    case FC_PART_INDICES:
        if ((room = fc_buffer_extend(lane, bytes)) != NULL)
            (void)fc_cast(FC_KIND_INT64, block->indices, block->count, tensor->dtype, room);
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

void fc_tensors_encode(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel) {
    const fc_tensor_set *set = sink->state;
    for (size_t i = 0; i < set->count && set->tensors[i].table == NULL; i++)
        encode_tensor(&set->tensors[i], &rows->blocks[set->tensors[i].output], rows->batch.rows,
                      parcel->rows, &parcel->lanes[i]);
}

static fc_status append(fc_tensor *tensor, const void *bytes, size_t size, fc_error *error) {
    XXH3_64bits_update(tensor->hash, bytes, size);
    tensor->bytes += size;
    return fc_file_write(&tensor->file, bytes, size, error);
}

static fc_status begin_offsets(fc_tensor *tensor, fc_error *error) {
    bool is_due = tensor->role == FC_PART_OFFSETS && tensor->bytes == 0;
    return is_due ? append(tensor, &(int64_t){0}, sizeof(int64_t), error) : FC_OK;
}

static fc_status commit_lane(fc_tensor *tensor, uint64_t first_row, fc_buffer *lane,
                             fc_error *error) {
    int64_t *integers = integers_of(lane);
    size_t count = lane->size / sizeof *integers;
    if (tensor->role == FC_PART_SHAPE) {
        for (size_t i = 0; i < count; i++)
            tensor->running = FC_MAX(tensor->running, integers[i]);
        return FC_OK;
    }
    if (tensor->role == FC_PART_OFFSETS) {
        for (size_t i = 0; i < count; i++)
            integers[i] += tensor->running;
        tensor->running = integers[count - 1];
    }
    for (size_t i = 0; tensor->role == FC_PART_COORDINATES && i < count; i += 2)
        integers[i] += (int64_t)first_row;
    FC_TRY(begin_offsets(tensor, error));
    return append(tensor, lane->data, lane->size, error);
}

fc_status fc_tensors_commit(fc_sink *sink, fc_parcel *parcel, fc_error *error) {
    fc_tensor_set *set = sink->state;
    for (size_t i = 0; i < set->count; i++)
        if (parcel->lanes[i].size > 0)
            FC_TRY(commit_lane(&set->tensors[i], set->rows, &parcel->lanes[i], error));
    set->rows += parcel->rows;
    return FC_OK;
}

static fc_status finish_tensor(const fc_tensor_set *set, fc_tensor *tensor, fc_error *error) {
    if (tensor->table != NULL)
        return append(tensor, set->program->slots.prepared[tensor->table->owner].data,
                      (size_t)fc_shape_size(&tensor->shape) * sizeof(float), error);
    FC_TRY(begin_offsets(tensor, error));
    if (tensor->role == FC_PART_SHAPE) {
        const fc_output *output = set->program->outputs[tensor->output];
        int64_t shape[] = {(int64_t)set->rows, output->holds_ids ? tensor->running : output->width};
        FC_TRY(append(tensor, shape, sizeof shape, error));
    }
    tensor->shape.dims[0] = 1;
    tensor->shape.dims[0] =
        (int64_t)(tensor->bytes / fc_dtype_size(tensor->dtype)) / fc_shape_size(&tensor->shape);
    return FC_OK;
}

fc_status fc_tensors_finish(fc_tensor_set *set, fc_error *error) {
    for (fc_tensor *tensor = set->tensors; tensor < set->tensors + set->count; tensor++) {
        FC_TRY(finish_tensor(set, tensor, error));
        tensor->xxh3 = XXH3_64bits_digest(tensor->hash);
    }
    return FC_OK;
}

fc_status fc_tensor_reserve_npy_header(fc_tensor *tensor, fc_error *error) {
    /* Zeros hold the header's place, so that what a killed run leaves cannot be loaded. */
    char header[FC_NPY_HEADER_BYTES];
    size_t size = fc_npy_write_header(tensor->dtype, &tensor->shape, header);
    return fc_file_write(&tensor->file, memset(header, 0, size), size, error);
}

fc_status fc_tensor_write_npy_header(fc_tensor *tensor, fc_error *error) {
    char header[FC_NPY_HEADER_BYTES];
    size_t size = fc_npy_write_header(tensor->dtype, &tensor->shape, header);
    return fc_file_write_at(&tensor->file, 0, header, size, error);
}

void fc_tensors_free(fc_sink *sink) {
    fc_tensor_set *set = sink->state;
    for (size_t i = 0; i < set->count; i++) {
        fc_file_abandon(&set->tensors[i].file);
        XXH3_freeState(set->tensors[i].hash);
    }
    fc_arena_free(&set->arena);
    *set = (fc_tensor_set){0};
}
