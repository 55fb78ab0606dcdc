/* A folder with an .npy file for each tensor, and the manifest. */
#include "tensor/npy.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "format/manifest.h"

typedef struct {
    fc_tensor_set set;
    fc_folder *folder;
} npy_folder;

/* The folder's manifest; NULL if it has none of ours. */
static fc_status read_manifest(const char *folder, cJSON **manifest, fc_error *error) {
    char path[PATH_MAX];
    fc_buffer text = {0};
    (void)snprintf(path, sizeof path, "%s/" FC_MANIFEST_FILE, folder);
    errno = fc_read_file(path, 4 * FC_MAX_SPEC_BYTES, &text);
    *manifest = errno == 0 ? cJSON_ParseWithLength(text.data, text.size) : NULL;
    bool out_of_memory = *manifest == NULL && errno == ENOMEM;
    fc_buffer_free(&text);
    if (!cJSON_HasObjectItem(*manifest, "format_version") ||
        !cJSON_HasObjectItem(*manifest, "tensors")) {
        cJSON_Delete(*manifest);
        *manifest = NULL;
    }
    return out_of_memory ? fc_fail_memory(error) : FC_OK;
}

static bool belongs_to_result(const cJSON *manifest, const struct dirent *entry) {
    const char *name = entry->d_name;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return true;
    if (manifest == NULL || entry->d_type == DT_DIR)
        return false;
    if (!fc_ends_with(name, ".npy"))
        return strcmp(name, FC_MANIFEST_FILE) == 0;
    char tensor[NAME_MAX + 1];
    (void)snprintf(tensor, sizeof tensor, "%.*s", (int)(strlen(name) - strlen(".npy")), name);
    const cJSON *tensors = cJSON_GetObjectItemCaseSensitive(manifest, "tensors");
    return cJSON_GetObjectItemCaseSensitive(tensors, tensor) != NULL;
}

static fc_status holds_only_result(const char *path, fc_error *error) {
    cJSON *manifest = NULL;
    FC_TRY(read_manifest(path, &manifest, error));
    DIR *folder = opendir(path);
    fc_status status = folder != NULL ? FC_OK : fc_fail_errno(error, errno, "read", path);
    for (const struct dirent *entry;
         status == FC_OK && folder && (entry = readdir(folder)) != NULL;)
        if (!belongs_to_result(manifest, entry))
            status = fc_fail(error, FC_BAD_USAGE,
                             "%s holds %s, which is no part of an earlier result; move it, or "
                             "choose another folder",
                             FC_PATH(path), FC_NAME(entry->d_name));
    if (folder != NULL)
        closedir(folder);
    cJSON_Delete(manifest);
    return status;
}

static fc_status open_npy(fc_sink *sink, fc_error *error) {
    npy_folder *self = sink->state;
    FC_TRY(fc_tensors_start(&self->set, sink->plan, error));
    FC_TRY(fc_stage_folder(sink->stage, sink->path, holds_only_result, &self->folder, error));
    sink->lane_count = self->set.count;
    for (fc_tensor *tensor = self->set.tensors; tensor < self->set.tensors + self->set.count;
         tensor++) {
        char name[NAME_MAX + 1];
        (void)snprintf(name, sizeof name, "%s.npy", tensor->name);
        FC_TRY(fc_stage_member(sink->stage, self->folder, name, &tensor->file, error));
        /* Zeros hold the header's place, so that what a killed run leaves cannot be loaded. */
        char header[FC_NPY_HEADER_BYTES];
        size_t size = fc_npy_write_header(tensor->dtype, &tensor->shape, header);
        FC_TRY(fc_file_write(&tensor->file, memset(header, 0, size), size, error));
    }
    return FC_OK;
}

static void encode_npy(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel) {
    fc_tensors_encode(&((const npy_folder *)sink->state)->set, rows, parcel);
}

static fc_status commit_npy(fc_sink *sink, fc_parcel *parcel, fc_error *error) {
    return fc_tensors_commit(&((npy_folder *)sink->state)->set, parcel, error);
}

static fc_status write_manifest(fc_sink *sink, const fc_totals *totals, fc_error *error) {
    npy_folder *self = sink->state;
    fc_file file = {0};
    FC_TRY(fc_stage_member(sink->stage, self->folder, FC_MANIFEST_FILE, &file, error));
    fc_buffer text = {0};
    fc_manifest_write(&self->set, totals, &text);
    fc_status status = fc_file_write_buffer(&file, &text, error);
    if (status == FC_OK)
        status = fc_file_close(&file, error);
    fc_file_abandon(&file);
    fc_buffer_free(&text);
    return status;
}

static fc_status finish_npy(fc_sink *sink, const fc_totals *totals, fc_error *error) {
    fc_tensor_set *set = &((npy_folder *)sink->state)->set;
    FC_TRY(fc_tensors_finish(set, error));
    for (fc_tensor *tensor = set->tensors; tensor < set->tensors + set->count; tensor++) {
        char header[FC_NPY_HEADER_BYTES];
        size_t size = fc_npy_write_header(tensor->dtype, &tensor->shape, header);
        FC_TRY(fc_file_write_at(&tensor->file, 0, header, size, error));
        FC_TRY(fc_file_close(&tensor->file, error));
    }
    return write_manifest(sink, totals, error);
}

static void close_npy(fc_sink *sink) {
    fc_tensors_free(&((npy_folder *)sink->state)->set);
}

const fc_format FC_NPY = {
    .name = "npy",
    .state_size = sizeof(npy_folder),
    .open = open_npy,
    .encode = encode_npy,
    .commit = commit_npy,
    .finish = finish_npy,
    .close = close_npy,
};
