/* Specs that lie in files. */
#pragma once

#include "model/model.h"

/* Reads what a spec names from the file system. */
extern const fc_loader FC_FILE_LOADER;

/* fc_model_compile for the file at `path`. */
fc_status fc_model_load(fc_model *model, const char *path, fc_overrides overrides,
                        fc_diagnostics *diagnostics, fc_error *error) FC_CHECKED;
