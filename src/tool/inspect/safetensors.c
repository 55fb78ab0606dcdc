/* Lists a safetensors file: the size of a JSON header in eight bytes, that header, then the data.
 */
#include "base/hash.h"
#include "sink/archive.h"
#include "tool/inspect/cursor.h"
#include "json/document.h"

enum { SIZE_BYTES = 8 };

static void read_entry(fc_store *store, const fc_json *entry, uint64_t data_start,
                       uint64_t file_size, fc_stored *tensor) {
    fc_npy_header *header = &tensor->header;
    const char *dtype = fc_json_string(fc_json_member(entry, "dtype"));
    const fc_json *offsets = fc_json_member(entry, "data_offsets");
    uint64_t begin = 0;
    uint64_t end = 0;
    tensor->file = store->path;
    if (dtype == NULL || !fc_stored_shape(fc_json_member(entry, "shape"), &header->shape) ||
        !fc_stored_count(fc_json_item(offsets, 0), &begin) ||
        !fc_stored_count(fc_json_item(offsets, 1), &end)) {
        tensor->fault = "its entry in the header is damaged";
        return;
    }
    while (header->dtype < FC_DTYPE_COUNT &&
           strcmp(FC_SAFETENSORS_DTYPES[header->dtype], dtype) != 0)
        header->dtype++;
    if (header->dtype == FC_DTYPE_COUNT) {
        tensor->foreign_dtype = fc_arena_copy(&store->arena, fc_text_of(FC_PATH(dtype)));
        return;
    }
    header->data_offset = data_start + begin;
    header->data_bytes = (uint64_t)fc_shape_size(&header->shape) * fc_dtype_size(header->dtype);
    if (begin + header->data_bytes != end)
        tensor->fault = "its offsets do not fit its shape and dtype";
    else
        fc_stored_expect_data(store, tensor, file_size);
}

static fc_status read_entries(fc_store *store, const fc_json *root, uint64_t data_start,
                              uint64_t file_size, fc_error *error) {
    for (const fc_json *entry = root->child; entry != NULL; entry = entry->next) {
        if (strcmp(entry->string, FC_SAFETENSORS_METADATA) == 0)
            continue;
        fc_stored *tensor = fc_store_add(store, fc_text_of(entry->string));
        if (tensor == NULL)
            return fc_fail_memory(error);
        read_entry(store, entry, data_start, file_size, tensor);
    }
    const fc_json *metadata = fc_json_member(root, FC_SAFETENSORS_METADATA);
    const char *manifest = fc_json_string(fc_json_member(metadata, "featcol"));
    return manifest != NULL ? fc_store_parse_manifest(store, fc_text_of(manifest), error) : FC_OK;
}

static fc_status read_header(fc_cursor *cursor, uint64_t file_size, fc_buffer *header,
                             fc_error *error) {
    fc_text start;
    FC_TRY(fc_cursor_read(cursor, 0, SIZE_BYTES, &start, error));
    uint64_t size = fc_load64(start.data);
    if (size > FC_SAFETENSORS_HEADER_BYTES || size + SIZE_BYTES > file_size)
        return FC_BAD_DATA;
    return fc_cursor_copy(cursor, SIZE_BYTES, size, header, error);
}

fc_status fc_store_list_safetensors(fc_store *store, uint64_t file_size, fc_error *error) {
    store->format = "safetensors";
    fc_cursor cursor = {store, &(fc_stored){.file = store->path}};
    fc_buffer header = {0};
    fc_json *root = NULL;
    fc_status status = read_header(&cursor, file_size, &header, error);
    if (status == FC_OK)
        status = fc_json_parse_plainly(fc_buffer_text(&header), &root, error);
    if (root != NULL && fc_json_is_object(root))
        status = read_entries(store, root, SIZE_BYTES + header.size, file_size, error);
    else if (status != FC_SYSTEM)
        status =
            fc_fail_in(error, FC_BAD_DATA, store->path, 0, "the safetensors header is %s",
                       status == FC_OK ? "not valid JSON" : "cut short, or its size is damaged");
    fc_json_free(root);
    fc_buffer_free(&header);
    fc_cursor_close(&cursor);
    return status;
}
