/* The folders that `run` writes: an npy result, or the shares of a split. */
#pragma once

#include "sink/format.h"

#define FC_PASSTHROUGH_FILE "passthrough.csv"
#define FC_TABLE_SUFFIX ".table"

/* Stages the folder. It may replace an earlier one of a run, and nothing else. */
fc_status fc_folder_open(fc_stage *stage, const char *path, fc_folder **folder,
                         fc_error *error) FC_CHECKED;

/* Records what the sinks, which are finished, have written there. */
fc_status fc_folder_finish(const fc_sink *sinks, size_t count, bool are_shares,
                           fc_error *error) FC_CHECKED;
