/* Tensors on disk: an .npy file, a folder of them, an .npz archive or a safetensors file. Opening
 * one reads only headers. Nothing in it is trusted. */
#pragma once

#include "json/tree.h"

#include "base/buffer.h"
#include "tensor/npy.h"

typedef struct {
    const char *name;
    const char *file; /* NULL for a member of an archive */
    uint64_t member;
    fc_npy_header header; /* `data_offset` counts from the start of the file or member */
    /* If either is set, the header means nothing. Both are escaped. */
    const char *fault;
    const char *foreign_dtype; /* one that featcol does not write, as the file spells it */
} fc_stored;

/* All zeros is a closed one. */
typedef struct {
    const char *path;
    const char *format;
    bool is_lone_file; /* one .npy; its manifest is that of the folder around it */
    struct zip *archive;
    fc_stored *tensors; /* sorted by name */
    size_t count;
    fc_json *manifest;          /* NULL if there is none of featcol's */
    const char *manifest_fault; /* set if there is one that cannot be read */
    fc_arena arena;
} fc_store;

/* A damaged tensor does not fail the store, so that the others can be seen. Close it whatever the
 * outcome. */
fc_status fc_store_open(fc_store *store, const char *path, fc_error *error) FC_CHECKED;
void fc_store_close(fc_store *store);
/* NULL if there is none of that name. */
const fc_stored *fc_store_find(const fc_store *store, const char *name);
/* Fails unless the tensor's elements can be read. The message does not name the place. */
fc_status fc_stored_check(const fc_stored *tensor, fc_error *error) FC_CHECKED;

/* For the readers' own use. */

/* Adds a zeroed tensor; NULL if memory ran out. */
fc_stored *fc_store_add(fc_store *store, fc_text name);
fc_status fc_store_parse_manifest(fc_store *store, fc_text text, fc_error *error) FC_CHECKED;
/* Notes a fault unless `size` bytes hold the tensor's data. */
void fc_stored_expect_data(fc_store *store, fc_stored *tensor, uint64_t size);
/* Whether the node is a whole number, 0 or more, that a double holds exactly. */
bool fc_stored_count(const fc_json *node, uint64_t *count);
bool fc_stored_shape(const fc_json *node, fc_shape *shape);
fc_status fc_store_list_safetensors(fc_store *store, uint64_t file_size,
                                    fc_error *error) FC_CHECKED;
