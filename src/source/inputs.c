#include "source/inputs.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/settings.h"

fc_status fc_inputs_measure(fc_inputs *inputs, fc_arena *arena, fc_error *error) {
    uint64_t *sizes = fc_arena_alloc(arena, inputs->path_count, sizeof *sizes);
    bool *are_pipes = fc_arena_alloc(arena, inputs->path_count, sizeof *are_pipes);
    if ((inputs->sizes = sizes) == NULL || (inputs->are_pipes = are_pipes) == NULL)
        return fc_fail_memory(error);
    uint64_t total = 0;
    for (size_t i = 0; i < inputs->path_count; i++) {
        const char *path = inputs->paths[i];
        bool is_stdin = strcmp(path, "-") == 0;
        struct stat status;
        if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
            return fc_fail_errno(error, errno, "read", fc_input_name(path));
        if (S_ISDIR(status.st_mode))
            return fc_fail_errno(error, EISDIR, "read", fc_input_name(path));
        if ((are_pipes[i] = is_stdin || !S_ISREG(status.st_mode)))
            inputs->pipe = fc_input_name(path);
        total += sizes[i] = (uint64_t)status.st_size;
    }
    inputs->bytes = inputs->pipe == NULL ? total / FC_MAX(inputs->shard_count, 1) : 0;
    if (inputs->pipe != NULL && inputs->shard_count > 0)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s needs files that it can seek in, and %s is read as a pipe; name "
                       "the files themselves",
                       FC_SETTINGS.shard, FC_PATH(inputs->pipe));
    return FC_OK;
}
