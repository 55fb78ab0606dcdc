#include "tensor/batch.h"

bool fc_batch_start(fc_batch *batch, size_t rows, size_t cells, size_t slots, fc_arena *arena) {
    *batch = (fc_batch){
        .rows = rows,
        .arena = arena,
        .cells = fc_arena_zeroed(arena, cells, sizeof(fc_text *)),
        .values = fc_arena_zeroed(arena, slots, sizeof(fc_value)),
        .tallies = fc_arena_zeroed(arena, slots, sizeof(fc_tally)),
        .fingerprints = fc_arena_zeroed(arena, slots, sizeof(uint64_t *)),
        .faults = fc_arena_zeroed(arena, rows, sizeof(char *)),
    };
    return !arena->over_limit && !arena->out_of_memory;
}

void fc_batch_reject(fc_batch *batch, size_t row, const char *format, ...) {
    if (batch->owners != NULL)
        row = batch->owners[row];
    if (batch->faults[row] != NULL)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *reason = fc_arena_vformat(batch->arena, format, arguments);
    va_end(arguments);
    /* The arena remembers a refusal, and the engine then drops the whole attempt. */
    batch->faults[row] = reason != NULL ? reason : "";
    batch->fault_count++;
}
