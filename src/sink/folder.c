#include "sink/folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/listing.h"
#include "sink/manifest.h"
#include "sink/record.h"
#include "tensor/npy.h"

/* Without a record, the manifest is all there is to go by. */

static bool is_listed_table(const char *path, const fc_json *tensor) {
    const char *digits = fc_json_string(fc_json_member(tensor, "xxh3"));
    /* The header's size does not depend on the first dimension. */
    const fc_json *columns = fc_json_item(fc_json_member(tensor, "shape"), 1);
    if (digits == NULL || !fc_json_is_number(columns))
        return false;
    size_t header = fc_npy_write_header(
        FC_FLOAT32,
        &(fc_shape){.rank = 2,
                    .dims = {0, (int64_t)FC_MIN(FC_MAX(fc_json_number(columns), 0), INT32_MAX)}},
        (char[FC_NPY_HEADER_BYTES]){0});
    uint64_t hash = 0;
    return fc_hash_file(path, header, &hash) == 0 && hash == strtoull(digits, NULL, 16);
}

/* The manifest does not list the copied cells, but those have a header and a record for each row.
 */
static bool has_a_record_a_row(const char *path, const fc_json *rows) {
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return false;
    uint64_t records = 0;
    bool is_quoted = false;
    for (int byte; (byte = getc_unlocked(file)) != EOF;) {
        is_quoted ^= byte == '"';
        records += byte == '\n' && !is_quoted;
    }
    (void)fclose(file);
    return (double)records == fc_json_number(rows) + 1;
}

/* Somebody's own list of keys has a record for each row too. The slack is for copied folders. */
static bool came_after_manifest(const fc_listing *entry) {
    enum { SLACK_SECONDS = 60 };
    char path[PATH_MAX];
    struct stat manifest;
    return fc_join_path(path, entry->folder, FC_MANIFEST_FILE) != 0 || stat(path, &manifest) != 0 ||
           difftime(entry->status.st_mtime, manifest.st_mtime) > SLACK_SECONDS;
}

static bool is_in_manifest(const fc_json *manifest, const fc_listing *entry) {
    if (strcmp(entry->name, FC_PASSTHROUGH_FILE) == 0)
        return !came_after_manifest(entry) &&
               has_a_record_a_row(entry->path, fc_json_member(manifest, "rows"));
    if (!fc_ends_with(entry->name, ".npy"))
        return strcmp(entry->name, FC_MANIFEST_FILE) == 0;
    char name[NAME_MAX + 1];
    (void)snprintf(name, sizeof name, "%.*s", (int)(strlen(entry->name) - strlen(".npy")),
                   entry->name);
    const fc_json *tensor = fc_json_member(fc_json_member(manifest, "tensors"), name);
    return tensor != NULL &&
           (!fc_ends_with(name, FC_TABLE_SUFFIX) || is_listed_table(entry->path, tensor));
}

static fc_status list_unrecorded(const char *folder, fc_words *names, fc_error *error) {
    fc_buffer text = {0};
    fc_json *manifest = NULL;
    fc_status status = fc_record_read_json(folder, FC_MANIFEST_FILE, &text, &manifest, error);
    bool is_ours = fc_json_member(manifest, "format_version") != NULL &&
                   fc_json_member(manifest, "tensors") != NULL;
    fc_listing entry;
    for (fc_listing_open(&entry, folder); is_ours && fc_listing_next(&entry);)
        if (S_ISREG(entry.status.st_mode) && is_in_manifest(manifest, &entry) &&
            fc_words_add(names, fc_text_of(entry.name)) < 0)
            entry.code = ENOMEM;
    fc_json_free(manifest);
    fc_buffer_free(&text);
    return fc_listing_close(&entry) == ENOMEM ? fc_fail_memory(error) : status;
}

static const fc_folder_kind RESULT = {"run", FC_TABLE_SUFFIX ".npy", list_unrecorded};

static fc_status holds_only_result(const char *path, fc_error *error) {
    return fc_record_vet(&RESULT, path, error);
}

fc_status fc_folder_open(fc_stage *stage, const char *path, fc_folder **folder, fc_error *error) {
    return fc_stage_folder(stage, path, holds_only_result, folder, error);
}

fc_status fc_folder_finish(const fc_sink *sinks, size_t count, bool are_shares, fc_error *error) {
    fc_text *paths = calloc(count, sizeof *paths);
    if (paths == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        paths[i] = fc_text_of(sinks[i].path);
    fc_status status = fc_record_write(&RESULT, sinks->stage, sinks->folder,
                                       (fc_names){paths, are_shares ? count : 0}, error);
    free(paths);
    return status;
}
