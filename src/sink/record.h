/* The hidden file in which a result that is a folder records what was written there. A later
 * command replaces the folder only if the record accounts for all that it holds. */
#pragma once

#include "json/tree.h"

#include "base/names.h"
#include "base/words.h"
#include "sink/stage/stage.h"

#define FC_RECORD_FILE ".featcol.json"

typedef struct {
    const char *command; /* that writes such folders, and alone may replace them */
    /* Files with this ending are hashed whole. Of the others, which hold rows and may be huge,
     * only samples are. */
    const char *precious_ending;
    /* For a folder from before there were records: adds the names of the files that its contents
     * show to be the command's. */
    fc_status (*list_unrecorded)(const char *folder, fc_words *names, fc_error *error);
} fc_folder_kind;

/* Records the files of a finished folder, and of each folder in it. `shares` is empty unless it is
 * a split; a folder's name ends with a slash there. */
fc_status fc_record_write(const fc_folder_kind *kind, fc_stage *stage, fc_folder *folder,
                          fc_names shares, fc_error *error) FC_CHECKED;

/* Fails, and names the entry, unless all in the folder is as the command left it. */
fc_status fc_record_vet(const fc_folder_kind *kind, const char *folder, fc_error *error) FC_CHECKED;

/* For `list_unrecorded`: parses a file of the folder. The tree is NULL if that is absent, no
 * regular file or not JSON. Free the text whatever the outcome. */
fc_status fc_record_read_json(const char *folder, const char *name, fc_buffer *text, fc_json **tree,
                              fc_error *error) FC_CHECKED;
