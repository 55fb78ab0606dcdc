/* Holds stored tensors against their manifest. */
#pragma once

#include "tool/inspect/store.h"

/* Whether `name` is the tensor `wanted` or a part of that output. NULL wants all. */
bool fc_is_wanted_tensor(const char *name, const char *wanted);

/* Writes a line for each wanted tensor, and fails with FC_BAD_DATA if one is missing or has another
 * dtype, shape or checksum. */
fc_status fc_store_verify(const fc_store *store, const char *wanted, fc_buffer *out,
                          fc_error *error) FC_CHECKED;
