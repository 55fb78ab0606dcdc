/* A join's table, read by the CSV source on the caller's thread, for a loader's `read_table`. */
#pragma once

#include "model/model.h"

/* From the file system, a chunk at a time. */
fc_status fc_stream_table(const fc_loader *loader, const fc_table_request *request,
                          fc_error *error) FC_CHECKED;
/* From what the loader's `read` gives. */
fc_status fc_read_whole_table(const fc_loader *loader, const fc_table_request *request,
                              fc_error *error) FC_CHECKED;
/* For a loader that holds the file open. It is read from its start. */
fc_status fc_stream_open_table(int descriptor, const fc_table_request *request,
                               fc_error *error) FC_CHECKED;
