/* The description for programs. It shares its names with the manifest, and leaves nothing out. */
#include <inttypes.h>

#include "tool/describe/describe.h"
#include "tool/describe/layout.h"
#include "tool/describe/parse_spec.h"
#include "json/write.h"

enum { DESCRIPTION_VERSION = 1 };

static void write_key(size_t index, const char *name, fc_buffer *out) {
    fc_buffer_add(out, index > 0 ? ",\n    " : "\n    ");
    fc_json_write_string(out, fc_text_of(name));
    fc_buffer_add(out, ": ");
}

/* A member after the first. */
static void write_size(const char *name, int64_t size, fc_buffer *out) {
    if (size == FC_UNFITTED)
        fc_buffer_format(out, ", \"%s\": null", name);
    else
        fc_buffer_format(out, ", \"%s\": %" PRId64, name, size);
}

static void write_output(const fc_output *output, fc_buffer *out) {
    fc_buffer_format(out, "{\"type\": \"%s\"", output->type->name);
    write_size("width", fc_known_output_width(output), out);
    write_size("bytes_per_row", fc_bytes_per_row(output), out);
    write_size("bytes_per_entry", fc_bytes_per_entry(output), out);
    fc_buffer_add(out, ", \"tensors\": {");
    for (size_t i = 0; i < output->part_count; i++) {
        const fc_part *part = &output->parts[i];
        fc_buffer_format(out,
                         "%s\n      \"%s%s\": {\"dtype\": \"%s\", \"shape\": ", i > 0 ? "," : "",
                         output->name, part->suffix, FC_DTYPE_NAMES[part->dtype]);
        fc_write_tensor_shape(output, part, &(fc_size_words){"null", "null", "null", "null"}, out);
        fc_buffer_add(out, "}");
    }
    fc_buffer_add(out, "\n    }, \"columns\": [");
    int64_t offset = 0;
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_placement *placement = &output->columns[i];
        fc_buffer_format(out, "%s\n      {\"name\": ", i > 0 ? "," : "");
        fc_json_write_string(out, fc_text_of(placement->column->name));
        write_size("offset", offset, out);
        write_size("width", fc_known_width(output, placement), out);
        fc_buffer_add(out, "}");
        offset = fc_known_end(output, placement, offset);
    }
    fc_buffer_add(out, "\n    ]}");
}

static void write_column(const fc_column *column, bool is_needed, fc_buffer *out) {
    fc_buffer_format(out, "{\"type\": \"%s\", \"reads\": [", column->type->name);
    for (size_t i = 0; i < column->input_count; i++) {
        fc_buffer_format(out, "%s{\"%s\": ", i > 0 ? ", " : "",
                         column->inputs[i].field != NULL ? "field" : "column");
        fc_json_write_string(out, fc_text_of(fc_input_name(column->inputs[i])));
        fc_buffer_add(out, "}");
    }
    fc_buffer_add(out, "]");
    if (fc_known_ids(column) != 0)
        write_size("num_ids", fc_known_ids(column), out);
    fc_buffer_format(out, ", \"used\": %s, \"awaits_fit\": %s}", is_needed ? "true" : "false",
                     column->awaits_fit ? "true" : "false");
}

static void write_raw_record(const fc_plan *plan, fc_buffer *out) {
    int64_t bytes = fc_raw_record_bytes(plan);
    if (bytes == 0 || bytes == FC_UNFITTED) {
        fc_buffer_add(out, "null");
        return;
    }
    fc_buffer_format(out, "{\"bytes\": %" PRId64 ", \"dtype\": ", bytes);
    fc_write_raw_dtype(plan, false, out);
    fc_buffer_add(out, "}");
}

static void write_description(const fc_plan *plan, const fc_parse_spec *spec, fc_buffer *out) {
    fc_buffer_format(out, "{\n  \"format_version\": %d,\n  \"awaits_fit\": %s,\n  \"files\": [",
                     DESCRIPTION_VERSION, fc_awaits_fit(plan) ? "true" : "false");
    for (size_t i = 0; i < plan->file_count; i++) {
        fc_buffer_add(out, i > 0 ? ", " : "");
        fc_json_write_string(out, fc_text_of(plan->files[i]));
    }
    fc_buffer_add(out, "],\n  \"outputs\": {");
    for (size_t i = 0; i < plan->output_count; i++) {
        write_key(i, plan->outputs[i].name, out);
        write_output(&plan->outputs[i], out);
    }
    fc_buffer_add(out, "\n  },\n  \"columns\": {");
    for (size_t i = 0; i < plan->column_count; i++) {
        write_key(i, plan->columns[i]->name, out);
        write_column(plan->columns[i], spec->is_needed[i], out);
    }
    fc_buffer_add(out, "\n  },\n  \"raw\": ");
    write_raw_record(plan, out);
    fc_buffer_add(out, ",\n  \"parse_spec\": {");
    for (size_t i = 0; i < spec->count; i++) {
        write_key(i, spec->features[i].field->name, out);
        fc_feature_write_json(&spec->features[i], out);
    }
    fc_buffer_add(out, "\n  }\n}\n");
}

fc_status fc_describe_json(const fc_plan *plan, fc_buffer *out, fc_error *error) {
    fc_parse_spec spec = {0};
    fc_status status = fc_parse_spec_make(&spec, plan, error);
    if (status == FC_OK)
        write_description(plan, &spec, out);
    fc_parse_spec_free(&spec);
    return status;
}
