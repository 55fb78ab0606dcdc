/* Tensors that stay in memory, for a caller in the same process. Random tables are not among them.
 */
#pragma once

#include "model/evaluate.h"

/* All zeros may be freed. It may be moved, and used again without allocating. */
typedef struct {
    const fc_program *program;
    fc_arena arena;
    featcol_tensor *tensors; /* valid from fc_memory_finish until the next change */
    size_t count;
    uint64_t rows;
    struct fc_memory_lane *lanes;
} fc_memory;

/* Starts one without rows. Returns false if memory ran out. */
bool fc_memory_start(fc_memory *memory, const fc_program *program) FC_CHECKED;
void fc_memory_clear(fc_memory *memory);
/* Returns the bytes that it then holds. A failure shows when it is finished. */
size_t fc_memory_add(fc_memory *memory, const fc_rows *rows);
/* Settles the tensors. It must be cleared before more is added. */
fc_status fc_memory_finish(fc_memory *memory, fc_error *error) FC_CHECKED;
void fc_memory_free(fc_memory *memory);
