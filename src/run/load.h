/* Specs that lie in files. */
#pragma once

#include "model/model.h"

/* Reads what a spec names from the file system. */
extern const fc_loader FC_FILE_LOADER;

/* Appends the text of the spec at `path`, or enough of it to be over the limit. */
fc_status fc_read_spec(const char *path, fc_buffer *text, fc_error *error) FC_CHECKED;
/* fc_model_compile for the file at `path`. */
fc_status fc_model_load(fc_model *model, const char *path, fc_overrides overrides,
                        fc_diagnostics *diagnostics, fc_error *error) FC_CHECKED;
