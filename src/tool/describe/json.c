/* The description for programs. It shares its names with the manifest, and leaves nothing out. */
#include <stdio.h>

#include "tool/common/layout.h"
#include "tool/describe/describe.h"
#include "tool/describe/parse_spec.h"

enum { DESCRIPTION_VERSION = 1, TENSOR_NAME_BYTES = 256 };

static void put_size(fc_json_writer *parent, const char *name, int64_t size) {
    if (size == FC_UNFITTED)
        fc_json_put_literal(parent, name, "null");
    else
        fc_json_put_integer(parent, name, size);
}

static const char *tensor_name(const fc_output *output, const fc_part *part,
                               char out[TENSOR_NAME_BYTES]) {
    (void)snprintf(out, TENSOR_NAME_BYTES, "%s%s", output->name, part->suffix);
    return out;
}

static void write_tensor(const fc_output *output, const fc_part *part, fc_json_writer *tensors) {
    fc_json_writer entry = fc_json_open_object(
        tensors, tensor_name(output, part, (char[TENSOR_NAME_BYTES]){0}), FC_JSON_INLINE);
    fc_json_put_string(&entry, "dtype", FC_DTYPE_NAMES[part->dtype]);
    fc_json_put_literal(&entry, "shape", "");
    fc_write_tensor_shape(output, part, &(fc_size_words){"null", "null", "null", "null"},
                          entry.out);
    fc_json_close(&entry);
}

static void write_output(const fc_output *output, fc_json_writer *outputs) {
    fc_json_writer entry = fc_json_open_object(outputs, output->name, FC_JSON_INLINE);
    fc_json_put_string(&entry, "type", output->type->name);
    put_size(&entry, "width", fc_known_output_width(output));
    put_size(&entry, "bytes_per_row", fc_bytes_per_row(output));
    put_size(&entry, "bytes_per_entry", fc_bytes_per_entry(output));
    fc_json_writer list = fc_json_open_object(&entry, "tensors", FC_JSON_LINES);
    for (size_t i = 0; i < output->part_count; i++)
        write_tensor(output, &output->parts[i], &list);
    fc_json_close(&list);
    list = fc_json_open_array(&entry, "columns", FC_JSON_LINES);
    int64_t offset = 0;
    for (const fc_placement *at = output->columns; at < output->columns + output->column_count;
         at++) {
        fc_json_writer column = fc_json_open_object(&list, NULL, FC_JSON_INLINE);
        fc_json_put_string(&column, "name", at->column->name);
        put_size(&column, "offset", offset);
        put_size(&column, "width", fc_known_width(output, at));
        fc_json_close(&column);
        offset = fc_known_end(output, at, offset);
    }
    fc_json_close(&list);
    fc_json_close(&entry);
}

static void write_column(const fc_node *column, const fc_program *needed, fc_json_writer *columns) {
    fc_json_writer entry = fc_json_open_object(columns, column->name, FC_JSON_INLINE);
    fc_json_put_string(&entry, "type", column->type->name);
    fc_json_writer reads = fc_json_open_array(&entry, "reads", FC_JSON_INLINE);
    for (size_t i = 0; i < column->input_count; i++) {
        fc_json_writer input = fc_json_open_object(&reads, NULL, FC_JSON_INLINE);
        fc_json_put_string(&input, fc_node_noun(column->inputs[i]), column->inputs[i]->name);
        fc_json_close(&input);
    }
    fc_json_close(&reads);
    if (fc_known_ids(column) != 0)
        put_size(&entry, "num_ids", fc_known_ids(column));
    fc_json_put_bool(&entry, "used", fc_slot_of(needed, column) != FC_NO_SLOT);
    fc_json_put_bool(&entry, "awaits_fit", column->awaits_fit);
    fc_json_close(&entry);
}

static void write_joins(const fc_model *model, fc_json_writer *top) {
    fc_json_writer joins = fc_json_open_object(top, "joins", FC_JSON_LINES);
    for (size_t i = 0; i < model->join_count; i++) {
        const fc_join *join = fc_join_of(model->joins[i]);
        fc_json_writer entry = fc_json_open_object(&joins, join->node.name, FC_JSON_INLINE);
        fc_json_put_string(&entry, "file", join->path);
        fc_json_put_count(&entry, "rows", join->table.rows);
        fc_json_writer on = fc_json_open_array(&entry, "on", FC_JSON_INLINE);
        for (size_t k = 0; k < join->node.input_count; k++)
            fc_json_put_string(&on, NULL, join->node.inputs[k]->name);
        fc_json_close(&on);
        fc_json_close(&entry);
    }
    fc_json_close(&joins);
}

/* The list that np.dtype takes. */
static void write_raw_dtype(const fc_output *output, fc_json_writer *dtype) {
    for (const fc_part *part = output->parts;
         output->is_fixed && part < output->parts + output->part_count; part++) {
        fc_json_writer entry = fc_json_open_array(dtype, NULL, FC_JSON_INLINE);
        fc_json_put_string(&entry, NULL, tensor_name(output, part, (char[TENSOR_NAME_BYTES]){0}));
        fc_json_put_string(&entry, NULL, FC_DTYPES[part->dtype].numpy);
        if (part->role == FC_PART_VALUES && output->shape.rank > 0)
            fc_json_put_shape(&entry, NULL, &output->shape);
        fc_json_close(&entry);
    }
}

static void write_raw_record(const fc_model *model, fc_json_writer *top) {
    int64_t bytes = fc_raw_record_bytes(model);
    if (bytes == 0 || bytes == FC_UNFITTED) {
        fc_json_put_literal(top, "raw", "null");
        return;
    }
    fc_json_writer raw = fc_json_open_object(top, "raw", FC_JSON_INLINE);
    fc_json_put_integer(&raw, "bytes", bytes);
    fc_json_writer dtype = fc_json_open_array(&raw, "dtype", FC_JSON_INLINE);
    for (size_t i = 0; i < model->output_count; i++)
        write_raw_dtype(&model->outputs[i], &dtype);
    fc_json_close(&dtype);
    fc_json_close(&raw);
}

static void write_description(const fc_program *needed, const fc_parsed_features *spec,
                              fc_buffer *out) {
    const fc_model *model = needed->model;
    fc_json_writer top = fc_json_open_object(&(fc_json_writer){out}, NULL, FC_JSON_LINES);
    fc_json_put_integer(&top, "format_version", DESCRIPTION_VERSION);
    fc_json_put_bool(&top, "awaits_fit", fc_awaits_fit(model));
    fc_json_writer part = fc_json_open_array(&top, "files", FC_JSON_INLINE);
    for (size_t i = 0; i < model->file_count; i++)
        fc_json_put_string(&part, NULL, model->files[i]);
    fc_json_close(&part);
    part = fc_json_open_object(&top, "outputs", FC_JSON_LINES);
    for (size_t i = 0; i < model->output_count; i++)
        write_output(&model->outputs[i], &part);
    fc_json_close(&part);
    part = fc_json_open_object(&top, "columns", FC_JSON_LINES);
    for (size_t i = 0; i < model->column_count; i++)
        write_column(model->columns[i], needed, &part);
    fc_json_close(&part);
    if (model->join_count > 0)
        write_joins(model, &top);
    write_raw_record(model, &top);
    part = fc_json_open_object(&top, "parse_spec", FC_JSON_LINES);
    for (size_t i = 0; i < spec->count; i++)
        fc_feature_write_json(&spec->sorted[i], &part);
    fc_json_close(&part);
    fc_json_end(&top);
}

fc_status fc_describe_json(const fc_model *model, fc_buffer *out, fc_error *error) {
    fc_program needed = {0};
    const fc_parsed_features *spec = NULL;
    fc_status status = fc_parse_spec_make(&needed, model, &spec, error);
    if (status == FC_OK)
        write_description(&needed, spec, out);
    fc_program_free(&needed);
    return status;
}
