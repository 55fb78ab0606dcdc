/* The length of a JSON header, the header, and then every tensor's data, end to end. */

#include "sink/archive.h"
#include "json/writer.h"

enum { WIDEST_ELEMENT = 8 };

const char *const FC_SAFETENSORS_DTYPES[FC_DTYPE_COUNT] = {
    [FC_FLOAT16] = "F16", [FC_FLOAT32] = "F32", [FC_FLOAT64] = "F64",
    [FC_INT8] = "I8",     [FC_INT16] = "I16",   [FC_INT32] = "I32",
    [FC_INT64] = "I64",   [FC_UINT8] = "U8",    [FC_BOOL] = "BOOL"};

static fc_status check_safetensors(const fc_request *request, fc_error *error) {
    const fc_program *program = request->program;
    for (size_t i = 0; i < program->output_count; i++)
        if (strcmp(program->outputs[i]->name, FC_SAFETENSORS_METADATA) == 0)
            return fc_fail(error, FC_BAD_USAGE,
                           "it keeps the name \"" FC_SAFETENSORS_METADATA
                           "\" for itself; rename that output");
    return FC_OK;
}

/* The widest elements come first: the format allows no padding, and this aligns every tensor. */
static fc_tensor **order_tensors(fc_tensor_set *set) {
    fc_tensor **order = fc_arena_alloc(&set->arena, set->count, sizeof(fc_tensor *));
    size_t count = 0;
    for (size_t size = WIDEST_ELEMENT; order != NULL && size > 0; size /= 2)
        for (size_t i = 0; i < set->count; i++)
            if (fc_dtype_size(set->tensors[i].dtype) == size)
                order[count++] = &set->tensors[i];
    return order;
}

static void make_header(const fc_tensor_set *set, fc_tensor *const *order, fc_buffer *header) {
    fc_json_writer top = fc_json_open_object(&(fc_json_writer){header}, NULL, FC_JSON_TIGHT);
    fc_json_writer entry = fc_json_open_object(&top, FC_SAFETENSORS_METADATA, FC_JSON_TIGHT);
    fc_json_put_text(&entry, "featcol", fc_buffer_text(&set->manifest));
    fc_json_close(&entry);
    uint64_t offset = 0;
    for (size_t i = 0; i < set->count; i++) {
        const fc_tensor *tensor = order[i];
        entry = fc_json_open_object(&top, tensor->name, FC_JSON_TIGHT);
        fc_json_put_string(&entry, "dtype", FC_SAFETENSORS_DTYPES[tensor->dtype]);
        fc_json_put_shape(&entry, "shape", &tensor->shape);
        fc_json_writer offsets = fc_json_open_array(&entry, "data_offsets", FC_JSON_TIGHT);
        fc_json_put_count(&offsets, NULL, offset);
        fc_json_put_count(&offsets, NULL, offset += tensor->bytes);
        fc_json_close(&offsets);
        fc_json_close(&entry);
    }
    fc_json_close(&top);
    fc_buffer_format(header, "%*s", (int)(-header->size % WIDEST_ELEMENT), "");
}

static fc_status write_header(fc_file *file, const fc_buffer *header, fc_error *error) {
    if (header->size > FC_SAFETENSORS_HEADER_BYTES)
        return fc_fail(error, FC_BAD_USAGE,
                       "the manifest is over the limit of 100 MB that a safetensors header has; "
                       "use npy or npz");
    FC_TRY(fc_file_write(file, &(uint64_t){header->size}, sizeof(uint64_t), error));
    return fc_file_write_buffer(file, header, error);
}

static fc_status finish_safetensors(fc_sink *sink, const fc_totals *totals, fc_error *error) {
    fc_archive *self = sink->state;
    FC_TRY(fc_tensors_finish(&self->set, totals, error));
    fc_tensor **order = order_tensors(&self->set);
    if (order == NULL)
        return fc_fail_memory(error);
    fc_buffer header = {0};
    make_header(&self->set, order, &header);
    fc_status status = write_header(&self->file, &header, error);
    fc_buffer_free(&header);
    FC_TRY(status);
    for (size_t i = 0; i < self->set.count; i++)
        FC_TRY(fc_archive_drain(&order[i]->file, &self->file, error));
    return fc_file_close(&self->file, error);
}

const fc_format FC_SAFETENSORS = {
    .name = "safetensors",
    .endings = FC_LIST(".safetensors"),
    .check = check_safetensors,
    .state_size = sizeof(fc_archive),
    .open = fc_archive_open,
    .encode = fc_tensors_encode,
    .commit = fc_tensors_commit,
    .deliver = fc_tensors_deliver,
    .finish = finish_safetensors,
    .close = fc_archive_close,
};
