/* Results that are folders: how one is told from a folder of the user's own files. */
#ifndef FEATCOL_FORMAT_FOLDER_H
#define FEATCOL_FORMAT_FOLDER_H

#include "format/format.h"

#define FC_PASSTHROUGH_FILE "passthrough.csv"

/* Accepts an npy result, or the shares of a split. An fc_replaceable. */
fc_status fc_folder_holds_only_result(const char *path, fc_error *error);

/* Lists the sinks' files in a hidden one. Nothing else would tell a share named train.csv from a
 * file that must never be replaced. */
fc_status fc_folder_list_shares(const fc_sink *sinks, size_t count, fc_error *error) FC_CHECKED;

#endif
