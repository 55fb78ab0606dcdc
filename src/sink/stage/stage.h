/* Results that appear whole or not at all: each is built under a hidden name, and all are swapped
 * in at the end. One thread adds and publishes results; any may open members, or abandon the stage.
 */
#pragma once

#include <pthread.h>

#include "base/file.h"

typedef struct {
    pthread_mutex_t lock;
    fc_arena arena;
    struct fc_staged *results;
    struct fc_protected *inputs;
    size_t input_count;
    bool syncs; /* set it to have results on the disk before they replace the earlier ones */
} fc_stage;

#define FC_STAGE_INIT                                                                              \
    { .lock = PTHREAD_MUTEX_INITIALIZER }

/* A folder in the making. */
typedef struct fc_staged fc_folder;

/* Says whether the folder at `path` holds nothing but an earlier result.
 * If not, it fails with a message that names the stranger. */
typedef fc_status fc_replaceable(const char *path, fc_error *error);

/* Names a file that is read ("-" is standard input), which no later result may then replace. */
fc_status fc_stage_protect(fc_stage *stage, const char *path, fc_error *error) FC_CHECKED;

/* Opens a file that will become `path`. A stream (see fc_place) is written in place.
 * The caller closes it before publishing. */
fc_status fc_stage_file(fc_stage *stage, const char *path, fc_file *file,
                        fc_error *error) FC_CHECKED;
fc_status fc_stage_folder(fc_stage *stage, const char *path, fc_replaceable *replaceable,
                          fc_folder **folder, fc_error *error) FC_CHECKED;
/* Opens a new file in the folder, for reading too. `name` may lie one folder down: "train/x.npy".
 */
fc_status fc_stage_member(fc_stage *stage, fc_folder *folder, const char *name, fc_file *file,
                          fc_error *error) FC_CHECKED;
/* Adds a whole file to the folder. */
fc_status fc_stage_write(fc_stage *stage, fc_folder *folder, const char *name, fc_buffer *contents,
                         fc_error *error) FC_CHECKED;
/* Where the folder lies until it is published, so that what was written can be read back. */
const char *fc_stage_folder_path(const fc_folder *folder);
/* Opens a nameless file for reading and writing, on the file system where `path` will be. If that
 * is a stream, or NULL, the file is in the temporary folder. */
fc_status fc_stage_scratch(fc_stage *stage, const char *path, fc_file *file,
                           fc_error *error) FC_CHECKED;

/* Puts every result in its place. If one cannot be, the earlier results are put back. */
fc_status fc_stage_publish(fc_stage *stage, fc_error *error) FC_CHECKED;
/* Removes whatever is unpublished or was replaced. Files' names are freed with it. */
void fc_stage_close(fc_stage *stage);
/* The same for a process about to die: it keeps the lock, so that nothing more can be staged. */
void fc_stage_abandon(fc_stage *stage);
