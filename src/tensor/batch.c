#include "tensor/batch.h"

bool fc_batch_spread(fc_batch *batch, const fc_value *layout, bool is_single, fc_value *value) {
    const fc_value own = *value;
    const size_t size = fc_kind_size(own.kind);
    char *items = fc_batch_zeroed(batch, layout->count, size);
    uint8_t *missing = fc_batch_alloc(batch, layout->count, 1);
    if (items == NULL || missing == NULL)
        return false;
    for (size_t row = 0, to = 0; row < batch->rows; row++) {
        const size_t length = fc_value_length(layout, row);
        const bool fits = is_single || fc_value_length(&own, row) == length;
        for (size_t i = 0; i < length; i++, to++) {
            size_t from = fc_value_start(&own, row) + (is_single ? 0 : i);
            missing[to] = !fits || fc_value_is_missing(&own, from);
            if (fits)
                memcpy(items + to * size, (const char *)own.items + from * size, size);
        }
    }
    *value = fc_value_like(layout, own.kind, items);
    value->missing = missing;
    return true;
}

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
