/* One pass of a program over some of a frame's rows. */
#include "model/field/coded.h"
#include "model/memo.h"
#include "model/pass.h"

_Static_assert(FC_WINDOW_ROWS *FC_MAX_ROW_IDS <= UINT32_MAX, "a value's offsets have 32 bits");

static bool pull(const fc_pass *self, size_t slot) {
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

/* A field that takes its words from a dictionary needs no values, except in a trace. */
static bool pull_cells(const fc_pass *self, const fc_node *node) {
    fc_batch *batch = &self->rows->batch;
    const fc_frame *frame = self->frame;
    for (size_t i = 0; i < node->cell_count; i++) {
        const size_t slot = batch->slots.of_cells[node->cells[i]];
        if (frame->entries != NULL && batch->coded[slot].entries == NULL &&
            fc_may_take_entries(node))
            batch->coded[slot] =
                frame->entries(frame->self, slot, self->row_numbers, batch->rows, batch->arena);
        if ((self->outcomes != NULL || fc_coded_of(node, batch) == NULL) && !pull(self, slot))
            return false;
    }
    return true;
}

/* Whoever wants to know what a default stands for, or to show a cell, needs the values. */
static bool takes_numbers(const fc_pass *self, const fc_node *node) {
    fc_batch *batch = &self->rows->batch;
    const fc_frame *frame = self->frame;
    fc_value given;
    return frame->numbers != NULL && self->outcomes == NULL && !self->program->keeps_cells &&
           fc_may_take_numbers(node) &&
           frame->numbers(frame->self, batch->slots.of_cells[node->cells[0]], self->row_numbers,
                          batch->rows, batch->arena, &given) &&
           fc_value_of_numbers(fc_field_of(node), &given, batch, fc_value_of(node, batch));
}

/* Gives a typed cell its texts, for those who copy it. */
static bool spell(const fc_pass *self, size_t slot) {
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
static bool is_held_back(const fc_pass *self, size_t place, const fc_node *input) {
    const fc_outcome *source = &self->outcomes[fc_slot_of(self->program, input)];
    self->outcomes[place].waits_on = source->fault != NULL ? input : source->waits_on;
    return self->outcomes[place].waits_on != NULL;
}

/* In a trace, takes the row's fault so that the next step can report its own. */
static void note_outcome(const fc_pass *self, size_t place) {
    if (self->outcomes == NULL)
        return;
    self->outcomes[place].fault = self->rows->batch.faults[0];
    self->rows->batch.faults[0] = NULL;
}

bool fc_run_kernel(const fc_node *node, fc_batch *batch) {
    bool stands_in = batch->slots.stands_in && node->needs_stand_in;
    batch->node = node->name;
    return (stands_in ? node->type->stand_in : node->type->evaluate)(node, batch,
                                                                     fc_value_of(node, batch));
}

static bool evaluate_step(const fc_pass *self, size_t slot) {
    const fc_node *node = self->program->steps[slot];
    fc_batch *batch = &self->rows->batch;
    if (self->program->is_spared != NULL && self->program->is_spared[slot])
        return true;
    for (size_t i = 0; self->outcomes != NULL && i < node->input_count; i++)
        if (is_held_back(self, slot, node->inputs[i]))
            return true;
    if (takes_numbers(self, node))
        return true;
    if (!pull_cells(self, node))
        return false;
    if (!(node->memo != NULL && fc_memo_serves(node, batch)
              ? fc_memo_recall(node, batch, &batch->values[slot])
              : fc_run_kernel(node, batch)))
        return false;
    if (fc_is_column(node))
        fc_column_tally(node, batch);
    note_outcome(self, slot);
    return true;
}

static bool evaluate_output(const fc_pass *self, size_t number) {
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

static bool copy_named_cell(const fc_pass *self, size_t slot) {
    const fc_joined_cell *joined = fc_joined_cell_in(self->program, slot);
    fc_batch *batch = &self->rows->batch;
    if (joined != NULL)
        return (batch->cells[slot] = fc_joined_cells(joined->join, joined->cell, batch)) != NULL;
    return pull(self, slot) && (self->frame->values == NULL || spell(self, slot));
}

static size_t cell_count(const fc_program *program) {
    return (program->whole != NULL ? program->whole : program)->cell_count;
}

bool fc_start_batch(const fc_program *program, size_t rows, fc_arena *arena, fc_batch *batch) {
    *batch =
        (fc_batch){rows,
                   arena,
                   .slots = program->slots,
                   .cells = fc_arena_zeroed(arena, cell_count(program), sizeof(fc_text *)),
                   .values = fc_arena_zeroed(arena, program->step_count, sizeof(fc_value)),
                   .tallies = fc_arena_zeroed(arena, program->step_count, sizeof(fc_tally)),
                   .fingerprints = fc_arena_zeroed(arena, program->step_count, sizeof(uint64_t *)),
                   .faults = fc_arena_zeroed(arena, rows, sizeof(fc_fault *))};
    return !arena->over_limit && !arena->out_of_memory;
}

bool fc_run_pass(fc_window *window, const fc_pass *self, size_t count) {
    const fc_program *program = self->program;
    fc_arena *arena = &window->values;
    fc_batch *batch = &self->rows->batch;
    self->rows->blocks = fc_arena_alloc(arena, program->output_count, sizeof(fc_block));
    bool ok = fc_start_batch(program, count, arena, batch);
    batch->simd = window->simd;
    batch->is_ascii = self->frame->is_ascii;
    batch->lacks_odd_ends = self->frame->lacks_odd_ends;
    if (ok && self->frame->values != NULL)
        ok = (batch->typed = fc_arena_zeroed(arena, cell_count(program), sizeof(void *))) != NULL;
    if (ok && self->frame->entries != NULL)
        ok = (batch->coded = fc_arena_zeroed(arena, cell_count(program), sizeof(fc_coded))) != NULL;
    for (size_t slot = 0; ok && slot < program->step_count; slot++)
        ok = evaluate_step(self, slot);
    batch->node = NULL;
    for (size_t i = 0; ok && i < program->named_count; i++)
        ok = copy_named_cell(self, program->named_cells[i]);
    for (size_t i = 0; ok && i < program->output_count; i++)
        ok = evaluate_output(self, i);
    batch->node = NULL;
    for (size_t slot = 0; ok && batch->fault_count > 0 && slot < program->step_count; slot++)
        if (fc_is_join(program->steps[slot]) && self->outcomes == NULL)
            fc_join_explain_faults(program->steps[slot], batch);
    if (ok && window->vet != NULL && program->whole == NULL)
        window->vet(window->vet_context, self->rows);
    return ok && !arena->over_limit && !arena->out_of_memory;
}
