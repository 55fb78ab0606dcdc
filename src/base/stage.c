#include "base/stage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct fc_staged {
    struct fc_staged *next;
    const char *name;            /* as the user gave it */
    const char *path;            /* the same with links resolved */
    const char *hidden;          /* the new result; once swapped in, the earlier one */
    fc_replaceable *replaceable; /* NULL for a file */
    bool created;
    bool published;
} staged;

typedef struct fc_protected {
    dev_t device;
    ino_t inode;
    const char *path; /* with links resolved */
} protected_input;

enum { OPEN_FOLDERS = 8, NEW_FILE_FLAGS = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    (void)remove(path);
    return 0;
}

static void remove_hidden(const fc_stage *stage) {
    for (const staged *result = stage->results; result != NULL; result = result->next)
        if (result->created)
            nftw(result->hidden, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static fc_status unlock(fc_stage *stage, fc_status status) {
    pthread_mutex_unlock(&stage->lock);
    return status;
}

static fc_status protect(fc_stage *stage, const char *path, fc_error *error) {
    struct stat status;
    char resolved[PATH_MAX];
    if (strcmp(path, "-") == 0)
        path = "/dev/stdin";
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return FC_OK;
    const char *known = realpath(path, resolved) != NULL ? resolved : path;
    const char *copy = fc_arena_copy(&stage->arena, fc_text_of(known));
    protected_input *inputs =
        fc_arena_grow(&stage->arena, stage->inputs, stage->input_count, sizeof *inputs);
    if (copy == NULL || inputs == NULL)
        return fc_fail_memory(error);
    inputs[stage->input_count++] = (protected_input){status.st_dev, status.st_ino, copy};
    stage->inputs = inputs;
    return FC_OK;
}

fc_status fc_stage_protect(fc_stage *stage, const char *path, fc_error *error) {
    pthread_mutex_lock(&stage->lock);
    return unlock(stage, protect(stage, path, error));
}

static bool lies_within(const char *path, const char *folder) {
    size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && (path[size] == '/' || path[size] == '\0');
}

static fc_status spare_inputs(const fc_stage *stage, const char *name, const char *path,
                              const struct stat *status, fc_error *error) {
    for (size_t i = 0; i < stage->input_count; i++) {
        const protected_input *input = &stage->inputs[i];
        if ((input->device == status->st_dev && input->inode == status->st_ino) ||
            lies_within(input->path, path))
            return fc_fail(error, FC_BAD_USAGE,
                           "writing %s would overwrite the input %s; choose another path",
                           FC_PATH(name), FC_PATH(input->path));
    }
    return FC_OK;
}

static fc_status vet_folder(const staged *result, fc_error *error) {
    DIR *folder = opendir(result->path);
    if (folder == NULL)
        return fc_fail_errno(error, errno, "read", result->name);
    int entries = 0;
    while (entries <= 2 && readdir(folder) != NULL)
        entries++;
    closedir(folder);
    return entries <= 2 ? FC_OK : result->replaceable(result->name, error);
}

/* Refuses to replace anything that is not ours to replace. */
static fc_status vet(const fc_stage *stage, const staged *result, fc_error *error) {
    struct stat status;
    if (stat(result->path, &status) != 0)
        return errno == ENOENT ? FC_OK : fc_fail_errno(error, errno, "write", result->name);
    FC_TRY(spare_inputs(stage, result->name, result->path, &status, error));
    bool wants_folder = result->replaceable != NULL;
    if (wants_folder != S_ISDIR(status.st_mode))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s is %s, but this result is a %s; choose another path",
                       FC_PATH(result->name), wants_folder ? "not a folder" : "a folder",
                       wants_folder ? "folder" : "file");
    return wants_folder ? vet_folder(result, error) : FC_OK;
}

/* The absolute path of `name`, whose last part need not exist. */
static fc_status resolve(fc_stage *stage, const char *name, const char **path, fc_error *error) {
    char resolved[PATH_MAX];
    if (realpath(name, resolved) != NULL) {
        *path = fc_arena_copy(&stage->arena, fc_text_of(resolved));
        return *path != NULL ? FC_OK : fc_fail_memory(error);
    }
    if (errno != ENOENT || *name == '\0')
        return fc_fail_errno(error, errno, "write", name);
    fc_text whole = fc_text_of(name);
    while (whole.size > 1 && name[whole.size - 1] == '/')
        whole.size--;
    const char *slash = memrchr(name, '/', whole.size);
    size_t parent_size = slash != NULL ? (size_t)(slash - name) + 1 : 0;
    const char *parent = fc_arena_format(&stage->arena, "%.*s.", (int)parent_size, name);
    if (parent == NULL)
        return fc_fail_memory(error);
    if (realpath(parent, resolved) == NULL)
        return fc_fail_errno(error, errno, "find the folder for", name);
    *path = fc_arena_format(&stage->arena, "%s/%.*s", resolved[1] != '\0' ? resolved : "",
                            FC_TEXT_ARGS(fc_text_after(whole, parent_size)));
    return *path != NULL ? FC_OK : fc_fail_memory(error);
}

/* Creates a file (if `descriptor` is given) or a folder under an unused name beside `path`. */
static fc_status create_hidden(fc_stage *stage, const char *name, const char *path,
                               const char **hidden, int *descriptor, fc_error *error) {
    const char *last = strrchr(path, '/') + 1;
    for (;;) {
        *hidden = fc_arena_format(&stage->arena, "%.*s.featcol-%ld-%u.tmp", (int)(last - path),
                                  path, (long)getpid(), stage->serial++);
        if (*hidden == NULL)
            return fc_fail_memory(error);
        int made = descriptor != NULL ? (*descriptor = open(*hidden, NEW_FILE_FLAGS, 0666))
                                      : mkdir(*hidden, 0777);
        if (made >= 0)
            return FC_OK;
        if (errno != EEXIST)
            return fc_fail_errno(error, errno, "write", name);
    }
}

static fc_status add_result(fc_stage *stage, const char *name, fc_replaceable *replaceable,
                            int *descriptor, fc_error *error) {
    staged *result = fc_arena_zeroed(&stage->arena, 1, sizeof *result);
    if (result == NULL || (result->name = fc_arena_copy(&stage->arena, fc_text_of(name))) == NULL)
        return fc_fail_memory(error);
    result->replaceable = replaceable;
    FC_TRY(resolve(stage, name, &result->path, error));
    for (const staged *other = stage->results; other != NULL; other = other->next)
        if (lies_within(result->path, other->path) || lies_within(other->path, result->path))
            return fc_fail(error, FC_BAD_USAGE, "%s and %s overlap; give each a path of its own",
                           FC_PATH(other->name), FC_PATH(name));
    FC_TRY(vet(stage, result, error));
    FC_TRY(create_hidden(stage, name, result->path, &result->hidden, descriptor, error));
    result->created = true;
    result->next = stage->results;
    stage->results = result;

    /* A private result stays private when it is replaced. */
    struct stat earlier;
    if (stat(result->path, &earlier) == 0)
        (void)chmod(result->hidden, (earlier.st_mode & 07777) | (replaceable ? S_IRWXU : 0));
    return FC_OK;
}

/* The standard stream that `path` names, or -1. Reopening one would lose the shell's ">>". */
static int stream_named(const char *path) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    return strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

static fc_status open_in_place(fc_stage *stage, const char *path, fc_file *file, fc_error *error) {
    int stream = stream_named(path);
    /* Not under the lock: opening a FIFO waits for its reader. */
    int descriptor =
        stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, 3) : open(path, O_WRONLY | O_CLOEXEC);
    const char *name = stream == STDOUT_FILENO ? "standard output" : path;
    if (descriptor < 0)
        return fc_fail_errno(error, errno, "write", name);
    struct stat status;
    pthread_mutex_lock(&stage->lock);
    name = fc_arena_copy(&stage->arena, fc_text_of(name));
    fc_status result = name == NULL ? fc_fail_memory(error)
                       : fstat(descriptor, &status) == 0
                           ? spare_inputs(stage, name, path, &status, error)
                           : FC_OK;
    if (result == FC_OK)
        *file = (fc_file){name, descriptor};
    else
        close(descriptor);
    return unlock(stage, result);
}

fc_status fc_stage_file(fc_stage *stage, const char *path, fc_file *file, fc_error *error) {
    struct stat status;
    if (stream_named(path) >= 0 ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
        return open_in_place(stage, path, file, error);
    int descriptor = -1;
    pthread_mutex_lock(&stage->lock);
    fc_status result = add_result(stage, path, NULL, &descriptor, error);
    if (result == FC_OK)
        *file = (fc_file){stage->results->name, descriptor};
    return unlock(stage, result);
}

fc_status fc_stage_folder(fc_stage *stage, const char *path, fc_replaceable *replaceable,
                          fc_folder **folder, fc_error *error) {
    pthread_mutex_lock(&stage->lock);
    fc_status status = add_result(stage, path, replaceable, NULL, error);
    *folder = status == FC_OK ? stage->results : NULL;
    return unlock(stage, status);
}

static fc_status open_member(fc_stage *stage, const fc_folder *folder, const char *member,
                             fc_file *file, fc_error *error) {
    char *path = fc_arena_format(&stage->arena, "%s/%s", folder->hidden, member);
    const char *name = fc_arena_format(&stage->arena, "%s/%s", folder->name, member);
    if (path == NULL || name == NULL)
        return fc_fail_memory(error);
    if (strchr(member, '/') != NULL) {
        char *slash = strrchr(path, '/');
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return fc_fail_errno(error, errno, "write", name);
        *slash = '/';
    }
    int descriptor = open(path, NEW_FILE_FLAGS, 0666);
    if (descriptor < 0)
        return fc_fail_errno(error, errno, "write", name);
    *file = (fc_file){name, descriptor};
    return FC_OK;
}

fc_status fc_stage_member(fc_stage *stage, fc_folder *folder, const char *name, fc_file *file,
                          fc_error *error) {
    pthread_mutex_lock(&stage->lock);
    return unlock(stage, open_member(stage, folder, name, file, error));
}

const char *fc_stage_folder_path(const fc_folder *folder) {
    return folder->hidden;
}

static fc_status open_scratch(fc_stage *stage, const char *beside, fc_file *file, fc_error *error) {
    const char *path = NULL;
    const char *hidden = NULL;
    int descriptor = -1;
    const char *name = fc_arena_copy(&stage->arena, fc_text_of(beside));
    if (name == NULL)
        return fc_fail_memory(error);
    FC_TRY(resolve(stage, name, &path, error));
    FC_TRY(create_hidden(stage, name, path, &hidden, &descriptor, error));
    unlink(hidden);
    *file = (fc_file){name, descriptor};
    return FC_OK;
}

fc_status fc_stage_scratch(fc_stage *stage, const char *path, fc_file *file, fc_error *error) {
    pthread_mutex_lock(&stage->lock);
    return unlock(stage, open_scratch(stage, path, file, error));
}

/* Swaps two paths in three steps, for file systems (NFS) that cannot do it in one. */
static int exchange_slowly(const char *from, const char *to) {
    char aside[PATH_MAX + 8];
    (void)snprintf(aside, sizeof aside, "%s.old", from);
    if (rename(to, aside) != 0)
        return errno;
    if (rename(from, to) != 0) {
        int code = errno;
        (void)rename(aside, to);
        return code;
    }
    (void)rename(aside, from);
    return 0;
}

/* Gives each path what the other holds, if anything. Returns 0 or an errno value. */
static int exchange(const char *from, const char *to) {
    struct stat status;
    if (lstat(to, &status) != 0)
        return rename(from, to) == 0 ? 0 : errno;
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0)
        return 0;
    return errno == EINVAL || errno == ENOSYS ? exchange_slowly(from, to) : errno;
}

static fc_status publish(fc_stage *stage, fc_error *error) {
    /* Again, since a long run gives people time to put things there. */
    for (const staged *result = stage->results; result != NULL; result = result->next)
        FC_TRY(vet(stage, result, error));
    for (staged *result = stage->results; result != NULL; result = result->next) {
        int code = exchange(result->hidden, result->path);
        if (code != 0)
            return fc_fail_errno(error, code, "write", result->name);
        result->published = true;
    }
    return FC_OK;
}

fc_status fc_stage_publish(fc_stage *stage, fc_error *error) {
    pthread_mutex_lock(&stage->lock);
    fc_status status = publish(stage, error);
    for (staged *result = stage->results; result != NULL && status != FC_OK; result = result->next)
        if (result->published && exchange(result->path, result->hidden) != 0)
            result->created = false; /* keep the earlier result, if only under the hidden name */
    return unlock(stage, status);
}

void fc_stage_close(fc_stage *stage) {
    pthread_mutex_lock(&stage->lock);
    remove_hidden(stage);
    fc_arena_free(&stage->arena);
    stage->results = NULL;
    stage->inputs = NULL;
    stage->input_count = 0;
    pthread_mutex_unlock(&stage->lock);
}

void fc_stage_abandon(fc_stage *stage) {
    pthread_mutex_lock(&stage->lock);
    remove_hidden(stage);
}
