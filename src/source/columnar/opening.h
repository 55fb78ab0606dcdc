/* Inputs are known by their content. */
#pragma once

#include "arrow/library.h"
#include "source/csv/input.h"

static inline bool fc_is_named_columnar(const char *path) {
    return fc_ends_with(path, ".parquet") || fc_ends_with(path, ".arrow");
}

/* Before the input's first read. */
fc_status fc_kind_of_input(fc_input *input, const char *path, const atomic_bool *stop,
                           fc_columnar *kind, fc_error *error) FC_CHECKED;
fc_status fc_kind_of_file(const char *path, fc_columnar *kind, fc_error *error) FC_CHECKED;

/* Opens the first input as the request's `first`, which the caller closes unless the source has
 * taken it, and gives the source that reads such files. */
fc_status fc_choose_source(const fc_source_request *request, const fc_source_type **type,
                           fc_error *error) FC_CHECKED;
