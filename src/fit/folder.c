#include "fit/folder.h"

#include <errno.h>
#include <limits.h>

#include "format/record.h"

#define MEMBER cJSON_GetObjectItemCaseSensitive
#define COPIED_BYTES (64 * FC_KIB)

const fc_file_member FC_FILE_MEMBERS[] = {
    {"vocabulary_file", FC_VOCABULARY_ENDING}, {"weights", ".npy"}, {0}};

char *fc_member_name(const char *column, const char *ending, char out[FC_MEMBER_NAME_BYTES]) {
    size_t size = strlen(fc_safe_file_name(column, out));
    (void)snprintf(out + size, FC_MEMBER_NAME_BYTES - size, "%s", ending);
    return out;
}

/* Without a record, a fitted folder is known by being just as fit writes one. */

/* What init prints is laid out alike, but does not state every dtype and parameter. */
static bool is_filled_in(const cJSON *spec, bool is_finished) {
    bool is = MEMBER(spec, "fields") != NULL;
    const cJSON *node;
    cJSON_ArrayForEach(node, MEMBER(spec, "outputs")) {
        is &= MEMBER(node, "dtype") != NULL;
    }
    cJSON_ArrayForEach(node, MEMBER(spec, "columns")) {
        is &= !is_finished || MEMBER(node, "fit") == NULL || fc_has_fitted_member(node);
    }
    return is;
}

/* The files that are called after a column that names them. Returns false if memory ran out. */
static bool list_files(const cJSON *spec, fc_words *names) {
    bool listed = true;
    const cJSON *column;
    cJSON_ArrayForEach(column, MEMBER(spec, "columns")) {
        for (const fc_file_member *kind = FC_FILE_MEMBERS; kind->member != NULL; kind++) {
            const char *file = cJSON_GetStringValue(MEMBER(column, kind->member));
            if (file != NULL && column->string != NULL &&
                strcmp(file, FC_MEMBER_NAME(column->string, kind->ending)) == 0)
                listed &= fc_words_add(names, fc_text_of(file)) >= 0;
        }
    }
    return listed;
}

static fc_status list_spec(const char *folder, bool is_finished, fc_words *names, fc_error *error) {
    const char *name = is_finished ? FC_FITTED_SPEC : FC_UNFINISHED_SPEC;
    fc_buffer text = {0};
    fc_buffer printed = {0};
    cJSON *spec = NULL;
    fc_status status = fc_record_read_json(folder, name, &text, &spec, error);
    if (is_filled_in(spec, is_finished)) {
        fc_json_print(&printed, spec);
        bool is_same = fc_text_equal(fc_buffer_text(&printed), fc_buffer_text(&text));
        if (printed.failed ||
            (is_same && (fc_words_add(names, fc_text_of(name)) < 0 || !list_files(spec, names))))
            status = fc_fail_memory(error);
    }
    cJSON_Delete(spec);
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

static fc_status copy_contents(FILE *from, const char *path, fc_file *to, fc_error *error) {
    char bytes[COPIED_BYTES];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, from)) > 0;)
        FC_TRY(fc_file_write(to, bytes, size, error));
    return ferror(from) ? fc_fail_errno(error, errno, "read", path) : fc_file_close(to, error);
}

static fc_status copy_file(const fc_fit_target *target, const char *spec_path, const char *named,
                           const char *name, fc_error *error) {
    char path[2 * PATH_MAX];
    const char *slash = *named == '/' ? NULL : strrchr(spec_path, '/');
    (void)snprintf(path, sizeof path, "%.*s%s", slash != NULL ? (int)(slash + 1 - spec_path) : 0,
                   spec_path, named);
    FILE *from = fopen(path, "rbe");
    if (from == NULL)
        return fc_fail_errno(error, errno, "read", path);
    fc_file to = {0};
    fc_status status = fc_stage_member(target->stage, target->folder, name, &to, error);
    if (status == FC_OK)
        status = copy_contents(from, path, &to, error);
    fc_file_abandon(&to);
    (void)fclose(from);
    return status;
}

/* A file that several columns name is copied once, and called after the first. */
static fc_status copy_files(const fc_fit_target *target, fc_rewrite *rewrite, const char *spec_path,
                            const fc_file_member *kind, fc_error *error) {
    fc_words copied = {0};
    fc_words names = {0};
    fc_status status = FC_OK;
    for (size_t place = 0; place < rewrite->column_count && status == FC_OK; place++) {
        cJSON *column = rewrite->declarations[place];
        const char *named = cJSON_GetStringValue(MEMBER(column, kind->member));
        if (named == NULL || rewrite->is_learnt[place])
            continue;
        const char *name = FC_MEMBER_NAME(column->string, kind->ending);
        int64_t number = fc_words_add(&copied, fc_text_of(named));
        bool is_new = copied.count > names.count;
        if (number < 0 || (is_new && fc_words_add(&names, fc_text_of(name)) < 0))
            status = fc_fail_memory(error);
        else if (is_new)
            status = copy_file(target, spec_path, named, name, error);
        if (status == FC_OK)
            fc_json_set(&rewrite->builder, column, kind->member,
                        fc_json_text(fc_words_at(&names, (size_t)number)));
    }
    fc_words_free(&copied);
    fc_words_free(&names);
    return status;
}

fc_status fc_fitted_write(const fc_fit_target *target, fc_rewrite *rewrite, const char *spec_path,
                          const char *name, fc_error *error) {
    for (const fc_file_member *kind = FC_FILE_MEMBERS; kind->member != NULL; kind++)
        FC_TRY(copy_files(target, rewrite, spec_path, kind, error));
    fc_buffer text = {0};
    fc_file file = {0};
    fc_status status = fc_rewrite_print(rewrite, &text, error);
    if (status == FC_OK)
        status = fc_stage_member(target->stage, target->folder, name, &file, error);
    if (status == FC_OK)
        status = fc_file_complete(&file, &text, error);
    fc_buffer_free(&text);
    FC_TRY(status);
    return fc_record_write(&FITTED, target->stage, target->folder, (fc_names){0}, error);
}
