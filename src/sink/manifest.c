#include "sink/manifest.h"

#include "base/figures.h"
#include "json/writer.h"

static void write_tensor(const fc_tensor *tensor, fc_json_writer *tensors) {
    fc_json_writer entry = fc_json_open_object(tensors, tensor->name, FC_JSON_INLINE);
    fc_json_put_string(&entry, "dtype", FC_DTYPE_NAMES[tensor->dtype]);
    fc_json_put_shape(&entry, "shape", &tensor->shape);
    fc_json_put_string(&entry, "xxh3", FC_HEX(tensor->xxh3));
    fc_json_close(&entry);
}

static void write_output(const fc_output *output, fc_json_writer *outputs) {
    fc_json_writer entry = fc_json_open_object(outputs, output->name, FC_JSON_INLINE);
    fc_json_put_string(&entry, "type", output->type->name);
    fc_json_writer columns = fc_json_open_array(&entry, "columns", FC_JSON_LINES);
    for (const fc_placement *at = output->columns; at < output->columns + output->column_count;
         at++) {
        fc_json_writer column = fc_json_open_object(&columns, NULL, FC_JSON_INLINE);
        fc_json_put_string(&column, "name", at->column->name);
        fc_json_put_integer(&column, "offset", at->offset);
        fc_json_put_integer(&column, "width", at->width);
        fc_json_close(&column);
    }
    fc_json_close(&columns);
    fc_json_close(&entry);
}

static void write_column(const fc_node *column, const fc_tally *tally, fc_json_writer *columns) {
    fc_json_writer entry = fc_json_open_object(columns, column->name, FC_JSON_INLINE);
    if (column->num_ids > 0)
        fc_json_put_integer(&entry, "num_ids", column->num_ids);
    fc_json_put_count(&entry, "missing", tally->missing);
    fc_json_put_count(&entry, "oov", tally->oov);
    fc_json_close(&entry);
}

void fc_manifest_write(const fc_tensor_set *set, const fc_totals *totals, fc_buffer *out) {
    const fc_program *program = set->program;
    fc_json_writer top = fc_json_open_object(&(fc_json_writer){out}, NULL, FC_JSON_LINES);
    fc_json_put_integer(&top, "format_version", FC_FORMAT_VERSION);
    fc_json_put_count(&top, "rows", totals->rows);
    fc_json_put_count(&top, "skipped", totals->skipped);
    fc_json_put_string(&top, "spec_hash", FC_HEX(program->model->hash));
    fc_json_writer part = fc_json_open_object(&top, "tensors", FC_JSON_LINES);
    for (size_t i = 0; i < set->count; i++)
        write_tensor(&set->tensors[i], &part);
    fc_json_close(&part);
    part = fc_json_open_object(&top, "outputs", FC_JSON_LINES);
    for (size_t i = 0; i < program->output_count; i++)
        write_output(program->outputs[i], &part);
    fc_json_close(&part);
    part = fc_json_open_object(&top, "columns", FC_JSON_LINES);
    for (size_t i = 0; i < program->step_count; i++)
        if (fc_is_column(program->steps[i]))
            write_column(program->steps[i],
                         &totals->tallies[fc_slot_of(program, fc_id_source(program->steps[i]))],
                         &part);
    fc_json_close(&part);
    fc_json_end(&top);
}
