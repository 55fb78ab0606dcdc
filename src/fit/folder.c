#include "fit/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>

#define MEMBER cJSON_GetObjectItemCaseSensitive
#define COPIED_BYTES (64 * FC_KIB)

const fc_file_member FC_FILE_MEMBERS[] = {
    {"vocabulary_file", FC_VOCABULARY_ENDING}, {"weights", ".npy"}, {0}};

char *fc_member_name(const char *column, const char *ending, char out[FC_MEMBER_NAME_BYTES]) {
    size_t size = strlen(fc_safe_file_name(column, out));
    (void)snprintf(out + size, FC_MEMBER_NAME_BYTES - size, "%s", ending);
    return out;
}

/* A spec that a person wrote must not be replaced. One that fit wrote states every output's dtype,
 * and either has parameters beside each `fit` or, without any, is laid out as fit would. */
static bool was_fitted(const cJSON *spec, fc_text text, bool *out_of_memory) {
    const cJSON *node;
    cJSON_ArrayForEach(node, MEMBER(spec, "outputs")) {
        if (MEMBER(node, "dtype") == NULL)
            return false;
    }
    bool fits = false;
    cJSON_ArrayForEach(node, MEMBER(spec, "columns")) {
        if (MEMBER(node, "fit") == NULL)
            continue;
        fits = true;
        if (!fc_has_fitted_member(node))
            return false;
    }
    if (MEMBER(spec, "fields") == NULL || fits)
        return MEMBER(spec, "fields") != NULL;
    fc_buffer printed = {0};
    fc_json_print(&printed, spec);
    bool is_same = fc_text_equal(fc_buffer_text(&printed), text);
    *out_of_memory |= printed.failed;
    fc_buffer_free(&printed);
    return is_same;
}

static bool list_files(const cJSON *spec, const char *name, fc_words *files) {
    bool listed = fc_words_add(files, fc_text_of(name)) >= 0;
    const cJSON *column;
    cJSON_ArrayForEach(column, MEMBER(spec, "columns")) {
        for (const fc_file_member *kind = FC_FILE_MEMBERS; kind->member != NULL; kind++) {
            const char *file = cJSON_GetStringValue(MEMBER(column, kind->member));
            listed &= file == NULL || fc_words_add(files, fc_text_of(file)) >= 0;
        }
    }
    return listed;
}

/* Lists the spec of that name and its files, if fit wrote it. Returns false if memory ran out. */
static bool list_result(const char *folder, const char *name, fc_words *files) {
    char path[PATH_MAX];
    fc_buffer text = {0};
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    errno = fc_read_file(path, FC_MAX_SPEC_BYTES, &text);
    cJSON *spec = errno == 0 ? cJSON_ParseWithLength(text.data, text.size) : NULL;
    bool out_of_memory = spec == NULL && errno == ENOMEM;
    if (spec != NULL && (strcmp(name, FC_UNFINISHED_SPEC) == 0 ||
                         was_fitted(spec, fc_buffer_text(&text), &out_of_memory)))
        out_of_memory |= !list_files(spec, name, files);
    cJSON_Delete(spec);
    fc_buffer_free(&text);
    return !out_of_memory;
}

static fc_status find_stranger(const char *path, const fc_words *files, fc_error *error) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return fc_fail_errno(error, errno, "read", path);
    fc_status status = FC_OK;
    for (const struct dirent *entry; status == FC_OK && (entry = readdir(folder)) != NULL;)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            (entry->d_type == DT_DIR || fc_words_find(files, fc_text_of(entry->d_name)) < 0))
            status = fc_fail(error, FC_BAD_USAGE,
                             "%s holds %s, which is no part of an earlier fit; move it, or choose "
                             "another folder",
                             FC_PATH(path), FC_NAME(entry->d_name));
    closedir(folder);
    return status;
}

static fc_status holds_only_fit(const char *path, fc_error *error) {
    fc_words files = {0};
    fc_status status = list_result(path, FC_FITTED_SPEC, &files) &&
                               (files.count > 0 || list_result(path, FC_UNFINISHED_SPEC, &files))
                           ? find_stranger(path, &files, error)
                           : fc_fail_memory(error);
    fc_words_free(&files);
    return status;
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
        status = fc_file_write_buffer(&file, &text, error);
    if (status == FC_OK)
        status = fc_file_close(&file, error);
    fc_file_abandon(&file);
    fc_buffer_free(&text);
    return status;
}
