#include "sink/stage/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/listing.h"
#include "sink/stage/place.h"
#include "sink/stage/swap.h"

typedef struct fc_staged {
    struct fc_staged *next;
    const char *name;            /* as the user gave it */
    fc_replaceable *replaceable; /* NULL for a file */
    fc_swap swap;
} staged;

typedef struct fc_protected {
    dev_t device;
    ino_t inode;
    const char *path; /* with links resolved */
} protected_input;

enum { NEW_FILE_FLAGS = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC };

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
    protected_input input = {status.st_dev, status.st_ino, copy};
    return copy != NULL && FC_APPEND(&stage->arena, stage->inputs, stage->input_count, input)
               ? FC_OK
               : fc_fail_memory(error);
}

fc_status fc_stage_protect(fc_stage *stage, const char *path, fc_error *error) {
    pthread_mutex_lock(&stage->lock);
    return unlock(stage, protect(stage, path, error));
}

static bool lies_within(const char *path, const char *folder) {
    size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && (path[size] == '/' || path[size] == '\0');
}

/* `folder` is NULL unless the result is one. */
static fc_status spare_inputs(const fc_stage *stage, const char *name, const char *folder,
                              const struct stat *status, fc_error *error) {
    for (size_t i = 0; i < stage->input_count; i++) {
        const protected_input *input = &stage->inputs[i];
        if ((input->device == status->st_dev && input->inode == status->st_ino) ||
            (folder != NULL && lies_within(input->path, folder)))
            return fc_fail(error, FC_BAD_USAGE,
                           "writing %s would overwrite the input %s; choose another path",
                           FC_PATH(name), FC_PATH(input->path));
    }
    return FC_OK;
}

static fc_status fail_protected(const char *name, fc_error *error) {
    return fc_fail(error, FC_BAD_USAGE,
                   "%s is write-protected; make it writable, or choose another path",
                   FC_PATH(name));
}

static fc_status fail_immovable(const char *name, fc_error *error) {
    return fc_fail(error, FC_BAD_USAGE,
                   "%s cannot be replaced, since it is a mount point or its folder forbids that; "
                   "choose another path (in a container, mount the folder around it)",
                   FC_PATH(name));
}

/* Refuses an earlier result of which some part could not, or should not, be taken away. */
static fc_status vet_members(const char *folder, fc_error *error) {
    fc_status status = FC_OK;
    fc_listing entry;
    for (fc_listing_open(&entry, folder); status == FC_OK && fc_listing_next(&entry);) {
        if (fc_is_bystander(entry.name))
            continue;
        status = fc_is_write_protected(entry.path) ? fail_protected(entry.path, error)
                 : !fc_can_be_renamed(entry.path)  ? fail_immovable(entry.path, error)
                 : S_ISDIR(entry.status.st_mode)   ? vet_members(entry.path, error)
                                                   : FC_OK;
    }
    int code = fc_listing_close(&entry);
    return code == 0 ? status : fc_fail_errno(error, code, "read", folder);
}

/* Refuses to replace anything that is not ours to replace. It reads files, so it runs without the
 * lock, which a signal waits for. */
static fc_status vet(const fc_stage *stage, const staged *result, fc_error *error) {
    const fc_swap *swap = &result->swap;
    struct stat status;
    if (stat(swap->path, &status) != 0)
        return errno == ENOENT ? FC_OK : fc_fail_errno(error, errno, "write", result->name);
    FC_TRY(spare_inputs(stage, result->name, swap->path, &status, error));
    if (swap->is_folder != S_ISDIR(status.st_mode))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s is %s, but this result is a %s; choose another path",
                       FC_PATH(result->name), swap->is_folder ? "not a folder" : "a folder",
                       swap->is_folder ? "folder" : "file");
    if (fc_is_write_protected(swap->path))
        return fail_protected(result->name, error);
    if (!swap->is_folder)
        return fc_can_be_renamed(swap->path) ? FC_OK : fail_immovable(result->name, error);
    FC_TRY(result->replaceable(result->name, error));
    return vet_members(swap->path, error);
}

static bool holds_bystander(const char *folder) {
    bool holds = false;
    fc_listing entry;
    for (fc_listing_open(&entry, folder); !holds && fc_listing_next(&entry);)
        holds = fc_is_bystander(entry.name) ||
                (S_ISDIR(entry.status.st_mode) && holds_bystander(entry.path));
    (void)fc_listing_close(&entry);
    return holds;
}

/* Whether a folder has to stay the one that it is. The shell that started us is in ours. */
static bool must_stay(const char *folder) {
    char working[PATH_MAX];
    return access(folder, F_OK) == 0 &&
           (!fc_can_be_renamed(folder) || holds_bystander(folder) ||
            (getcwd(working, sizeof working) != NULL && lies_within(working, folder)));
}

/* A random name: containers and machines that share a folder share process ids too. */
static fc_status name_hidden(fc_stage *stage, const char *path, bool is_inside, const char **hidden,
                             fc_error *error) {
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, 0) < 0)
        return fc_fail_errno(error, errno, "make up a name beside", path);
    int size = (int)(is_inside ? strlen(path) : (size_t)(strrchr(path, '/') - path));
    *hidden =
        fc_arena_format(&stage->arena, "%.*s/.featcol-%016" PRIx64 ".tmp", size, path, random);
    return *hidden != NULL ? FC_OK : fc_fail_memory(error);
}

static fc_status spare_others(const fc_stage *stage, const staged *result, fc_error *error) {
    const char *path = result->swap.path;
    for (const staged *other = stage->results; other != NULL; other = other->next)
        if (lies_within(path, other->swap.path) || lies_within(other->swap.path, path))
            return fc_fail(error, FC_BAD_USAGE, "%s and %s overlap; give each a path of its own",
                           FC_PATH(other->name), FC_PATH(result->name));
    return FC_OK;
}

/* Keeps a copy of the result, and creates its hidden folder or, as `descriptor`, file. */
static fc_status create(fc_stage *stage, staged result, int *descriptor, fc_error *error) {
    fc_swap *swap = &result.swap;
    staged *kept = fc_arena_alloc(&stage->arena, 1, sizeof *kept);
    result.name = fc_arena_copy(&stage->arena, fc_text_of(result.name));
    swap->path = fc_arena_copy(&stage->arena, fc_text_of(swap->path));
    if (kept == NULL || result.name == NULL || swap->path == NULL)
        return fc_fail_memory(error);
    FC_TRY(name_hidden(stage, swap->path, swap->is_refilled, &swap->hidden, error));
    FC_TRY(name_hidden(stage, swap->path, swap->is_refilled, &swap->aside, error));
    if ((swap->is_folder ? mkdir(swap->hidden, 0777)
                         : (*descriptor = open(swap->hidden, NEW_FILE_FLAGS, 0666))) < 0)
        return fc_fail_errno(error, errno, "write", result.name);
    result.next = stage->results;
    *(stage->results = kept) = result;
    /* A private result stays private when it is replaced. */
    struct stat earlier;
    if (stat(swap->path, &earlier) == 0)
        (void)chmod(swap->hidden, (earlier.st_mode & 07777) | (swap->is_folder ? S_IRWXU : 0));
    return FC_OK;
}

static fc_status add_result(fc_stage *stage, const char *name, const fc_place *place,
                            fc_replaceable *replaceable, int *descriptor, fc_error *error) {
    staged result = {NULL, name, replaceable, {place->path, .is_folder = replaceable != NULL}};
    FC_TRY(spare_others(stage, &result, error));
    if (result.swap.is_folder)
        fc_swap_recover(place->path);
    FC_TRY(vet(stage, &result, error));
    result.swap.is_refilled = result.swap.is_folder && must_stay(place->path);
    pthread_mutex_lock(&stage->lock);
    return unlock(stage, create(stage, result, descriptor, error));
}

static fc_status find_place(const char *name, fc_place *place, fc_error *error) {
    int code = fc_place_find(name, place);
    return code == 0
               ? FC_OK
               : fc_fail_errno(error, code, code == ENOENT ? "find the folder for" : "write", name);
}

static fc_status open_stream(fc_stage *stage, const char *name, const fc_place *place,
                             fc_file *file, fc_error *error) {
    /* Not under the lock: opening a FIFO waits for its reader. */
    int descriptor = fc_place_open_stream(place);
    name = place->descriptor == STDOUT_FILENO ? "standard output" : name;
    if (descriptor < 0)
        return fc_fail_errno(error, errno, "write", name);
    struct stat status;
    pthread_mutex_lock(&stage->lock);
    name = fc_arena_copy(&stage->arena, fc_text_of(name));
    fc_status result = name == NULL ? fc_fail_memory(error)
                       : fstat(descriptor, &status) == 0
                           ? spare_inputs(stage, name, NULL, &status, error)
                           : FC_OK;
    if (result == FC_OK)
        *file = (fc_file){name, descriptor, .is_stream = true};
    else
        close(descriptor);
    return unlock(stage, result);
}

fc_status fc_stage_file(fc_stage *stage, const char *path, fc_file *file, fc_error *error) {
    fc_place place;
    FC_TRY(find_place(path, &place, error));
    if (place.is_stream)
        return open_stream(stage, path, &place, file, error);
    int descriptor = -1;
    FC_TRY(add_result(stage, path, &place, NULL, &descriptor, error));
    *file = (fc_file){stage->results->name, descriptor};
    return FC_OK;
}

fc_status fc_stage_folder(fc_stage *stage, const char *path, fc_replaceable *replaceable,
                          fc_folder **folder, fc_error *error) {
    fc_place place;
    FC_TRY(find_place(path, &place, error));
    if (place.is_stream)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s is not a folder, but this result is a folder; choose another path",
                       FC_PATH(path));
    FC_TRY(add_result(stage, path, &place, replaceable, &(int){0}, error));
    *folder = stage->results;
    return FC_OK;
}

static fc_status open_member(fc_stage *stage, const fc_folder *folder, const char *member,
                             fc_file *file, fc_error *error) {
    char *path = fc_arena_format(&stage->arena, "%s/%s", folder->swap.hidden, member);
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

fc_status fc_stage_write(fc_stage *stage, fc_folder *folder, const char *name, fc_buffer *contents,
                         fc_error *error) {
    fc_file file = {0};
    FC_TRY(fc_stage_member(stage, folder, name, &file, error));
    return fc_file_complete(&file, contents, error);
}

const char *fc_stage_folder_path(const fc_folder *folder) {
    return folder->swap.hidden;
}

static fc_status name_scratch(fc_stage *stage, const char *beside, const char **hidden,
                              fc_file *file, fc_error *error) {
    fc_place place = {.is_stream = true};
    if (beside != NULL)
        FC_TRY(find_place(beside, &place, error));
    if (place.is_stream) {
        const char *folder = fc_temporary_folder();
        file->name = fc_arena_format(&stage->arena, "a scratch file in %s", folder);
        file->advice = "set TMPDIR to a folder with room";
        return name_hidden(stage, folder, true, hidden, error);
    }
    const char *neighbour = place.path;
    for (const staged *result = stage->results; result != NULL; result = result->next)
        if (strcmp(result->swap.path, place.path) == 0)
            neighbour = result->swap.hidden;
    file->name = fc_arena_format(&stage->arena, "a scratch file beside %s", beside);
    file->advice = "put the result on a disk with more room";
    return name_hidden(stage, neighbour, false, hidden, error);
}

static fc_status open_scratch(fc_stage *stage, const char *beside, fc_file *file, fc_error *error) {
    fc_file made = {0};
    const char *hidden = NULL;
    FC_TRY(name_scratch(stage, beside, &hidden, &made, error));
    if (made.name == NULL)
        return fc_fail_memory(error);
    if ((made.descriptor = open(hidden, NEW_FILE_FLAGS, 0600)) < 0)
        return fc_file_fail(&made, errno, error);
    unlink(hidden);
    *file = made;
    return FC_OK;
}

fc_status fc_stage_scratch(fc_stage *stage, const char *path, fc_file *file, fc_error *error) {
    pthread_mutex_lock(&stage->lock);
    return unlock(stage, open_scratch(stage, path, file, error));
}

static fc_status swap_all_in(fc_stage *stage, fc_error *error) {
    for (staged *result = stage->results; result != NULL; result = result->next) {
        int code = fc_swap_in(&result->swap);
        if (code == 0)
            continue;
        for (staged *done = stage->results; done != result; done = done->next)
            fc_swap_back(&done->swap);
        return fc_fail_errno(error, code, "write", result->name);
    }
    return FC_OK;
}

fc_status fc_stage_publish(fc_stage *stage, fc_error *error) {
    for (const staged *result = stage->results; result != NULL; result = result->next) {
        int code = stage->syncs ? fc_swap_sync(&result->swap) : 0;
        if (code != 0)
            return fc_fail_errno(error, code, "write", result->name);
    }
    /* Again, since a long run gives people time to put things there. */
    for (const staged *result = stage->results; result != NULL; result = result->next)
        FC_TRY(vet(stage, result, error));
    pthread_mutex_lock(&stage->lock);
    return unlock(stage, swap_all_in(stage, error));
}

void fc_stage_abandon(fc_stage *stage) {
    pthread_mutex_lock(&stage->lock);
    for (const staged *result = stage->results; result != NULL; result = result->next)
        fc_swap_clear(&result->swap);
}

void fc_stage_close(fc_stage *stage) {
    fc_stage_abandon(stage);
    fc_arena_free(&stage->arena);
    stage->results = NULL;
    stage->inputs = NULL;
    stage->input_count = 0;
    pthread_mutex_unlock(&stage->lock);
}
