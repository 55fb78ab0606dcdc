#include "sink/tensors.h"

#include <xxhash.h>

#include "sink/folder.h"
#include "sink/lanes.h"
#include "sink/manifest.h"
#include "tensor/npy.h"

/* It uses AVX2 where the CPU has it. Only some builds of xxHash have it, and in Python's process
 * the build that is loaded need not be the one that was linked. */
__attribute__((weak)) XXH_errorcode XXH3_64bits_update_dispatch(XXH3_state_t *state,
                                                                const void *bytes, size_t size);

static fc_status add_tensor(fc_tensor_set *set, fc_tensor tensor, fc_error *error) {
    if (tensor.name == NULL || !FC_APPEND(&set->arena, set->tensors, set->count, tensor) ||
        (set->tensors[set->count - 1].hash = XXH3_createState()) == NULL)
        return fc_fail_memory(error);
    XXH3_64bits_reset(set->tensors[set->count - 1].hash);
    return FC_OK;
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
                            part->dtype, fc_part_shape(output, part, 0), .output = i, .part = part},
                error));
    }
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i]->random_table != NULL)
            FC_TRY(add_table(set, program->steps[i]->random_table, error));
    sink->lane_count = set->count;
    return FC_OK;
}

void fc_tensors_encode(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel) {
    const fc_tensor_set *set = sink->state;
    for (size_t i = 0; i < set->count && set->tensors[i].table == NULL; i++)
        fc_part_encode(set->tensors[i].part, &rows->blocks[set->tensors[i].output],
                       rows->batch.rows, parcel->rows, &parcel->lanes[i]);
}

/* Counts the bytes as the tensor's next, and returns where they belong in its file. */
static uint64_t place(fc_tensor *tensor, const void *bytes, size_t size) {
    (XXH3_64bits_update_dispatch != NULL ? XXH3_64bits_update_dispatch
                                         : XXH3_64bits_update)(tensor->hash, bytes, size);
    tensor->bytes += size;
    return tensor->start + tensor->bytes - size;
}

static fc_status append(fc_tensor *tensor, const void *bytes, size_t size, fc_error *error) {
    const uint64_t offset = place(tensor, bytes, size);
    return fc_file_is_open(&tensor->file)
               ? fc_file_write_at(&tensor->file, offset, bytes, size, error)
               : FC_OK;
}

static fc_status begin_offsets(fc_tensor *tensor, fc_error *error) {
    bool is_due = tensor->part->role == FC_PART_OFFSETS && tensor->bytes == 0;
    return is_due ? append(tensor, &(int64_t){0}, sizeof(int64_t), error) : FC_OK;
}

static fc_status commit_lane(const fc_tensor_set *set, fc_tensor *tensor, fc_buffer *lane,
                             uint64_t *at, fc_error *error) {
    int64_t *integers = (int64_t *)lane->data;
    size_t count = lane->size / sizeof *integers;
    if (tensor->part->role == FC_PART_SHAPE) {
        tensor->running =
            fc_part_width(set->program->outputs[tensor->output], lane, tensor->running);
        lane->size = 0;
        return FC_OK;
    }
    if (tensor->part->role == FC_PART_OFFSETS) {
        for (size_t i = 0; i < count; i++)
            integers[i] += tensor->running;
        tensor->running = integers[count - 1];
    }
    for (size_t i = 0; tensor->part->role == FC_PART_COORDINATES && i < count; i += 2)
        integers[i] += (int64_t)set->rows;
    FC_TRY(begin_offsets(tensor, error));
    *at = place(tensor, lane->data, lane->size);
    return FC_OK;
}

fc_status fc_tensors_commit(fc_sink *sink, fc_parcel *parcel, fc_error *error) {
    fc_tensor_set *set = sink->state;
    for (size_t i = 0; i < set->count; i++)
        if (parcel->lanes[i].size > 0)
            FC_TRY(
                commit_lane(set, &set->tensors[i], &parcel->lanes[i], &parcel->places[i], error));
    set->rows += parcel->rows;
    return FC_OK;
}

fc_status fc_tensors_deliver(const fc_sink *sink, const fc_parcel *parcel, fc_error *error) {
    const fc_tensor_set *set = sink->state;
    for (size_t i = 0; i < set->count; i++)
        FC_TRY(fc_file_write_at(&set->tensors[i].file, parcel->places[i], parcel->lanes[i].data,
                                parcel->lanes[i].size, error));
    return FC_OK;
}

static fc_status finish_tensor(const fc_tensor_set *set, fc_tensor *tensor, fc_error *error) {
    if (tensor->table != NULL)
        return append(tensor, set->program->slots.prepared[tensor->table->owner].data,
                      (size_t)fc_shape_size(&tensor->shape) * sizeof(float), error);
    FC_TRY(begin_offsets(tensor, error));
    const fc_output *output = set->program->outputs[tensor->output];
    if (tensor->part->role == FC_PART_SHAPE) {
        int64_t shape[] = {(int64_t)set->rows,
                           fc_part_width(output, &(fc_buffer){0}, tensor->running)};
        FC_TRY(append(tensor, shape, sizeof shape, error));
    }
    tensor->shape = fc_part_shape(output, tensor->part, tensor->bytes);
    return FC_OK;
}

fc_status fc_tensors_finish(fc_tensor_set *set, const fc_totals *totals, fc_error *error) {
    for (fc_tensor *tensor = set->tensors; tensor < set->tensors + set->count; tensor++) {
        FC_TRY(finish_tensor(set, tensor, error));
        tensor->xxh3 = XXH3_64bits_digest(tensor->hash);
    }
    fc_manifest_write(set, totals, &set->manifest);
    return fc_buffer_status(&set->manifest, error);
}

fc_status fc_tensor_reserve_npy_header(fc_tensor *tensor, fc_error *error) {
    /* Zeros hold the header's place, so that what a killed run leaves cannot be loaded. */
    char header[FC_NPY_HEADER_BYTES];
    tensor->start = fc_npy_write_header(tensor->dtype, &tensor->shape, header);
    return fc_file_write_at(&tensor->file, 0, memset(header, 0, tensor->start), tensor->start,
                            error);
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
    fc_buffer_free(&set->manifest);
    fc_arena_free(&set->arena);
}
