#include "tensor/batch.h"

const fc_fault *fc_fault_copy(fc_fault fault, fc_arena *arena) {
    fc_fault *copy = fc_arena_alloc(arena, 1, sizeof *copy);
    if (copy == NULL || (fault.reason = fc_arena_copy(arena, fc_text_of(fault.reason))) == NULL)
        return NULL;
    *copy = fault;
    return copy;
}

fc_status fc_fail_with_fault(fc_error *error, const fc_fault *fault, fc_location where) {
    fc_error_set(error, FC_BAD_DATA, FC_CAUSE, FC_CAUSE_ARGS(fault->reason, fault->cause_size));
    error->code = fault->code;
    error->where = where;
    error->where.node = fault->node;
    return FC_BAD_DATA;
}

void fc_batch_reject(fc_batch *batch, size_t row, const char *code, const char *format, ...) {
    static const fc_fault UNWORDED = {"", NULL, "", 0};
    if (batch->owners != NULL)
        row = batch->owners[row];
    if (batch->faults[row] != NULL)
        return;
    char reason[FC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    size_t cause_size = fc_word_message(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const fc_fault *fault =
        fc_fault_copy((fc_fault){code, batch->node, reason, cause_size}, batch->arena);
    /* The arena remembers a refusal, and the evaluator then drops the whole attempt. */
    batch->faults[row] = fault != NULL ? fault : &UNWORDED;
    batch->fault_count++;
}
