/* Evaluates the row a step at a time. A run stops at a row's first fault; here every step's is
 * kept, and whatever depends on a faulty step is held back, since its value is only a stand-in. */
#include "tool/explain/explain.h"

#include <inttypes.h>

#include "tool/describe/grid.h"
#include "tool/describe/layout.h"
#include "tool/explain/outputs.h"
#include "tool/explain/values.h"

typedef struct {
    const char *fault;    /* its own */
    const char *waits_on; /* the name of a faulty step that it depends on */
} outcome;

typedef struct {
    const fc_selection *selection;
    const fc_found_row *found;
    bool all;
    fc_arena arena;
    fc_batch batch;
    const char *fault; /* the batch's one */
    const char *first_fault;
    outcome *outcomes; /* [slot] */
    fc_buffer *out;
} explainer;

static bool start_batch(explainer *self) {
    const fc_selection *selection = self->selection;
    const fc_table *table = &self->found->table;
    fc_arena *arena = &self->arena;
    self->outcomes = fc_arena_zeroed(arena, selection->step_count, sizeof *self->outcomes);
    if (!fc_batch_start(&self->batch, 1, selection->cell_count, selection->step_count, arena))
        return false;
    self->batch.faults = &self->fault;
    for (size_t i = 0; !arena->out_of_memory && i < selection->cell_count; i++)
        self->batch.cells[i] =
            fc_table_cells(table, &self->found->record, 1, table->binding->positions[i], arena);
    return !arena->out_of_memory;
}

/* Takes the batch's fault, so that the next step can report its own. */
static const char *take_fault(explainer *self) {
    const char *fault = self->fault;
    if (self->first_fault == NULL)
        self->first_fault = fault;
    self->fault = NULL;
    self->batch.fault_count = 0;
    return fault;
}

static void inherit(const explainer *self, fc_input input, outcome *heir) {
    const outcome *source = &self->outcomes[input.field ? input.field->slot : input.column->slot];
    if (heir->waits_on == NULL)
        heir->waits_on = source->fault != NULL ? fc_input_name(input) : source->waits_on;
}

static bool evaluate_steps(explainer *self) {
    for (size_t slot = 0; slot < self->selection->step_count; slot++) {
        fc_input step = self->selection->steps[slot];
        outcome *result = &self->outcomes[slot];
        for (size_t i = 0; step.column != NULL && i < step.column->input_count; i++)
            inherit(self, step.column->inputs[i], result);
        if (result->waits_on != NULL)
            continue;
        if (!(step.field != NULL ? fc_field_evaluate(step.field, &self->batch)
                                 : fc_column_evaluate(step.column, &self->batch)))
            return false;
        result->fault = take_fault(self);
    }
    return true;
}

/* Returns whether there is no value to write instead. */
static bool write_failure(const outcome *result, fc_buffer *out) {
    if (result->fault != NULL)
        fc_buffer_format(out, "BAD: %s", result->fault);
    else if (result->waits_on != NULL)
        fc_buffer_format(out, "none, since %s is bad", FC_NAME(result->waits_on));
    return result->fault != NULL || result->waits_on != NULL;
}

static void write_step(const explainer *self, size_t slot, fc_buffer *rows) {
    const fc_field *field = self->selection->steps[slot].field;
    const fc_column *column = self->selection->steps[slot].column;
    if (field != NULL) {
        fc_buffer_format(rows, "%s\t%s\t", FC_PATH(field->name),
                         field->is_time ? "time" : FC_KIND_NAMES[field->kind]);
        fc_write_cells(field, &self->batch, self->all, rows);
    } else {
        fc_buffer_format(rows, "%s\t%s\t", FC_PATH(column->name), column->type->name);
        fc_write_inputs(column, rows);
    }
    fc_buffer_add(rows, "\t");
    bool has_value = !write_failure(&self->outcomes[slot], rows);
    if (has_value && field != NULL)
        fc_write_field_value(field, &self->batch, self->all, rows);
    else if (has_value)
        fc_write_column_value(column, &self->batch, self->all, rows);
    fc_buffer_add(rows, "\n");
}

static void write_steps(const explainer *self, bool of_fields) {
    const fc_selection *selection = self->selection;
    size_t count = 0;
    for (size_t slot = 0; slot < selection->step_count; slot++)
        count += (selection->steps[slot].field != NULL) == of_fields;
    fc_buffer rows = {0};
    fc_buffer_add(&rows,
                  of_fields ? "field\tdtype\tcell\tvalue\n" : "column\ttype\treads\tvalue\n");
    for (size_t slot = 0, i = 0; slot < selection->step_count; slot++)
        if ((selection->steps[slot].field != NULL) == of_fields &&
            (fc_grid_shows(i++, count, self->all, "", &rows) || self->outcomes[slot].fault != NULL))
            write_step(self, slot, &rows);
    fc_buffer_add(self->out, of_fields ? "\nfields\n" : "\ncolumns\n");
    fc_grid_write(&rows, "  ", "llll", self->out);
}

static bool explain_output(explainer *self, const fc_output *output) {
    outcome result = {0};
    fc_block block;
    for (size_t i = 0; i < output->column_count; i++)
        inherit(self, (fc_input){.column = output->columns[i].column}, &result);
    if (result.waits_on == NULL && !output->type->evaluate(output, &self->batch, &block))
        return false;
    result.fault = take_fault(self);
    fc_buffer_format(self->out, "\noutput %s: ", output->name);
    if (write_failure(&result, self->out)) {
        fc_buffer_add(self->out, "\n");
        return true;
    }
    fc_buffer_format(self->out, "%s, %s%s%s\n", output->type->name, FC_DTYPE_NAMES[output->dtype],
                     output->is_fixed ? " " : "", output->is_fixed ? FC_SHAPE(&output->shape) : "");
    fc_write_block(output, &block, self->all, self->out);
    return true;
}

static bool explain_cells(explainer *self) {
    if (!start_batch(self) || !evaluate_steps(self))
        return false;
    write_steps(self, true);
    write_steps(self, false);
    for (size_t i = 0; i < self->selection->output_count; i++)
        if (!explain_output(self, self->selection->outputs[i]))
            return false;
    return !self->arena.out_of_memory;
}

/* Sets the cells as they stand beside the names, which shows where the two part ways. */
static void explain_malformed(explainer *self) {
    const fc_table *table = &self->found->table;
    const fc_record *record = self->found->record;
    fc_names names = table->dialect->name_count > 0
                         ? (fc_names){table->dialect->names, table->dialect->name_count}
                         : table->binding->header;
    size_t count = FC_MAX(names.count, record->cell_count);
    fc_buffer rows = {0};
    fc_buffer_add(&rows, "place\tname\tcell\n");
    for (size_t i = 0; i < count; i++) {
        if (!fc_grid_shows(i, count, self->all, "", &rows))
            continue;
        fc_buffer_format(
            &rows, "%zu\t%s\t%s\n", i + 1, i < names.count ? FC_QUOTE(names.names[i]) : "(none)",
            i < record->cell_count
                ? FC_QUOTE(fc_record_span(&table->scan, table->text.data, record, i, i + 1))
                : "(none)");
    }
    fc_buffer_add(self->out, "\ncells\n");
    fc_grid_write(&rows, "  ", "rll", self->out);
    self->first_fault = self->found->why.message;
}

static fc_status explain_found(explainer *self, fc_error *error) {
    const fc_found_row *found = self->found;
    fc_buffer_format(self->out, "row %" PRIu64 ", at %s:%" PRIu64 "\n", found->row,
                     FC_PATH(found->chunk.name), found->line);
    if (found->is_malformed)
        explain_malformed(self);
    else if (!explain_cells(self))
        return fc_fail_memory(error);
    return self->first_fault != NULL ? fc_fail_at_row(found, self->first_fault, error) : FC_OK;
}

fc_status fc_explain(const fc_plan *plan, const fc_row_query *query, bool all, fc_buffer *out,
                     fc_error *error) {
    fc_found_row found = {0};
    explainer self = {&plan->selection, &found, all, .out = out};
    fc_status status = fc_find_row(plan, query, &found, error);
    if (status == FC_OK)
        status = explain_found(&self, error);
    fc_arena_free(&self.arena);
    fc_found_row_free(&found);
    return status;
}
