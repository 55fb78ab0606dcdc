#include "tool/inspect/store.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zip.h>

#include "base/settings.h"
#include "sink/manifest.h"
#include "tool/common/grid.h"
#include "tool/inspect/cursor.h"
#include "json/document.h"

#define MOST_MANIFEST_BYTES (4 * FC_MAX_SPEC_BYTES)

bool fc_stored_count(const fc_json *node, uint64_t *count) {
    double number = fc_json_number(node);
    if (!(number >= 0 && number <= 0x1p53 && number == floor(number)))
        return false;
    *count = (uint64_t)number;
    return true;
}

bool fc_stored_shape(const fc_json *node, fc_shape *shape) {
    *shape = (fc_shape){0};
    if (!fc_json_is_array(node))
        return false;
    for (const fc_json *item = node->child; item != NULL; item = item->next) {
        uint64_t size = 0;
        if (shape->rank == (int)FC_COUNT(shape->dims) || !fc_stored_count(item, &size))
            return false;
        shape->dims[shape->rank++] = (int64_t)size;
    }
    return fc_shape_size(shape) <= INT64_MAX / 16;
}

fc_stored *fc_store_add(fc_store *store, fc_text name) {
    fc_stored added = {.name = fc_arena_copy(&store->arena, name)};
    return added.name != NULL && FC_APPEND(&store->arena, store->tensors, store->count, added)
               ? &store->tensors[store->count - 1]
               : NULL;
}

void fc_stored_expect_data(fc_store *store, fc_stored *tensor, uint64_t size) {
    const fc_npy_header *header = &tensor->header;
    uint64_t present = size - FC_MIN(size, header->data_offset);
    if (present < header->data_bytes)
        tensor->fault =
            fc_arena_format(&store->arena, "it is cut short: %s of its %s bytes of data are there",
                            FC_GROUPED(present), FC_GROUPED(header->data_bytes));
}

fc_status fc_store_parse_manifest(fc_store *store, fc_text text, fc_error *error) {
    fc_json *root = NULL;
    FC_TRY(fc_json_parse_plainly(text, &root, error));
    const fc_json *version = fc_json_member(root, "format_version");
    if (root == NULL)
        store->manifest_fault = "it is not valid JSON";
    else if (fc_json_number(version) > FC_FORMAT_VERSION)
        store->manifest_fault = "a later release of featcol wrote it";
    else if (version != NULL && fc_json_is_object(fc_json_member(root, "tensors")))
        store->manifest = root;
    if (store->manifest != root)
        fc_json_free(root);
    return FC_OK;
}

/* Damage is noted, and the store stays open; any other failure is passed on. */
static fc_status note_damage(fc_store *store, fc_status status, const char **fault,
                             const fc_error *error) {
    if (status == FC_BAD_DATA)
        *fault = fc_arena_copy(&store->arena, fc_text_of(error->message));
    return status == FC_BAD_DATA ? FC_OK : status;
}

/* The `descr` of an .npy header, unless featcol has that dtype. */
static const char *foreign_dtype(fc_text header, fc_arena *arena) {
    static const char key[] = "{'descr': ";
    const char *found = memmem(header.data, header.size, key, strlen(key));
    if (found == NULL)
        return NULL;
    fc_text rest = fc_text_after(header, (size_t)(found - header.data) + strlen(key));
    if (fc_text_starts_with(rest, fc_text_of("[(")))
        return "structured";
    const char *end = rest.size > 1 ? memchr(rest.data + 1, '\'', rest.size - 1) : NULL;
    if (end == NULL)
        return NULL;
    fc_text descr = {rest.data + 1, (size_t)(end - rest.data) - 1};
    for (size_t i = 0; i < FC_DTYPE_COUNT; i++)
        if (fc_text_equal(descr, fc_text_of(FC_DTYPES[i].numpy)))
            return NULL;
    return fc_arena_copy(arena, fc_text_of(fc_text_show(descr, false, (char[32]){0}, 32)));
}

/* `source` says where the .npy is, and `size` how long. */
static fc_status add_npy(fc_store *store, const char *file_name, fc_stored source, uint64_t size,
                         fc_error *error) {
    size_t ending = fc_ends_with(file_name, ".npy") ? strlen(".npy") : 0;
    fc_stored *tensor = fc_store_add(store, (fc_text){file_name, strlen(file_name) - ending});
    if (tensor == NULL)
        return fc_fail_memory(error);
    tensor->file = source.file;
    tensor->member = source.member;
    fc_cursor cursor = {store, tensor};
    fc_text start;
    fc_status status = fc_cursor_read(&cursor, 0, 0, &start, error);
    const char *fault = status == FC_OK ? fc_npy_read_header(start, &tensor->header) : NULL;
    if (fault != NULL && tensor->header.data_offset > 0)
        tensor->foreign_dtype =
            foreign_dtype((fc_text){start.data, tensor->header.data_offset}, &store->arena);
    if (tensor->foreign_dtype == NULL)
        tensor->fault = fault;
    if (status == FC_OK && fault == NULL)
        fc_stored_expect_data(store, tensor, size);
    fc_cursor_close(&cursor);
    return note_damage(store, status, &tensor->fault, error);
}

static fc_status read_manifest(fc_store *store, fc_stored source, uint64_t size, fc_error *error) {
    if (size > MOST_MANIFEST_BYTES) {
        store->manifest_fault = "it is over the limit of 256 MiB";
        return FC_OK;
    }
    fc_cursor cursor = {store, &source};
    fc_buffer text = {0};
    fc_status status = fc_cursor_copy(&cursor, 0, size, &text, error);
    if (status == FC_OK)
        status = fc_store_parse_manifest(store, fc_buffer_text(&text), error);
    fc_buffer_free(&text);
    fc_cursor_close(&cursor);
    return note_damage(store, status, &store->manifest_fault, error);
}

/* Takes one file of a folder or member of an archive, if it is a tensor or the manifest. */
static fc_status add_entry(fc_store *store, const char *name, fc_stored source, uint64_t size,
                           fc_error *error) {
    if (strcmp(name, FC_MANIFEST_FILE) == 0 && store->manifest == NULL)
        return read_manifest(store, source, size, error);
    return fc_ends_with(name, ".npy") ? add_npy(store, name, source, size, error) : FC_OK;
}

/* `folder` is empty or ends with a slash. What is no regular file is passed over. */
static fc_status add_file(fc_store *store, fc_text folder, const char *name, fc_error *error) {
    const char *path = fc_arena_format(&store->arena, "%.*s%s", FC_TEXT_ARGS(folder), name);
    struct stat status;
    if (path == NULL)
        return fc_fail_memory(error);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return FC_OK;
    return add_entry(store, name, (fc_stored){.file = path}, (uint64_t)status.st_size, error);
}

static fc_status list_folder(fc_store *store, fc_error *error) {
    const char *path = store->path;
    const char *prefix =
        fc_arena_format(&store->arena, "%s%s", path, fc_ends_with(path, "/") ? "" : "/");
    if (prefix == NULL)
        return fc_fail_memory(error);
    DIR *folder = opendir(path);
    if (folder == NULL)
        return fc_fail_errno(error, errno, "read", path);
    store->format = "npy folder";
    fc_status status = FC_OK;
    for (const struct dirent *entry; status == FC_OK && (entry = readdir(folder)) != NULL;)
        status = add_file(store, fc_text_of(prefix), entry->d_name, error);
    closedir(folder);
    if (status == FC_OK && store->count == 0 && store->manifest == NULL)
        return fc_fail_in(error, FC_BAD_DATA, path, 0,
                          "the folder holds no .npy file; for the result of %s, name one "
                          "share inside it",
                          FC_SETTINGS.split);
    return status;
}

static fc_status list_lone_file(fc_store *store, uint64_t size, fc_error *error) {
    const char *slash = strrchr(store->path, '/');
    const char *name = slash != NULL ? slash + 1 : store->path;
    store->format = "npy";
    store->is_lone_file = true;
    FC_TRY(add_npy(store, name, (fc_stored){.file = store->path}, size, error));
    return add_file(store, (fc_text){store->path, (size_t)(name - store->path)}, FC_MANIFEST_FILE,
                    error);
}

static fc_status list_archive(fc_store *store, fc_error *error) {
    int code = 0;
    store->format = "npz";
    store->archive = zip_open(store->path, ZIP_RDONLY, &code);
    if (store->archive == NULL && code == ZIP_ER_MEMORY)
        return fc_fail_memory(error);
    if (store->archive == NULL)
        return fc_fail_in(
            error, FC_BAD_DATA, store->path, 0,
            "the archive is damaged or cut short: its list of members cannot be read");
    for (zip_int64_t i = 0; i < zip_get_num_entries(store->archive, 0); i++) {
        zip_stat_t member;
        if (zip_stat_index(store->archive, (zip_uint64_t)i, ZIP_FL_ENC_RAW, &member) != 0)
            return fc_fail_memory(error);
        FC_TRY(
            add_entry(store, member.name, (fc_stored){.member = (uint64_t)i}, member.size, error));
    }
    return FC_OK;
}

/* A file is known by its first bytes, whatever its name. */
static fc_status list_file(fc_store *store, uint64_t size, fc_error *error) {
    char start[9] = "";
    FILE *file = fopen(store->path, "rbe");
    if (file == NULL)
        return fc_fail_errno(error, errno, "read", store->path);
    fc_text magic = {start, fread(start, 1, sizeof start, file)};
    (void)fclose(file);
    if (fc_text_starts_with(magic, fc_text_of("\x93NUMPY")))
        return list_lone_file(store, size, error);
    /* A safetensors file begins with its header's size, whose low bytes may spell anything. */
    if (start[8] == '{' && start[7] == 0)
        return fc_store_list_safetensors(store, size, error);
    if (fc_text_starts_with(magic, fc_text_of("PK")))
        return list_archive(store, error);
    return fc_fail_in(error, FC_BAD_DATA, store->path, 0,
                      "%s; inspect reads .npy files and folders, .npz and .safetensors",
                      size == 0 ? "the file is empty" : "it is of another format, or damaged");
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const fc_stored *)a)->name, ((const fc_stored *)b)->name);
}

fc_status fc_store_open(fc_store *store, const char *path, fc_error *error) {
    *store = (fc_store){.path = path};
    struct stat status;
    bool is_standard_input = strcmp(path, "-") == 0;
    if (!is_standard_input && stat(path, &status) != 0)
        return fc_fail_errno(error, errno, "read", path);
    if (is_standard_input || !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
        return fc_fail(error, FC_BAD_USAGE, "inspect cannot seek in %s; name a file or a folder",
                       is_standard_input ? "standard input" : FC_PATH(path));
    FC_TRY(S_ISDIR(status.st_mode) ? list_folder(store, error)
                                   : list_file(store, (uint64_t)status.st_size, error));
    if (store->count > 1)
        qsort(store->tensors, store->count, sizeof *store->tensors, compare_names);
    return store->arena.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

void fc_store_close(fc_store *store) {
    if (store->archive != NULL)
        zip_discard(store->archive);
    fc_json_free(store->manifest);
    fc_arena_free(&store->arena);
    *store = (fc_store){0};
}

const fc_stored *fc_store_find(const fc_store *store, const char *name) {
    return store->count == 0 ? NULL
                             : bsearch(&(fc_stored){.name = name}, store->tensors, store->count,
                                       sizeof *store->tensors, compare_names);
}

fc_status fc_stored_check(const fc_stored *tensor, fc_error *error) {
    if (tensor->foreign_dtype != NULL)
        return fc_fail(error, FC_BAD_DATA,
                       "its dtype is %s, but inspect reads only those that featcol writes: "
                       "little-endian floats and signed integers, uint8 and bool",
                       tensor->foreign_dtype);
    return tensor->fault == NULL ? FC_OK : fc_fail(error, FC_BAD_DATA, "%s", tensor->fault);
}
