#include "sink/record.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/listing.h"
#include "sink/stage/swap.h"
#include "json/document.h"
#include "json/print.h"

enum { RECORD_VERSION = 1, MARK_BYTES = 48 };

/* "SIZE:HASH" */
static fc_status mark_file(const fc_folder_kind *kind, const fc_listing *entry,
                           char mark[MARK_BYTES], fc_error *error) {
    uint64_t hash = 0;
    int code = fc_ends_with(entry->name, kind->precious_ending)
                   ? fc_hash_file(entry->path, 0, &hash)
                   : fc_hash_samples(entry->path, (uint64_t)entry->status.st_size, &hash);
    (void)snprintf(mark, MARK_BYTES, "%" PRIu64 ":%016" PRIx64, (uint64_t)entry->status.st_size,
                   hash);
    return code == 0 ? FC_OK : fc_fail_errno(error, code, "read", entry->path);
}

static fc_status add_marks(const fc_folder_kind *kind, const char *folder, fc_json_builder *builder,
                           fc_json *marks, fc_error *error) {
    fc_status status = FC_OK;
    fc_listing entry;
    for (fc_listing_open(&entry, folder); status == FC_OK && fc_listing_next(&entry);) {
        char mark[MARK_BYTES];
        if (S_ISREG(entry.status.st_mode) &&
            (status = mark_file(kind, &entry, mark, error)) == FC_OK)
            fc_json_add_string(builder, marks, entry.name, mark);
    }
    return fc_listing_finish(&entry, status, error);
}

static fc_status print_record(const fc_folder_kind *kind, const char *folder, fc_names shares,
                              fc_buffer *text, fc_error *error) {
    fc_json_builder builder = {0};
    fc_json *record = fc_json_new_object();
    fc_json_add_integer(&builder, record, "format_version", RECORD_VERSION);
    fc_json_add_string(&builder, record, "command", kind->command);
    fc_json *files = shares.count > 0 ? fc_json_add_array(&builder, record, "files") : NULL;
    for (size_t i = 0; i < shares.count; i++)
        fc_json_add_text(&builder, files, NULL, shares.names[i]);
    fc_status status =
        add_marks(kind, folder, &builder, fc_json_add_object(&builder, record, "written"), error);
    if (!builder.failed)
        fc_json_print(text, record);
    text->failed |= builder.failed;
    fc_json_free(record);
    return status;
}

/* `within` is empty, or a share's name and a slash. */
static fc_status write_record(const fc_folder_kind *kind, fc_stage *stage, fc_folder *folder,
                              const char *within, fc_names shares, fc_error *error) {
    char path[PATH_MAX];
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%s" FC_RECORD_FILE, within);
    if (fc_join_path(path, fc_stage_folder_path(folder), within) != 0)
        return fc_fail_errno(error, ENAMETOOLONG, "write", name);
    fc_buffer text = {0};

    fc_status status = print_record(kind, path, shares, &text, error);
    if (status == FC_OK)
        status = fc_stage_write(stage, folder, name, &text, error);
    fc_buffer_free(&text);
    return status;
}

fc_status fc_record_write(const fc_folder_kind *kind, fc_stage *stage, fc_folder *folder,
                          fc_names shares, fc_error *error) {
    for (size_t i = 0; i < shares.count; i++)
        if (fc_ends_with(shares.names[i].data, "/"))
            FC_TRY(write_record(kind, stage, folder, shares.names[i].data, (fc_names){0}, error));
    return write_record(kind, stage, folder, "", shares, error);
}

fc_status fc_record_read_json(const char *folder, const char *name, fc_buffer *text, fc_json **tree,
                              fc_error *error) {
    char path[PATH_MAX];
    struct stat status;
    *tree = NULL;
    if (fc_join_path(path, folder, name) != 0 || lstat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return FC_OK;
    int code = fc_read_file(path, 4 * FC_MAX_SPEC_BYTES, text);
    if (code != 0)
        return code == ENOMEM ? fc_fail_memory(error) : fc_fail_errno(error, code, "read", path);
    return fc_json_parse_plainly(fc_buffer_text(text), tree, error);
}

/* What a folder may hold. */
typedef struct {
    const fc_folder_kind *kind;
    fc_words names; /* a folder's ends with a slash */
    fc_words marks; /* "NAME/MARK"; none if there is no record */
    fc_buffer key;
} account;

static fc_text key_of(account *self, const char *name, const char *slash, const char *mark) {
    self->key.size = 0;
    fc_buffer_format(&self->key, "%s%s%s", name, slash, mark);
    return fc_buffer_text(&self->key);
}

/* The first splits listed only their shares. */
static bool take_record(account *self, const fc_json *record) {
    const char *command = fc_json_string(fc_json_member(record, "command"));
    if (fc_json_member(record, "format_version") == NULL ||
        strcmp(command != NULL ? command : "run", self->kind->command) != 0)
        return true;
    bool ok = fc_words_add(&self->names, fc_text_of(FC_RECORD_FILE)) >= 0;
    const fc_json *file;
    FC_JSON_EACH(file, fc_json_member(record, "files")) {
        if (fc_json_is_string(file))
            ok &= fc_words_add(&self->names, fc_text_of(fc_json_string(file))) >= 0;
    }
    FC_JSON_EACH(file, fc_json_member(record, "written")) {
        if (fc_json_is_string(file) && file->string != NULL)
            ok &= fc_words_add(&self->names, fc_text_of(file->string)) >= 0 &&
                  fc_words_add(&self->marks,
                               key_of(self, file->string, "/", fc_json_string(file))) >= 0;
    }
    return ok;
}

static fc_status open_account(account *self, const char *folder, fc_error *error) {
    fc_buffer text = {0};
    fc_json *record = NULL;
    fc_status status = fc_record_read_json(folder, FC_RECORD_FILE, &text, &record, error);
    if (status == FC_OK && record == NULL)
        status = self->kind->list_unrecorded(folder, &self->names, error);
    else if (status == FC_OK && (!take_record(self, record) || self->key.failed))
        status = fc_fail_memory(error);
    fc_json_free(record);
    fc_buffer_free(&text);
    return status;
}

static fc_status vet_entry(account *self, const fc_listing *entry, fc_error *error) {
    bool is_folder = S_ISDIR(entry->status.st_mode);
    fc_text name = key_of(self, entry->name, is_folder ? "/" : "", "");
    FC_TRY(fc_buffer_status(&self->key, error));
    if (fc_words_find(&self->names, name) < 0 || !(is_folder || S_ISREG(entry->status.st_mode)))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s holds %s, which is no part of an earlier result of %s; move it, or "
                       "choose another folder",
                       FC_PATH(entry->folder), FC_NAME(entry->name), self->kind->command);
    if (is_folder)
        return fc_record_vet(self->kind, entry->path, error);
    if (self->marks.count == 0 || strcmp(entry->name, FC_RECORD_FILE) == 0)
        return FC_OK;
    char mark[MARK_BYTES];
    FC_TRY(mark_file(self->kind, entry, mark, error));
    if (fc_words_find(&self->marks, key_of(self, entry->name, "/", mark)) >= 0)
        return FC_OK;
    FC_TRY(fc_buffer_status(&self->key, error));
    return fc_fail(error, FC_BAD_USAGE,
                   "%s holds %s, which has been changed or swapped since featcol %s wrote it; move "
                   "or delete it, or choose another folder",
                   FC_PATH(entry->folder), FC_NAME(entry->name), self->kind->command);
}

static bool holds_only_record(const char *folder) {
    fc_listing entry;
    for (fc_listing_open(&entry, folder); fc_listing_next(&entry);)
        if (strcmp(entry.name, FC_RECORD_FILE) != 0 || !S_ISREG(entry.status.st_mode))
            entry.code = ENOTEMPTY;
    return fc_listing_close(&entry) == 0;
}

static bool holds_stage(const char *folder) {
    bool holds = false;
    fc_listing entry;
    for (fc_listing_open(&entry, folder); fc_listing_next(&entry);)
        holds |= fc_is_stage(entry.name);
    (void)fc_listing_close(&entry);
    return holds;
}

/* A refill that is killed between two records leaves its stage, and the emptied folders of shares
 * that no record lists. */
static bool is_emptied_share(const fc_listing *entry) {
    return S_ISDIR(entry->status.st_mode) && holds_only_record(entry->path) &&
           holds_stage(entry->folder);
}

fc_status fc_record_vet(const fc_folder_kind *kind, const char *folder, fc_error *error) {
    account self = {kind};
    fc_status status = open_account(&self, folder, error);
    fc_listing entry;
    for (fc_listing_open(&entry, folder); status == FC_OK && fc_listing_next(&entry);)
        if (!fc_is_bystander(entry.name) && !is_emptied_share(&entry))
            status = vet_entry(&self, &entry, error);
    fc_words_free(&self.names);
    fc_words_free(&self.marks);
    fc_buffer_free(&self.key);
    return fc_listing_finish(&entry, status, error);
}
