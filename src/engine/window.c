#include "engine/window.h"

#include "base/hash.h"

/* What the values of a window may weigh, unless it is a single row. */
#define VALUE_BYTES (2 * FC_MIB)

static bool keep_reason(fc_window *window, fc_window_entry *entry, const char *reason) {
    entry->fault = fc_arena_copy(&window->reasons, fc_text_of(reason));
    return entry->fault != NULL;
}

static bool find_share(fc_window *window, fc_window_entry *entry) {
    const fc_split *split = &window->job->split;
    const fc_table *table = window->table;
    bool is_keyed = split->cell != SIZE_MAX;
    const uint32_t *order =
        is_keyed ? &table->binding->positions[split->cell] : table->binding->order;
    uint64_t hash = split->seed;
    for (size_t i = 0; i < (is_keyed ? 1 : entry->record->cell_count); i++) {
        size_t at = order != NULL ? order[i] : i;
        fc_text cell = fc_record_span(&table->scan, table->text.data, entry->record, at, at + 1);
        cell = fc_cell_content(&table->binding->syntax, cell, &window->reasons);
        if (cell.data == NULL)
            return false;
        hash = fc_xxh3(cell.data, cell.size, hash);
    }
    double fraction = (double)(hash >> 11) * 0x1p-53;
    while (entry->share + 1 < split->count && fraction >= split->ends[entry->share])
        entry->share++;
    return true;
}

static bool collect(fc_window *window, size_t start, uint64_t most_rows) {
    const fc_table *table = window->table;
    const fc_record *records = fc_scan_records(&table->scan);
    const size_t record_count = fc_scan_record_count(&table->scan);
    const bool splits = window->job->split.count > 1;
    fc_arena_reset(&window->reasons, VALUE_BYTES);
    memset(window->passed, 0, sizeof window->passed);
    window->is_fatal = false;
    size_t count = 0;
    size_t at = start;
    for (; at < record_count && count < window->size && most_rows > 0 && !window->is_fatal; at++) {
        fc_error why;
        int kind = fc_table_classify(table, &records[at], &why);
        if (kind < FC_PASSED_KINDS) {
            window->passed[kind]++;
            continue;
        }
        fc_window_entry *entry = &window->entries[count];
        *entry = (fc_window_entry){.record = &records[at]};
        if (kind != FC_ROW_DATA ? !keep_reason(window, entry, why.message)
                                : splits && !find_share(window, entry))
            return false;
        window->is_fatal = kind == FC_ROW_FATAL;
        bool is_wanted = entry->share == 0 || !window->job->split.first_only;
        count += is_wanted;
        most_rows -= is_wanted && kind == FC_ROW_DATA;
    }
    window->count = count;
    window->end = at;
    return true;
}

static bool gather(const fc_table *table, const fc_record *const *records, size_t cell,
                   fc_batch *batch) {
    if (batch->cells[cell] == NULL)
        batch->cells[cell] = fc_table_cells(table, records, batch->rows,
                                            table->binding->positions[cell], batch->arena);
    return batch->cells[cell] != NULL;
}

static bool evaluate_plan(const fc_selection *selection, const fc_table *table,
                          const fc_record *const *records, fc_rows *rows) {
    fc_batch *batch = &rows->batch;
    for (const fc_input *step = selection->steps; step < selection->steps + selection->step_count;
         step++) {
        for (size_t i = 0; step->field != NULL && i < step->field->from_count; i++)
            if (!gather(table, records, step->field->cells[i], batch))
                return false;
        if (!(step->field != NULL ? fc_field_evaluate(step->field, batch)
                                  : fc_column_evaluate(step->column, batch)))
            return false;
    }
    for (size_t cell = 0; cell < selection->cell_count; cell++)
        if (!gather(table, records, cell, batch))
            return false;
    for (size_t i = 0; i < selection->output_count; i++)
        if (!selection->outputs[i]->type->evaluate(selection->outputs[i], batch, &rows->blocks[i]))
            return false;
    return true;
}

static bool start_rows(fc_window *window, size_t count, fc_rows *rows) {
    const fc_selection *selection = &window->job->plan->selection;
    fc_arena *arena = &window->values;
    if (!fc_batch_start(&rows->batch, count, selection->cell_count, selection->step_count, arena))
        return false;
    rows->batch.simd = window->job->simd;
    rows->batch.is_ascii = !window->table->scan.has_non_ascii;
    rows->blocks = fc_arena_alloc(arena, selection->output_count, sizeof(fc_block));
    return rows->blocks != NULL;
}

/* Evaluates the share's rows that are not yet known to be bad, and notes those that prove so. */
static bool evaluate_share(fc_window *window, size_t share, bool *found_faults) {
    const fc_record *records[FC_WINDOW_RECORDS];
    fc_window_entry *entries[FC_WINDOW_RECORDS];
    size_t count = 0;
    for (fc_window_entry *entry = window->entries; entry < window->entries + window->count;
         entry++) {
        records[count] = entry->record;
        entries[count] = entry;
        count += entry->fault == NULL && entry->share == share;
    }
    fc_rows *rows = &window->shares[share];
    if (count == 0)
        return true;
    if (!start_rows(window, count, rows) ||
        !evaluate_plan(&window->job->plan->selection, window->table, records, rows))
        return false;
    if (window->consumer->vet != NULL)
        window->consumer->vet(window->consumer->self, rows);
    for (size_t row = 0; rows->batch.fault_count > 0 && row < count; row++)
        if (rows->batch.faults[row] != NULL &&
            !keep_reason(window, entries[row], rows->batch.faults[row]))
            return false;
    *found_faults |= rows->batch.fault_count > 0;
    return !window->values.over_limit && !window->values.out_of_memory;
}

static void cut_at_excess_fault(fc_window *window, uint64_t allowed) {
    for (size_t i = 0; i + 1 < window->count; i++) {
        if (window->entries[i].fault != NULL && allowed-- == 0) {
            window->count = i + 1;
            window->is_fatal = false;
        }
    }
}

static bool evaluate_good_rows(fc_window *window, uint64_t allowed_errors) {
    size_t share_count = fc_share_count(window->job);
    /* A plan of very many columns needs more than usual for a useful number of rows. */
    size_t limit = VALUE_BYTES + window->job->plan->selection.step_count * 256;
    window->values.limit = window->count > 1 ? limit : 0;
    for (bool found_faults = true; found_faults;) {
        found_faults = false;
        cut_at_excess_fault(window, allowed_errors);
        fc_arena_reset(&window->values, 4 * limit);
        window->shares = fc_arena_zeroed(&window->values, share_count, sizeof(fc_rows));
        for (size_t share = 0; share < share_count; share++)
            if (window->shares == NULL || !evaluate_share(window, share, &found_faults))
                return false;
    }
    if (window->values.used < limit / 3 && window->count == window->size)
        window->size = FC_MIN(2 * window->size, FC_WINDOW_RECORDS);
    return true;
}

fc_status fc_window_evaluate(fc_window *window, size_t start, fc_budget budget, fc_error *error) {
    if (window->size == 0)
        window->size = FC_WINDOW_RECORDS;
    while (collect(window, start, budget.rows)) {
        if (evaluate_good_rows(window, budget.errors))
            return FC_OK;
        if (!window->values.over_limit)
            break;
        window->size = FC_MAX(window->count / 2, 1);
    }
    return fc_fail_memory(error);
}

void fc_window_free(fc_window *window) {
    fc_arena_free(&window->values);
    fc_arena_free(&window->reasons);
}
