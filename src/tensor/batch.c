#include "tensor/batch.h"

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
