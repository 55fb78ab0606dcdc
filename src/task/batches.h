/* A run whose rows stay in memory, and are handed to the caller in order. */
#pragma once

#include "sink/memory.h"
#include "task/run.h"

/* Some rows. All zeros is an empty one, and may be freed. */
typedef struct {
    fc_memory tensors;
    fc_buffer copied; /* for each row and copied cell: a size_t, and that many bytes */
} fc_load;

void fc_load_free(fc_load *load);

/* Called in order, on any thread, with rows that are finished. It may keep them, by leaving
 * in their place a load that is empty or that it was given earlier. */
typedef fc_status fc_load_taker(void *context, fc_load *load, fc_error *error);

/* In place of fc_run_write. Of a split it gives the share that the settings name. */
fc_status fc_run_in_memory(fc_run *run, fc_load_taker *take, void *context,
                           fc_error *error) FC_CHECKED;
