#include "run/fit/folder.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/listing.h"
#include "run/load.h"
#include "run/tables.h"
#include "sink/record.h"

static int compare_paths(const void *left, const void *right) {
    return strcmp(((const fc_held_file *)left)->path, ((const fc_held_file *)right)->path);
}

fc_fit_files fc_hold_files(fc_held_file *held, size_t count) {
    qsort(held, count, sizeof *held, compare_paths);
    return (fc_fit_files){held, count};
}

static fc_held_file find_file(const fc_fit_files *files, const char *path) {
    const fc_held_file unheld = {path, .kept_at = path};
    if (files->held_count == 0)
        return unheld;
    const fc_held_file *found =
        bsearch(&unheld, files->held, files->held_count, sizeof unheld, compare_paths);
    return found != NULL ? *found : unheld;
}

static int read_staged(const void *self, const char *path, fc_buffer *contents) {
    char staged[PATH_MAX];
    int code = fc_join_path(staged, ((const fc_fit_files *)self)->staged, strrchr(path, '/') + 1);
    return code != 0 ? code : FC_FILE_LOADER.read(NULL, staged, contents);
}

static int read_between_passes(const void *self, const char *path, fc_buffer *contents) {
    const fc_fit_files *files = self;
    if (files->staged != NULL && fc_text_starts_with(fc_text_of(path), fc_text_of(FC_STAGED)))
        return read_staged(files, path, contents);
    const fc_held_file file = find_file(files, path);
    if (file.kept_at != NULL)
        return FC_FILE_LOADER.read(NULL, file.kept_at, contents);
    fc_buffer_append(contents, file.contents.data, file.contents.size);
    return contents->failed ? ENOMEM : 0;
}

static fc_status read_table(const fc_loader *loader, const fc_table_request *request,
                            fc_error *error) {
    fc_table_request kept = *request;
    kept.path = find_file(loader->self, request->path).kept_at;
    return kept.path != NULL ? fc_stream_table(loader, &kept, error)
                             : fc_read_whole_table(loader, request, error);
}

fc_loader fc_loader_between_passes(const fc_fit_files *files) {
    return (fc_loader){read_between_passes, files, read_table};
}

fc_loader fc_loader_of_staged(const fc_fit_files *files) {
    return (fc_loader){read_staged, files};
}

char *fc_member_name(const char *column, const char *ending, char out[FC_MEMBER_NAME_BYTES]) {
    size_t size = strlen(fc_safe_file_name(column, out));
    (void)snprintf(out + size, FC_MEMBER_NAME_BYTES - size, "%s", ending);
    return out;
}

/* Without a record, a fitted folder is known by being just as fit writes one. */

/* The members of the type that a declaration names; none if it names none. */
static const fc_member_row *members_of(const fc_json *declaration) {
    static const fc_member_row NONE[1];
    const fc_node_type *type = fc_column_type_of(declaration);
    return type != NULL ? type->members : NONE;
}

static bool has_learnt_member(const fc_json *declaration) {
    for (const fc_member_row *row = members_of(declaration); row->name != NULL; row++)
        if (row->is_learnt && fc_json_member(declaration, row->name) != NULL)
            return true;
    return false;
}

/* What init prints is laid out alike, but does not state every dtype and parameter. */
static bool is_filled_in(const fc_json *spec, bool is_finished) {
    bool is = fc_json_member(spec, "fields") != NULL;
    const fc_json *node;
    FC_JSON_EACH(node, fc_json_member(spec, "outputs")) {
        is &= fc_json_member(node, "dtype") != NULL;
    }
    FC_JSON_EACH(node, fc_json_member(spec, "columns")) {
        is &= !is_finished || fc_json_member(node, "fit") == NULL || has_learnt_member(node);
    }
    return is;
}

/* The files that are called after a column that names them. Returns false if memory ran out. */
static bool list_files(const fc_json *spec, fc_words *names) {
    bool listed = true;
    const fc_json *column;
    FC_JSON_EACH(column, fc_json_member(spec, "columns")) {
        for (const fc_member_row *row = members_of(column); row->name != NULL; row++) {
            const char *file = fc_json_string(fc_json_member(column, row->name));
            if (row->file_ending != NULL && file != NULL && column->string != NULL &&
                strcmp(file, FC_MEMBER_NAME(column->string, row->file_ending)) == 0)
                listed &= fc_words_add(names, fc_text_of(file)) >= 0;
        }
    }
    return listed;
}

static fc_status list_spec(const char *folder, bool is_finished, fc_words *names, fc_error *error) {
    const char *name = is_finished ? FC_FITTED_SPEC : FC_UNFINISHED_SPEC;
    fc_buffer text = {0};
    fc_buffer printed = {0};
    fc_json *spec = NULL;
    fc_status status = fc_record_read_json(folder, name, &text, &spec, error);
    if (is_filled_in(spec, is_finished)) {
        fc_json_print(&printed, spec);
        bool is_same = fc_text_equal(fc_buffer_text(&printed), fc_buffer_text(&text));
        if (printed.failed ||
            (is_same && (fc_words_add(names, fc_text_of(name)) < 0 || !list_files(spec, names))))
            status = fc_fail_memory(error);
    }
    fc_json_free(spec);
    fc_buffer_free(&text);
    fc_buffer_free(&printed);
    return status;
}

static fc_status list_unrecorded(const char *folder, fc_words *names, fc_error *error) {
    FC_TRY(list_spec(folder, true, names, error));
    return names->count > 0 ? FC_OK : list_spec(folder, false, names, error);
}

static const fc_folder_kind FITTED = {"fit", "", list_unrecorded};

static fc_status holds_only_fit(const char *path, fc_error *error) {
    return fc_record_vet(&FITTED, path, error);
}

fc_status fc_fitted_open(fc_fit_target *target, fc_stage *stage, const char *path,
                         fc_error *error) {
    target->stage = stage;
    return fc_stage_folder(stage, path, holds_only_fit, &target->folder, error);
}

/* A piece at a time, since a table may be far larger than what the model keeps of it. */
static fc_status copy_file(const fc_fit_target *target, const fc_fit_files *files, const char *path,
                           const char *name, fc_error *error) {
    if (path == NULL)
        return fc_fail_memory(error);
    const fc_held_file file = find_file(files, path);
    FILE *from = file.kept_at != NULL
                     ? fopen(file.kept_at, "rbe")
                     : fmemopen((char *)file.contents.data, file.contents.size, "r");
    if (from == NULL)
        return fc_fail_errno(error, errno, "read", path);
    fc_file to = {0};
    char bytes[1 << 16];
    fc_status status = fc_stage_member(target->stage, target->folder, name, &to, error);
    for (size_t size; status == FC_OK && (size = fread(bytes, 1, sizeof bytes, from)) > 0;)
        status = fc_file_write(&to, bytes, size, error);
    if (status == FC_OK)
        status =
            ferror(from) ? fc_fail_errno(error, errno, "read", path) : fc_file_close(&to, error);
    fc_file_abandon(&to);
    (void)fclose(from);
    return status;
}

/* A file that several columns name is copied once, and called after the first. */
static fc_status copy_files(const fc_fit_target *target, fc_rewrite *rewrite, const char *spec_path,
                            const fc_fit_files *files, const fc_member_row *row, fc_error *error) {
    fc_arena paths = {0};
    fc_words copied = {0};
    fc_words names = {0};
    fc_status status = FC_OK;
    for (size_t place = 0; place < rewrite->column_count && status == FC_OK; place++) {
        fc_json *column = rewrite->declarations[place];
        const char *named = fc_json_string(fc_json_member(column, row->name));
        if (named == NULL || rewrite->is_learnt[place])
            continue;
        const char *name = FC_MEMBER_NAME(column->string, row->file_ending);
        int64_t number = fc_words_add(&copied, fc_text_of(named));
        bool is_new = copied.count > names.count;
        if (number < 0 || (is_new && fc_words_add(&names, fc_text_of(name)) < 0))
            status = fc_fail_memory(error);
        else if (is_new)
            status =
                copy_file(target, files, fc_path_beside(spec_path, named, &paths), name, error);
        if (status == FC_OK)
            fc_json_set(&rewrite->builder, column, row->name,
                        fc_json_text(fc_words_at(&names, (size_t)number)));
    }
    fc_arena_free(&paths);
    fc_words_free(&copied);
    fc_words_free(&names);
    return status;
}

static fc_status copy_tables(const fc_fit_target *target, fc_rewrite *rewrite,
                             const fc_model *model, const fc_fit_files *files, fc_error *error) {
    const fc_member_row *file = FC_JOIN.members;
    for (size_t i = 0; i < model->join_count; i++) {
        const fc_node *join = model->joins[i];
        const char *name = FC_MEMBER_NAME(join->name, file->file_ending);
        FC_TRY(copy_file(target, files, fc_join_of(join)->path, name, error));
        fc_json_set(&rewrite->builder,
                    fc_json_member(fc_json_member(rewrite->root, "joins"), join->name), file->name,
                    fc_json_new_string(name));
    }
    return FC_OK;
}

fc_status fc_fitted_write(const fc_fit_target *target, fc_rewrite *rewrite, const fc_model *model,
                          const fc_fit_files *files, const char *name, fc_error *error) {
    FC_TRY(copy_tables(target, rewrite, model, files, error));
    for (const fc_node_type *const *type = FC_COLUMN_TYPES; *type != NULL; type++)
        for (const fc_member_row *row = (*type)->members; row->name != NULL; row++)
            if (row->file_ending != NULL)
                FC_TRY(copy_files(target, rewrite, model->document.file, files, row, error));
    fc_buffer text = {0};

    fc_status status = fc_rewrite_print(rewrite, &text, error);
    if (status == FC_OK)
        status = fc_stage_write(target->stage, target->folder, name, &text, error);
    fc_buffer_free(&text);
    FC_TRY(status);
    return fc_record_write(&FITTED, target->stage, target->folder, (fc_names){0}, error);
}
