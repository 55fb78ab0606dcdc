/* A join's table, read by the CSV source on the caller's thread. Both are a loader's `read_table`.
 */
#pragma once

#include "model/model.h"

/* From the file system, a chunk at a time. */
fc_status fc_stream_table(const fc_loader *loader, const fc_table_request *request,
                          fc_error *error) FC_CHECKED;
/* From what the loader's `read` gives. */
fc_status fc_read_whole_table(const fc_loader *loader, const fc_table_request *request,
                              fc_error *error) FC_CHECKED;
