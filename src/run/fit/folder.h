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

enum { FC_MEMBER_NAME_BYTES = FC_FILE_NAME_BYTES + 8 };
/* The name of a column's file in the folder. Returns `out`. */
char *fc_member_name(const char *column, const char *ending, char out[FC_MEMBER_NAME_BYTES]);
#define FC_MEMBER_NAME(column, ending)                                                             \
    fc_member_name(column, ending, (char[FC_MEMBER_NAME_BYTES]){0})

/* Stages the folder. It may replace an earlier fitted one, and nothing else. */
fc_status fc_fitted_open(fc_fit_target *target, fc_stage *stage, const char *path,
                         fc_error *error) FC_CHECKED;
/* Copies the tables that the model has read, and has the spec name the copies. */
fc_status fc_fitted_copy_tables(const fc_fit_target *target, fc_rewrite *rewrite,
                                const fc_model *model, fc_error *error) FC_CHECKED;
/* Copies the files that the columns name and did not learn from beside the spec at `spec_path`,
 * and then writes the spec as `name`, and the record. */
fc_status fc_fitted_write(const fc_fit_target *target, fc_rewrite *rewrite, const char *spec_path,
                          const char *name, fc_error *error) FC_CHECKED;
