#include "format/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "format/manifest.h"
#include "json/write.h"

#define SHARES_FILE ".featcol.json"

/* What a folder says of itself. Each is NULL if it has no such file of ours. */
typedef struct {
    cJSON *manifest;
    cJSON *shares;
} records;

static fc_status read_record(const char *folder, const char *name, const char *member,
                             cJSON **record, fc_error *error) {
    char path[PATH_MAX];
    fc_buffer text = {0};
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    errno = fc_read_file(path, 4 * FC_MAX_SPEC_BYTES, &text);
    *record = errno == 0 ? cJSON_ParseWithLength(text.data, text.size) : NULL;
    bool out_of_memory = *record == NULL && errno == ENOMEM;
    fc_buffer_free(&text);
    if (!cJSON_HasObjectItem(*record, "format_version") || !cJSON_HasObjectItem(*record, member)) {
        cJSON_Delete(*record);
        *record = NULL;
    }
    return out_of_memory ? fc_fail_memory(error) : FC_OK;
}

static bool is_in_manifest(const cJSON *manifest, const char *name) {
    if (!fc_ends_with(name, ".npy"))
        return strcmp(name, FC_MANIFEST_FILE) == 0 || strcmp(name, FC_PASSTHROUGH_FILE) == 0;
    char tensor[NAME_MAX + 1];
    (void)snprintf(tensor, sizeof tensor, "%.*s", (int)(strlen(name) - strlen(".npy")), name);
    const cJSON *tensors = cJSON_GetObjectItemCaseSensitive(manifest, "tensors");
    return cJSON_GetObjectItemCaseSensitive(tensors, tensor) != NULL;
}

/* A folder's name is listed with a slash after it. */
static bool is_share(const cJSON *shares, const char *name, bool is_folder) {
    char listed[NAME_MAX + 2];
    (void)snprintf(listed, sizeof listed, "%s%s", name, is_folder ? "/" : "");
    const cJSON *file = NULL;
    cJSON_ArrayForEach(file, cJSON_GetObjectItemCaseSensitive(shares, "files")) {
        if (cJSON_IsString(file) && strcmp(file->valuestring, listed) == 0)
            return true;
    }
    return strcmp(listed, SHARES_FILE) == 0;
}

static fc_status check_entry(const char *folder, const records *known, const char *name,
                             fc_error *error) {
    char path[PATH_MAX];
    struct stat status;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return fc_fail_errno(error, ENAMETOOLONG, "read", folder);
    bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (known->shares != NULL && is_share(known->shares, name, is_folder))
        return is_folder ? fc_folder_holds_only_result(path, error) : FC_OK;
    if (known->manifest != NULL && !is_folder && is_in_manifest(known->manifest, name))
        return FC_OK;
    return fc_fail(error, FC_BAD_USAGE,
                   "%s holds %s, which is no part of an earlier result; move it, or choose another "
                   "folder",
                   FC_PATH(folder), FC_NAME(name));
}

static fc_status check_entries(const char *path, const records *known, fc_error *error) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return fc_fail_errno(error, errno, "read", path);
    fc_status status = FC_OK;
    for (const struct dirent *entry; status == FC_OK && (entry = readdir(folder)) != NULL;)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = check_entry(path, known, entry->d_name, error);
    closedir(folder);
    return status;
}

fc_status fc_folder_holds_only_result(const char *path, fc_error *error) {
    records known = {0};
    fc_status status = read_record(path, FC_MANIFEST_FILE, "tensors", &known.manifest, error);
    if (status == FC_OK)
        status = read_record(path, SHARES_FILE, "files", &known.shares, error);
    if (status == FC_OK)
        status = check_entries(path, &known, error);
    cJSON_Delete(known.manifest);
    cJSON_Delete(known.shares);
    return status;
}

fc_status fc_folder_list_shares(const fc_sink *sinks, size_t count, fc_error *error) {
    fc_file file = {0};
    FC_TRY(fc_stage_member(sinks->stage, sinks->folder, SHARES_FILE, &file, error));
    fc_buffer text = {0};
    fc_buffer_format(&text, "{\"format_version\": %d, \"files\": [", FC_FORMAT_VERSION);
    for (size_t i = 0; i < count; i++) {
        fc_buffer_add(&text, i > 0 ? ", " : "");
        fc_json_write_string(&text, fc_text_of(sinks[i].path));
    }
    fc_buffer_add(&text, "]}\n");
    return fc_file_complete(&file, &text, error);
}
