/* Drafts the spec for feature columns that TensorFlow serialized. */
#pragma once

#include "tool/common/draft.h"
#include "json/diagnostics.h"

enum { FC_IMPORT_DEFAULT_LENGTH = 100 };

/* What feature columns leave to the input pipeline. */
typedef struct {
    const char *path;      /* "-" is standard input */
    const char *names;     /* the cells of a file without a header, with commas between; or NULL */
    const char *lists;     /* likewise, the features that have any number of values */
    const char *separator; /* between the values in a cell */
    uint64_t length;       /* of sequences; 0 if not given */
} fc_import_options;

/* Leaves the spec in the draft's `text`. Fails with FC_BAD_SPEC and an empty message if `faults`
 * has any. Free both whatever the outcome. */
fc_status fc_import(const fc_import_options *options, fc_draft *draft, fc_diagnostics *faults,
                    fc_error *error) FC_CHECKED;
