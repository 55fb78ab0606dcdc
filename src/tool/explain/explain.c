
#include "tool/explain/explain.h"

#include <inttypes.h>

#include "tool/common/grid.h"
#include "tool/common/layout.h"
#include "tool/explain/outputs.h"
#include "tool/explain/values.h"

typedef struct {
    const fc_program *program;
    fc_found_row found;
    bool all;
    fc_window window;
    fc_rows rows;
    fc_outcome *outcomes;
    fc_buffer *out;
} explainer;

/* Returns whether there is no value to write instead. */
static bool write_failure(const fc_outcome *result, fc_buffer *out) {
    if (result->fault != NULL)
        fc_buffer_format(out, "BAD: %s", result->fault->reason);
    else if (result->waits_on != NULL)
        fc_buffer_format(out, "none, since %s is bad", FC_NAME(result->waits_on->name));
    return result->fault != NULL || result->waits_on != NULL;
}

static void write_step(const explainer *self, size_t slot, fc_buffer *rows) {
    const fc_node *node = self->program->steps[slot];
    const fc_field *field = fc_is_field(node) ? fc_field_of(node) : NULL;
    const fc_batch *batch = &self->rows.batch;
    fc_buffer_format(rows, "%s\t%s\t", FC_PATH(node->name),
                     field != NULL ? fc_field_dtype(field) : node->type->name);
    if (field != NULL && self->outcomes[slot].waits_on == NULL)
        fc_write_cells(field, batch, self->all, rows);
    else
        fc_write_inputs(node, rows);
    fc_buffer_add(rows, "\t");
    if (!write_failure(&self->outcomes[slot], rows))
        fc_write_value(node, batch, self->all, rows);
    fc_buffer_add(rows, "\n");
}

static void write_steps(const explainer *self, const char *title, bool (*belongs)(const fc_node *),
                        const char *heading) {
    const fc_program *program = self->program;
    size_t count = 0;
    for (size_t slot = 0; slot < program->step_count; slot++)
        count += belongs(program->steps[slot]);
    fc_buffer rows = {0};
    fc_buffer_add(&rows, heading);
    for (size_t slot = 0, i = 0; slot < program->step_count; slot++)
        if (belongs(program->steps[slot]) &&
            (fc_grid_shows(i++, count, self->all, "", &rows) || self->outcomes[slot].fault != NULL))
            write_step(self, slot, &rows);
    fc_buffer_format(self->out, "\n%s\n", title);
    fc_grid_write(&rows, "  ", "llll", self->out);
}

static void write_output(const explainer *self, size_t number) {
    const fc_output *output = self->program->outputs[number];
    fc_buffer_format(self->out, "\noutput %s: ", output->name);
    if (write_failure(&self->outcomes[self->program->step_count + number], self->out)) {
        fc_buffer_add(self->out, "\n");
        return;
    }
    fc_buffer_format(self->out, "%s, %s%s%s\n", output->type->name, FC_DTYPE_NAMES[output->dtype],
                     output->is_fixed ? " " : "", output->is_fixed ? FC_SHAPE(&output->shape) : "");
    fc_write_block(output, &self->rows.blocks[number], self->all, self->out);
}

static fc_status explain_sound(explainer *self, fc_error *error) {
    const fc_program *program = self->program;
    FC_TRY(fc_trace(&self->window, &self->found.frame, self->found.row, &self->rows,
                    &self->outcomes, error));
    write_steps(self, "fields", fc_is_field, "field\tdtype\tcell\tvalue\n");
    if (program->model->join_count > 0)
        write_steps(self, "joins", fc_is_join, "join\ttype\ton\trow\n");
    write_steps(self, "columns", fc_is_column, "column\ttype\treads\tvalue\n");
    for (size_t i = 0; i < program->output_count; i++)
        write_output(self, i);
    if (self->window.values.out_of_memory)
        return fc_fail_memory(error);
    for (size_t i = 0; i < program->step_count + program->output_count; i++)
        if (self->outcomes[i].fault != NULL)
            return fc_fail_with_fault(error, self->outcomes[i].fault, self->found.where);
    return FC_OK;
}

/* Sets the cells as they stand beside the names, which shows where the two part ways. */
static fc_status explain_malformed(explainer *self, fc_error *error) {
    fc_found_row *found = &self->found;
    fc_names names;
    fc_names cells;
    if (!found->type->take_apart(found->part, found->row, &found->arena, &names, &cells))
        return fc_fail_memory(error);
    size_t count = FC_MAX(names.count, cells.count);
    fc_buffer rows = {0};
    fc_buffer_add(&rows, "place\tname\tcell\n");
    for (size_t i = 0; i < count; i++) {
        if (!fc_grid_shows(i, count, self->all, "", &rows))
            continue;
        fc_buffer_format(&rows, "%zu\t%s\t%s\n", i + 1,
                         i < names.count ? FC_QUOTE(names.names[i]) : "(none)",
                         i < cells.count ? FC_QUOTE(cells.names[i]) : "(none)");
    }
    fc_buffer_add(self->out, "\ncells\n");
    fc_grid_write(&rows, "  ", "rll", self->out);
    *error = found->odd.why;
    error->where = found->where;
    return FC_BAD_DATA;
}

fc_status fc_explain(const fc_program *program, const fc_row_query *query, bool all, fc_buffer *out,
                     fc_error *error) {
    explainer self = {program, {query}, all, {program, query->simd}, .out = out};
    const fc_location *where = &self.found.where;
    fc_status status = fc_find_row(program, &self.found, error);
    if (status == FC_OK) {
        fc_buffer_format(out, "row %" PRIu64 ", at %s:%s%" PRIu64 "\n", where->row,
                         FC_PATH(where->file), where->line > 0 ? "" : " row ",
                         FC_MAX(where->line, where->row_in_file));
        status =
            self.found.is_sound ? explain_sound(&self, error) : explain_malformed(&self, error);
    }
    if (status != FC_OK)
        fc_error_absorb_place(error);
    fc_window_free(&self.window);
    fc_found_row_free(&self.found);
    return status;
}
