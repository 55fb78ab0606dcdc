/* A fitted folder: the spec, and every file that it names. */
#ifndef FEATCOL_FIT_FOLDER_H
#define FEATCOL_FIT_FOLDER_H

#include "fit/rewrite.h"

#define FC_FITTED_SPEC "spec.json"
/* What a merge writes instead, if the spec needs a second round. */
#define FC_UNFINISHED_SPEC "unfinished.json"
#define FC_VOCABULARY_ENDING ".txt"

/* A member of a column that names a file. */
typedef struct {
    const char *member;
    const char *ending;
} fc_file_member;

/* Ends with zeros. */
extern const fc_file_member FC_FILE_MEMBERS[];

enum { FC_MEMBER_NAME_BYTES = FC_FILE_NAME_BYTES + 8 };
/* The name of a column's file in the folder. Returns `out`. */
char *fc_member_name(const char *column, const char *ending, char out[FC_MEMBER_NAME_BYTES]);
#define FC_MEMBER_NAME(column, ending)                                                             \
    fc_member_name(column, ending, (char[FC_MEMBER_NAME_BYTES]){0})

/* Stages the folder. It may replace an earlier fitted one, and nothing else. */
fc_status fc_fitted_open(fc_fit_target *target, fc_stage *stage, const char *path,
                         fc_error *error) FC_CHECKED;
/* Copies the files that the columns name and did not learn from beside the spec at `spec_path`,
 * and then writes the spec as `name`, and the record. */
fc_status fc_fitted_write(const fc_fit_target *target, fc_rewrite *rewrite, const char *spec_path,
                          const char *name, fc_error *error) FC_CHECKED;

#endif
