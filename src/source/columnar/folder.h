/* Folders of Parquet or Arrow files, as Spark and others write them. */
#pragma once

#include "source/inputs.h"
#include "tensor/typed.h"

/* Puts the files beneath each folder among the paths in its place, and sets `folders`. */
fc_status fc_expand_folders(fc_inputs *inputs, fc_arena *arena, fc_error *error) FC_CHECKED;

/* A column that a folder such as day=3/ gives to all the rows beneath it. */
typedef struct {
    fc_text name;
    featcol_value value; /* a text or a null */
} fc_partition;

/* Those between a path's named folder and its file. Running out of memory shows in the arena. */
size_t fc_partitions_of(const fc_inputs *inputs, size_t path, fc_arena *arena,
                        fc_partition **partitions);
