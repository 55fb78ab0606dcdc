#include "tool/explain/outputs.h"

#include <inttypes.h>

#include "model/output/entries.h"
#include "sink/slots.h"
#include "tool/common/decimal.h"
#include "tool/common/grid.h"
#include "tool/common/layout.h"
#include "tool/explain/values.h"

typedef struct {
    const fc_output *output;
    const fc_block *block;
    bool all;
    int64_t step; /* of a sequence; -1 in other outputs */
    fc_buffer rows;
} block_writer;

static void begin_line(block_writer *self, int64_t offset, int64_t width) {
    if (self->step >= 0)
        fc_buffer_format(&self->rows, "%" PRId64 ",", self->step);
    fc_write_slots(offset, width, &self->rows);
    fc_buffer_add(&self->rows, "\t");
}

/* A line for one slot, which is counted from the column's first. */
static void write_slot(block_writer *self, const fc_placement *placement, int64_t slot,
                       size_t element) {
    fc_buffer name = {0};
    fc_slot_name_in_column(self->output, placement->column, slot, &name);
    begin_line(self, placement->offset + slot, 1);
    fc_buffer_format(&self->rows, "%s\t%s\n",
                     fc_text_show(fc_buffer_text(&name), false, (char[160]){0}, 160),
                     FC_ELEMENT(self->output->dtype, self->block->values, element));
    self->rows.failed |= name.failed;
    fc_buffer_free(&name);
}

static void write_elements(block_writer *self, fc_dtype dtype, const void *elements, size_t first,
                           size_t count) {
    for (size_t i = 0; fc_list_goes_on(i, count, self->all, &self->rows); i++)
        fc_buffer_add(&self->rows, FC_ELEMENT(dtype, elements, first + i));
    fc_buffer_add(&self->rows, "\n");
}

static bool is_left_out(const block_writer *self, size_t element) {
    return self->block->indices == NULL &&
           fc_element_float64(self->output->dtype, self->block->values, element) == 0;
}

/* The column has the block's elements from `first` up to `end`. */
static void write_column(block_writer *self, const fc_placement *placement, size_t first,
                         size_t end) {
    const int64_t *indices = self->block->indices;
    const char *name = placement->column->name;
    bool is_one_hot = !self->output->holds_ids && fc_column_is_one_hot(placement->column);
    if (!is_one_hot && (int64_t)(end - first) == placement->width) {
        begin_line(self, placement->offset, placement->width);
        fc_buffer_format(&self->rows, "%s\t", FC_PATH(name));
        if (placement->width > 1)
            write_elements(self, self->output->dtype, self->block->values, first, end - first);
        else
            fc_buffer_format(&self->rows, "%s\n",
                             FC_ELEMENT(self->output->dtype, self->block->values, first));
        return;
    }
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += !is_left_out(self, i);
    for (size_t i = first, shown = 0; i < end; i++)
        if (!is_left_out(self, i) && fc_grid_shows(shown++, count, self->all, "", &self->rows))
            write_slot(self, placement,
                       indices != NULL ? indices[i] - placement->offset : (int64_t)(i - first), i);
    if (count == 0) {
        begin_line(self, placement->offset, placement->width);
        fc_buffer_format(&self->rows, "%s\t%s\n", FC_PATH(name), indices ? "no entry" : "all 0");
    }
}

/* One dense or sparse row, or one step, that begins at element `first`. */
static void write_columns(block_writer *self, size_t first) {
    const fc_output *output = self->output;
    const fc_block *block = self->block;
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_placement *placement = &output->columns[i];
        size_t end = block->indices != NULL ? first : first + (size_t)placement->width;
        while (block->indices != NULL && end < block->count &&
               block->indices[end] < placement->offset + placement->width)
            end++;
        if (fc_grid_shows(i, output->column_count, self->all, "", &self->rows))
            write_column(self, placement, first, end);
        first = end;
    }
}

static void write_padding(block_writer *self, int64_t first_step, int64_t steps) {
    if (steps == 0)
        return;
    fc_write_slots(first_step, steps, &self->rows);
    fc_buffer_format(&self->rows, "\t(padding)\t%s\n",
                     FC_ELEMENT(self->output->dtype, self->output->pad_element, 0));
}

static void write_sequence(block_writer *self) {
    const fc_output *output = self->output;
    int64_t kept = self->block->lengths[0];
    int64_t padding = output->sequence.length - kept;
    int64_t first = output->sequence.pad == FC_PAD_LEFT ? padding : 0;
    fc_buffer_add(&self->rows,
                  output->holds_ids ? "steps\tholds\tvalue\n" : "step,slots\tholds\tvalue\n");
    write_padding(self, 0, first);
    if (output->holds_ids && kept > 0) {
        begin_line(self, first, kept);
        fc_buffer_format(&self->rows, "%s\t", FC_PATH(output->columns[0].column->name));
        write_elements(self, output->dtype, self->block->values, (size_t)first, (size_t)kept);
    }
    for (int64_t i = 0; !output->holds_ids && i < kept; i++) {
        self->step = first + i;
        if (fc_grid_shows((size_t)i, (size_t)kept, self->all, "", &self->rows))
            write_columns(self, (size_t)(self->step * output->width));
    }
    if (output->sequence.pad == FC_PAD_RIGHT)
        write_padding(self, kept, padding);
    fc_buffer_format(&self->rows, "\t%s.length\t%" PRId64 "\n", output->name, kept);
}

static void write_ragged(block_writer *self) {
    const fc_block *block = self->block;
    fc_buffer_add(&self->rows, "values\t");
    write_elements(self, self->output->dtype, block->values, 0, block->count);
    if (block->weights != NULL) {
        fc_buffer_add(&self->rows, "weights\t");
        write_elements(self, FC_FLOAT32, block->weights, 0, block->count);
    }
}

void fc_write_block(const fc_output *output, const fc_block *block, bool all, fc_buffer *out) {
    block_writer self = {output, block, all, .step = -1};
    if (block->lengths != NULL) {
        write_sequence(&self);
    } else if (output->is_fixed || block->indices != NULL) {
        fc_buffer_add(&self.rows, "slots\tholds\tvalue\n");
        write_columns(&self, 0);
    } else {
        write_ragged(&self);
    }
    fc_grid_write(&self.rows, "  ", "lll", out);
}
