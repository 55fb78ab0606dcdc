#include "format/manifest.h"

#include <inttypes.h>

#include "json/write.h"

static void begin_entry(fc_buffer *out, bool is_first, const char *name) {
    fc_buffer_add(out, is_first ? "\n    " : ",\n    ");
    fc_json_write_string(out, fc_text_of(name));
    fc_buffer_add(out, ": {");
}

static void write_tensors(const fc_tensor_set *set, fc_buffer *out) {
    for (size_t i = 0; i < set->count; i++) {
        const fc_tensor *tensor = &set->tensors[i];
        begin_entry(out, i == 0, tensor->name);
        fc_buffer_format(out, "\"dtype\": \"%s\", \"shape\": %s, \"xxh3\": \"%016" PRIx64 "\"}",
                         FC_DTYPE_NAMES[tensor->dtype], FC_SHAPE(&tensor->shape), tensor->xxh3);
    }
}

static void write_outputs(const fc_selection *selection, fc_buffer *out) {
    for (size_t i = 0; i < selection->output_count; i++) {
        const fc_output *output = selection->outputs[i];
        begin_entry(out, i == 0, output->name);
        fc_buffer_format(out, "\"type\": \"%s\", \"columns\": [", output->type->name);
        for (size_t k = 0; k < output->column_count; k++) {
            const fc_placement *placement = &output->columns[k];
            fc_buffer_format(out, "%s\n      {\"name\": ", k > 0 ? "," : "");
            fc_json_write_string(out, fc_text_of(placement->column->name));
            fc_buffer_format(out, ", \"offset\": %" PRId64 ", \"width\": %" PRId64 "}",
                             placement->offset, placement->width);
        }
        fc_buffer_add(out, "\n    ]}");
    }
}

static void write_columns(const fc_selection *selection, const fc_tally *tallies, fc_buffer *out) {
    bool is_first = true;
    for (size_t i = 0; i < selection->step_count; i++) {
        const fc_column *column = selection->steps[i].column;
        if (column == NULL)
            continue;
        begin_entry(out, is_first, column->name);
        is_first = false;
        if (column->num_ids > 0)
            fc_buffer_format(out, "\"num_ids\": %" PRId64 ", ", column->num_ids);
        const fc_tally *tally = &tallies[fc_column_id_source(column)->slot];
        fc_buffer_format(out, "\"missing\": %" PRIu64 ", \"oov\": %" PRIu64 "}", tally->missing,
                         tally->oov);
    }
}

void fc_manifest_write(const fc_tensor_set *set, const fc_totals *totals, fc_buffer *out) {
    fc_buffer_format(out,
                     "{\n  \"format_version\": %d,\n  \"rows\": %" PRIu64
                     ",\n  \"skipped\": %" PRIu64 ",\n  \"spec_hash\": \"%016" PRIx64
                     "\",\n  \"tensors\": {",
                     FC_FORMAT_VERSION, totals->rows, totals->skipped, set->plan->hash);
    write_tensors(set, out);
    fc_buffer_add(out, "\n  },\n  \"outputs\": {");
    write_outputs(&set->plan->selection, out);
    fc_buffer_add(out, "\n  },\n  \"columns\": {");
    write_columns(&set->plan->selection, totals->tallies, out);
    fc_buffer_add(out, "\n  }\n}\n");
}
