#include "model/evaluate.h"

/* What the values of a window may weigh, unless it is a single row. */
#define VALUE_BYTES (2 * FC_MIB)

_Static_assert(FC_WINDOW_ROWS *FC_MAX_ROW_IDS <= UINT32_MAX, "a value's offsets have 32 bits");

/* One pass of the program over some of a frame's rows. */
typedef struct {
    const fc_program *program;
    const fc_frame *frame;
    const uint32_t *row_numbers;
    fc_rows *rows;
    fc_outcome *outcomes; /* NULL unless it is a trace */
} pass;

static bool pull(const pass *self, size_t slot) {
    fc_batch *batch = &self->rows->batch;
    const fc_frame *frame = self->frame;
    if (frame->values != NULL) {
        if (batch->typed[slot] == NULL)
            batch->typed[slot] =
                frame->values(frame->self, slot, self->row_numbers, batch->rows, batch->arena);
        return batch->typed[slot] != NULL;
    }
    if (batch->cells[slot] == NULL)
        batch->cells[slot] =
            frame->cells(frame->self, slot, self->row_numbers, batch->rows, batch->arena);
    return batch->cells[slot] != NULL;
}

/* Gives a typed cell its texts, for those who copy it. */
static bool spell(const pass *self, size_t slot) {
    fc_batch *batch = &self->rows->batch;
    fc_text *texts = fc_batch_alloc(batch, batch->rows, sizeof *texts);
    for (size_t row = 0; texts != NULL && row < batch->rows; row++) {
        const featcol_value *value = &batch->typed[slot][row];
        if ((texts[row] = fc_spell(value, FC_MAX_RECORD_BYTES, batch->arena)).data == NULL)
            return false;
        if (texts[row].size > FC_MAX_RECORD_BYTES || value->kind == FEATCOL_IS_UNREADABLE)
            fc_batch_reject(batch, row, "bad-cell", "the value of %s %s",
                            FC_QUOTE(self->program->cells[slot]),
                            value->kind == FEATCOL_IS_UNREADABLE
                                ? fc_text_show(fc_text_in(value), false, (char[256]){0}, 256)
                                : "is over the limit of 16 MiB");
    }
    return (batch->cells[slot] = texts) != NULL;
}

/* Whether a trace holds something back, since the value of its input is only a placeholder. */
static bool is_held_back(const pass *self, size_t place, const fc_node *input) {
    const fc_outcome *source = &self->outcomes[fc_slot_of(self->program, input)];
    self->outcomes[place].waits_on = source->fault != NULL ? input : source->waits_on;
    return self->outcomes[place].waits_on != NULL;
}

/* In a trace, takes the row's fault so that the next step can report its own. */
static void note_outcome(const pass *self, size_t place) {
    if (self->outcomes == NULL)
        return;
    self->outcomes[place].fault = self->rows->batch.faults[0];
    self->rows->batch.faults[0] = NULL;
}

static bool evaluate_step(const pass *self, size_t slot) {
    const fc_node *node = self->program->steps[slot];
    fc_batch *batch = &self->rows->batch;
    for (size_t i = 0; self->outcomes != NULL && i < node->input_count; i++)
        if (is_held_back(self, slot, node->inputs[i]))
            return true;
    for (size_t i = 0; i < node->cell_count; i++)
        if (!pull(self, batch->slots.of_cells[node->cells[i]]))
            return false;
    batch->node = node->name;
    bool stands_in = batch->slots.stands_in && node->needs_stand_in;
    if (!(stands_in ? node->type->stand_in : node->type->evaluate)(node, batch,
                                                                   &batch->values[slot]))
        return false;
    if (!fc_is_field(node))
        fc_column_tally(node, batch);
    note_outcome(self, slot);
    return true;
}

static bool evaluate_output(const pass *self, size_t number) {
    const fc_output *output = self->program->outputs[number];
    size_t place = self->program->step_count + number;
    for (size_t i = 0; self->outcomes != NULL && i < output->column_count; i++)
        if (is_held_back(self, place, output->columns[i].column))
            return true;
    self->rows->batch.node = output->name;
    if (!output->type->evaluate(output, &self->rows->batch, &self->rows->blocks[number]))
        return false;
    note_outcome(self, place);
    return true;
}

static bool evaluate_rows(fc_window *window, const pass *self, size_t count) {
    const fc_program *program = self->program;
    fc_arena *arena = &window->values;
    self->rows->batch =
        (fc_batch){count,
                   arena,
                   window->simd,
                   self->frame->is_ascii,
                   program->slots,
                   .cells = fc_arena_zeroed(arena, program->cell_count, sizeof(fc_text *)),
                   .values = fc_arena_zeroed(arena, program->step_count, sizeof(fc_value)),
                   .tallies = fc_arena_zeroed(arena, program->step_count, sizeof(fc_tally)),
                   .fingerprints = fc_arena_zeroed(arena, program->step_count, sizeof(uint64_t *)),
                   .faults = fc_arena_zeroed(arena, count, sizeof(fc_fault *)),
                   .lacks_odd_ends = self->frame->lacks_odd_ends};
    self->rows->blocks = fc_arena_alloc(arena, program->output_count, sizeof(fc_block));
    if (self->frame->values != NULL && (self->rows->batch.typed = fc_arena_zeroed(
                                            arena, program->cell_count, sizeof(void *))) == NULL)
        return false;
    bool ok = !arena->over_limit && !arena->out_of_memory;
    for (size_t slot = 0; ok && slot < program->step_count; slot++)
        ok = evaluate_step(self, slot);
    self->rows->batch.node = NULL;
    for (size_t i = 0; ok && i < program->named_count; i++)
        ok = pull(self, program->named_cells[i]) &&
             (self->frame->values == NULL || spell(self, program->named_cells[i]));
    for (size_t i = 0; ok && i < program->output_count; i++)
        ok = evaluate_output(self, i);
    self->rows->batch.node = NULL;
    if (ok && window->vet != NULL)
        window->vet(window->vet_context, self->rows);
    return ok && !arena->over_limit && !arena->out_of_memory;
}

static bool hash_rows(fc_window *window, const fc_frame *frame, size_t count, uint64_t *hashes) {
    uint32_t rows[FC_WINDOW_ROWS];
    for (size_t i = 0; i < count; i++) {
        rows[i] = (uint32_t)(window->end + i);
        hashes[i] = window->split.seed;
    }
    return count == 0 ||
           frame->hash(frame->self, window->split.cell, rows, count, &window->reasons, hashes);
}

static uint32_t share_of(const fc_split *split, uint64_t hash) {
    double fraction = (double)(hash >> 11) * 0x1p-53;
    uint32_t share = 0;
    while (share + 1 < split->count && fraction >= split->ends[share])
        share++;
    return share;
}

/* Adds the next `count` rows, and takes those that are wanted off `most_rows`. */
static bool add_sound_rows(fc_window *window, const fc_frame *frame, size_t count,
                           uint64_t *most_rows) {
    const bool splits = window->split.count > 1;
    uint64_t hashes[FC_WINDOW_ROWS];
    if (splits && !hash_rows(window, frame, count, hashes))
        return false;
    fc_entry *entry = &window->entries[window->count];
    for (size_t i = 0; i < count; i++) {
        *entry = (fc_entry){(uint32_t)(window->end + i),
                            splits ? share_of(&window->split, hashes[i]) : 0};
        entry += entry->share == 0 || !window->split.first_only;
    }
    *most_rows -= (size_t)(entry - window->entries) - window->count;
    window->count = (size_t)(entry - window->entries);
    window->end += count;
    return true;
}

static bool add_odd_row(fc_window *window, const fc_odd_row *odd) {
    uint32_t row = (uint32_t)window->end++;
    if (odd->kind < FC_ROW_BAD) {
        window->left_out[odd->kind]++;
        return true;
    }
    const fc_fault *fault = fc_fault_copy(
        (fc_fault){odd->why.code, NULL, odd->why.message, odd->why.cause_size}, &window->reasons);
    window->entries[window->count++] = (fc_entry){row, .fault = fault};
    window->is_fatal = odd->kind == FC_ROW_FATAL;
    return fault != NULL;
}

static bool collect(fc_window *window, const fc_frame *frame, size_t start, uint64_t most_rows) {
    fc_arena_reset(&window->reasons, VALUE_BYTES);
    memset(window->left_out, 0, sizeof window->left_out);
    window->is_fatal = false;
    window->count = 0;
    window->end = start;
    while (!window->is_fatal) {
        size_t most =
            FC_MIN(FC_MIN(frame->rows - window->end, window->size - window->count), most_rows);
        if (most == 0)
            break;
        fc_odd_row odd;
        size_t sound =
            frame->sift != NULL ? frame->sift(frame->self, window->end, most, &odd) : most;
        if (!add_sound_rows(window, frame, sound, &most_rows) ||
            (sound < most && !add_odd_row(window, &odd)))
            return false;
    }
    return true;
}

/* Evaluates the share's rows that are not yet known to be bad, and notes those that prove so. */
static bool evaluate_share(fc_window *window, const fc_frame *frame, size_t share,
                           bool *found_faults) {
    uint32_t numbers[FC_WINDOW_ROWS];
    fc_entry *entries[FC_WINDOW_ROWS];
    size_t count = 0;
    for (fc_entry *entry = window->entries; entry < window->entries + window->count; entry++) {
        numbers[count] = entry->row;
        entries[count] = entry;
        count += entry->fault == NULL && entry->share == share;
    }
    fc_rows *rows = &window->shares[share];
    if (count == 0)
        return true;
    if (!evaluate_rows(window, &(pass){window->program, frame, numbers, rows}, count))
        return false;
    const fc_fault **faults = rows->batch.faults;
    for (size_t row = 0; rows->batch.fault_count > 0 && row < count; row++)
        if (faults[row] != NULL &&
            (entries[row]->fault = fc_fault_copy(*faults[row], &window->reasons)) == NULL)
            return false;
    *found_faults |= rows->batch.fault_count > 0;
    return true;
}

static void cut_at_excess_fault(fc_window *window, uint64_t allowed) {
    for (size_t i = 0; i + 1 < window->count; i++) {
        if (window->entries[i].fault != NULL && allowed-- == 0) {
            window->count = i + 1;
            window->is_fatal = false;
        }
    }
}

static bool evaluate_good_rows(fc_window *window, const fc_frame *frame, uint64_t allowed_errors) {
    size_t share_count = fc_share_count(&window->split);
    /* A program of very many columns needs more than usual for a useful number of rows. */
    size_t limit = VALUE_BYTES + window->program->step_count * 256;
    window->values.limit = window->count > 1 ? limit : 0;
    for (bool found_faults = true; found_faults;) {
        found_faults = false;
        cut_at_excess_fault(window, allowed_errors);
        fc_arena_reset(&window->values, 4 * limit);
        window->shares = fc_arena_zeroed(&window->values, share_count, sizeof(fc_rows));
        for (size_t share = 0; share < share_count; share++)
            if (window->shares == NULL || !evaluate_share(window, frame, share, &found_faults))
                return false;
    }
    if (window->values.used < limit / 3 && window->count == window->size)
        window->size = FC_MIN(2 * window->size, FC_WINDOW_ROWS);
    return true;
}

fc_status fc_evaluate(fc_window *window, const fc_frame *frame, size_t start, fc_budget budget,
                      fc_error *error) {
    if (window->size == 0)
        window->size = FC_WINDOW_ROWS;
    while (collect(window, frame, start, budget.rows)) {
        if (evaluate_good_rows(window, frame, budget.errors))
            return FC_OK;
        if (!window->values.over_limit)
            break;
        window->size = FC_MAX(window->count / 2, 1);
    }
    return fc_fail_memory(error);
}

fc_status fc_trace(fc_window *window, const fc_frame *frame, uint32_t row, fc_rows *rows,
                   fc_outcome **outcomes, fc_error *error) {
    const fc_program *program = window->program;
    window->values.limit = 0;
    fc_arena_reset(&window->values, VALUE_BYTES);
    *outcomes = fc_arena_zeroed(&window->values, program->step_count + program->output_count,
                                sizeof **outcomes);
    return *outcomes != NULL &&
                   evaluate_rows(window, &(pass){program, frame, &row, rows, *outcomes}, 1)
               ? FC_OK
               : fc_fail_memory(error);
}

void fc_window_free(fc_window *window) {
    fc_arena_free(&window->values);
    fc_arena_free(&window->reasons);
}
