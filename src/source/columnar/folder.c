#include "source/columnar/folder.h"

#include "base/listing.h"
#include "source/columnar/opening.h"

typedef struct {
    const char **paths, **folders;
    size_t count;
    const char *named; /* the folder that is being walked */
    fc_arena *arena;
} walk;

static fc_status add_path(walk *self, const char *path, fc_error *error) {
    return path != NULL && FC_APPEND(self->arena, self->paths, (size_t){self->count}, path) &&
                   FC_APPEND(self->arena, self->folders, self->count, self->named)
               ? FC_OK
               : fc_fail_memory(error);
}

static fc_status fail_no_data_set(const walk *self, const char *other, fc_error *error) {
    fc_error_set(error, FC_SYSTEM,
                 "cannot read %s: Is a directory, and %s%s Parquet or Arrow file; name the files "
                 "to read",
                 FC_PATH(self->named), other != NULL ? FC_PATH(other) : "it has no",
                 other != NULL ? " is no" : "");
    error->system_code = EISDIR;
    return FC_SYSTEM;
}

/* One that only its name shows to be data is taken too, so that it is found damaged. */
static fc_status add_file(walk *self, const char *path, fc_error *error) {
    fc_columnar kind = FC_PARQUET_FILE;
    if (!fc_is_named_columnar(path))
        FC_TRY(fc_kind_of_file(path, &kind, error));
    return kind != FC_NOT_COLUMNAR
               ? add_path(self, fc_arena_copy(self->arena, fc_text_of(path)), error)
               : fail_no_data_set(self, path, error);
}

/* In such a folder, the files that are there are not the table's rows. */
static fc_status check_mark(const fc_listing *entry, fc_error *error) {
    const fc_text name = fc_text_of(entry->name);
    const bool is_of_iceberg =
        fc_ends_with(entry->folder, "/metadata") &&
        (fc_ends_with(entry->name, ".avro") || fc_ends_with(entry->name, ".metadata.json"));
    if (is_of_iceberg || FC_SPELLS(name, "_delta_log", ".hoodie", "_spark_metadata"))
        return fc_fail(error, FC_BAD_DATA,
                       "%s has a log, %s, which says which of its files count; read it with "
                       "featcol.spark, or export it as plain Parquet",
                       FC_PATH(entry->folder), FC_NAME(entry->name));
    if (FC_SPELLS(name, "_temporary"))
        return fc_fail(error, FC_BAD_DATA,
                       "%s holds _temporary, so the job that writes it has not finished; wait for "
                       "that, or name the files to read",
                       FC_PATH(entry->folder));
    return FC_OK;
}

static fc_status add_folder(walk *self, const char *folder, fc_error *error);

static fc_status add_entry(walk *self, const fc_listing *entry, fc_error *error) {
    FC_TRY(check_mark(entry, error));
    if (entry->name[0] == '.' || (entry->name[0] == '_' && strchr(entry->name, '=') == NULL))
        return FC_OK;
    struct stat status;
    if (stat(entry->path, &status) != 0)
        return fc_fail_errno(error, errno, "read", entry->path);
    return S_ISDIR(status.st_mode)   ? add_folder(self, entry->path, error)
           : S_ISREG(status.st_mode) ? add_file(self, entry->path, error)
                                     : fail_no_data_set(self, entry->path, error);
}

static fc_status add_folder(walk *self, const char *folder, fc_error *error) {
    fc_status status = FC_OK;
    fc_listing entry;
    for (fc_listing_open(&entry, folder); status == FC_OK && fc_listing_next(&entry);)
        status = add_entry(self, &entry, error);
    return fc_listing_finish(&entry, status, error);
}

static fc_status add_named(walk *self, const char *path, fc_error *error) {
    struct stat status;
    self->named = NULL;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return add_path(self, path, error);
    fc_text folder = fc_text_of(path);
    while (folder.size > 1 && folder.data[folder.size - 1] == '/')
        folder.size--;
    if ((self->named = fc_arena_copy(self->arena, folder)) == NULL)
        return fc_fail_memory(error);
    const size_t before = self->count;
    FC_TRY(add_folder(self, self->named, error));
    return self->count > before ? FC_OK : fail_no_data_set(self, NULL, error);
}

fc_status fc_expand_folders(fc_inputs *inputs, fc_arena *arena, fc_error *error) {
    walk self = {.arena = arena};
    for (size_t i = 0; i < inputs->path_count; i++)
        FC_TRY(add_named(&self, inputs->paths[i], error));
    inputs->paths = self.paths;
    inputs->folders = self.folders;
    inputs->path_count = self.count;
    return FC_OK;
}

/* Writers spell a slash, a colon and the like as %2F. */
static fc_text unescaped(fc_text text, fc_arena *arena) {
    char *plain = fc_arena_alloc(arena, text.size, 1);
    size_t size = 0;
    for (size_t i = 0; plain != NULL && i < text.size; i++) {
        const char *at = text.data + i;
        const bool is_escape =
            *at == '%' && i + 2 < text.size && fc_hex_value(at[1]) < 16 && fc_hex_value(at[2]) < 16;
        plain[size++] = (char)(is_escape ? 16 * fc_hex_value(at[1]) + fc_hex_value(at[2]) : *at);
        i += is_escape ? 2 : 0;
    }
    return (fc_text){plain != NULL ? plain : "", size};
}

size_t fc_partitions_of(const fc_inputs *inputs, size_t path, fc_arena *arena,
                        fc_partition **partitions) {
    size_t count = 0;
    *partitions = NULL;
    fc_text rest =
        fc_text_after(fc_text_of(inputs->paths[path]), strlen(fc_named_path(inputs, path)));
    for (fc_text part = fc_take_until(&rest, '/'); rest.size > 0;
         part = fc_take_until(&rest, '/')) {
        if (!fc_text_holds(part, "="))
            continue;
        const fc_text name = unescaped(fc_take_until(&part, '='), arena);
        const fc_text text = unescaped(part, arena);
        const bool is_null = fc_text_equal(text, fc_text_of("__HIVE_DEFAULT_PARTITION__"));
        FC_APPEND(
            arena, *partitions, count,
            {name,
             {is_null ? FEATCOL_IS_NULL : FEATCOL_IS_TEXT, .as.text = {text.data, text.size}}});
    }
    return count;
}
