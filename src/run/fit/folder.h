/* A fitted folder: the spec, and every file that it names. */
#pragma once

#include "run/fit/rewrite.h"
#include "sink/stage/stage.h"

#define FC_FITTED_SPEC "spec.json"
/* What a merge writes instead, if the spec needs a second round. */
#define FC_UNFINISHED_SPEC "unfinished.json"

/* Where fitted files go. */
typedef struct {
    fc_stage *stage;
    fc_folder *folder;
} fc_fit_target;

/* A file that the caller gave the model's loader, and that may since have changed or gone. */
typedef struct {
    const char *path;
    fc_text contents;
    const char *kept_at; /* if not NULL, the path that has the contents instead */
} fc_held_file;

/* Where a fit finds the files that its spec names. One that is not held is read from its path. */
typedef struct {
    const fc_held_file *held;
    size_t held_count;
    const char *staged; /* the folder with the files of earlier passes, under its hidden name */
} fc_fit_files;

/* Sorts the files by their paths, and borrows them. */
fc_fit_files fc_hold_files(fc_held_file *held, size_t count);

/* Between passes, this stands before the names of learnt files. They are on the stage, while the
 * others still lie beside the spec, perhaps under the same names. No real path begins so. */
#define FC_STAGED "/dev/null/"

fc_loader fc_loader_between_passes(const fc_fit_files *files);
/* For the folder's own spec, all of whose files are on the stage. It reads no table. */
fc_loader fc_loader_of_staged(const fc_fit_files *files);

enum { FC_MEMBER_NAME_BYTES = FC_FILE_NAME_BYTES + 8 };
/* The name of a column's file in the folder. Returns `out`. */
char *fc_member_name(const char *column, const char *ending, char out[FC_MEMBER_NAME_BYTES]);
#define FC_MEMBER_NAME(column, ending)                                                             \
    fc_member_name(column, ending, (char[FC_MEMBER_NAME_BYTES]){0})

/* Stages the folder. It may replace an earlier fitted one, and nothing else. */
fc_status fc_fitted_open(fc_fit_target *target, fc_stage *stage, const char *path,
                         fc_error *error) FC_CHECKED;
/* Copies the model's tables, and the files that its columns name and did not learn. Then writes the
 * spec as `name`, naming the copies, and the record. */
fc_status fc_fitted_write(const fc_fit_target *target, fc_rewrite *rewrite, const fc_model *model,
                          const fc_fit_files *files, const char *name, fc_error *error) FC_CHECKED;
