/* The description for people. */
#include "base/settings.h"
#include "model/output/entries.h"
#include "tool/common/grid.h"
#include "tool/common/layout.h"
#include "tool/describe/describe.h"
#include "tool/describe/parse_spec.h"
#include "json/writer.h"

#define SIZE(size) ((size) == FC_UNFITTED ? "?" : FC_GROUPED(size))

/* The first ids' names and the last's, for a column whose ids have any. */
static void write_id_names(const fc_node *column, fc_buffer *out) {
    enum { MOST_SHOWN = 4 };
    const fc_node *source = fc_id_source(column);
    int64_t count = fc_known_ids(column);
    if (count <= 0 || !source->type->names_ids)
        return;
    for (int64_t id = 0; id < FC_MIN(count, MOST_SHOWN) - 1; id++) {
        fc_write_id_name(column, id, "", out);
        fc_buffer_add(out, ", ");
    }
    fc_write_id_name(column, count - 1, count > MOST_SHOWN ? "..., " : "", out);
}

static void write_output_heading(const fc_output *output, fc_buffer *out) {
    int64_t width = fc_known_output_width(output);
    int64_t bytes = fc_bytes_per_row(output);
    fc_buffer_format(out, "output %s: %s", output->name, output->type->name);
    if (!fc_output_is_ragged(output))
        fc_buffer_format(out, ", %s slot%s%s", SIZE(width), fc_plural((uint64_t)width),
                         fc_output_is_sequence(output) ? " a step" : "");
    fc_buffer_format(out, ", %s byte%s a row", SIZE(bytes), fc_plural((uint64_t)bytes));
    if (!output->is_fixed)
        fc_buffer_format(out, " and %s an entry", SIZE(fc_bytes_per_entry(output)));
    fc_buffer_add(out, "\n");
}

static void write_content(const fc_output *output, const fc_node *column, fc_buffer *out) {
    if (output->holds_ids)
        fc_buffer_format(out, "ids below %s", SIZE(fc_known_ids(column)));
    else if (fc_column_is_one_hot(column))
        fc_buffer_add(out, column->is_weighted ? "a weight for each id" : "a count for each id");
    else
        fc_buffer_add(out, column->type->role == FC_ROLE_NUMERIC ? "numbers" : "an embedding");
}

static void write_output(const fc_output *output, bool all, fc_buffer *out) {
    write_output_heading(output, out);
    fc_buffer rows = {0};
    for (const fc_part *part = output->parts; part < output->parts + output->part_count; part++) {
        fc_buffer_format(&rows, "tensor %s%s\t%s\t", output->name, part->suffix,
                         FC_DTYPE_NAMES[part->dtype]);
        fc_write_tensor_shape(output, part, &(fc_size_words){"N", "N + 1", "entries", "?"}, &rows);
        fc_buffer_add(&rows, "\n");
    }
    fc_grid_write(&rows, "  ", "lll", out);
    fc_buffer_add(&rows, "slots\tcolumn\tholds\n");
    int64_t offset = 0;
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_placement *placement = &output->columns[i];
        const fc_node *column = placement->column;
        if (fc_grid_shows(i, output->column_count, all, "", &rows)) {
            if (fc_output_is_ragged(output))
                fc_buffer_add(&rows, "all");
            else
                fc_write_slots(offset, fc_known_width(output, placement), &rows);
            fc_buffer_format(&rows, "\t%s\t", FC_PATH(column->name));
            write_content(output, column, &rows);
            fc_buffer_add(&rows, "\n");
        }
        offset = fc_known_end(output, placement, offset);
    }
    fc_grid_write(&rows, "  ", "lll", out);
    fc_buffer_add(out, "\n");
}

static void write_columns(const fc_program *needed, bool all, fc_buffer *out) {
    const fc_model *model = needed->model;
    fc_buffer rows = {0};
    fc_buffer_add(&rows, "column\ttype\treads\tids\n");
    for (size_t i = 0; i < model->column_count; i++) {
        const fc_node *column = model->columns[i];
        if (!fc_grid_shows(i, model->column_count, all, "", &rows))
            continue;
        int64_t ids = fc_known_ids(column);
        fc_buffer_format(&rows, "%s\t%s\t", FC_PATH(column->name), column->type->name);
        fc_write_inputs(column, &rows);
        fc_buffer_format(&rows, "\t%s\t", ids == 0 ? "" : SIZE(ids));
        bool is_needed = fc_slot_of(needed, column) != FC_NO_SLOT;
        if (!is_needed || column->awaits_fit)
            fc_buffer_add(&rows, is_needed ? "(awaits fit)" : "(in no output)");
        else if (fc_id_source(column) == column)
            write_id_names(column, &rows);
        fc_buffer_add(&rows, "\n");
    }
    fc_buffer_add(out, "columns\n");
    fc_grid_write(&rows, "  ", "lllrl", out);
}

static void write_joins(const fc_model *model, fc_buffer *out) {
    fc_buffer rows = {0};
    fc_buffer_add(&rows, "join\ton\trows\tfile\n");
    for (size_t i = 0; i < model->join_count; i++) {
        const fc_join *join = fc_join_of(model->joins[i]);
        fc_buffer_format(&rows, "%s\t", FC_PATH(join->node.name));
        fc_write_inputs(&join->node, &rows);
        fc_buffer_format(&rows, "\t%s\t%s\n", FC_GROUPED(join->table.rows), FC_PATH(join->path));
    }
    fc_buffer_add(out, "\njoins\n");
    fc_grid_write(&rows, "  ", "llrl", out);
}

static void write_raw_record(const fc_model *model, fc_buffer *out) {
    int64_t bytes = fc_raw_record_bytes(model);
    if (bytes == 0)
        return;
    fc_buffer_format(out, "\nraw record: %s byte%s\n", SIZE(bytes), fc_plural((uint64_t)bytes));
    if (bytes == FC_UNFITTED)
        return;
    const char *before = "  np.dtype([";
    for (const fc_output *output = model->outputs; output < model->outputs + model->output_count;
         output++) {
        for (size_t i = 0; output->is_fixed && i < output->part_count; i++, before = ", ") {
            const fc_part *part = &output->parts[i];
            fc_buffer_format(out, "%s(\"%s%s\", \"%s\"", before, output->name, part->suffix,
                             FC_DTYPES[part->dtype].numpy);
            if (part->role == FC_PART_VALUES && output->shape.rank > 0) {
                fc_buffer_add(out, ", ");
                fc_write_tuple(&output->shape, out);
            }
            fc_buffer_add(out, ")");
        }
    }
    fc_buffer_add(out, "])\n");
}

static void write_parse_spec(const fc_parsed_features *spec, bool all, fc_buffer *out) {
    fc_buffer_format(out, "\nparse spec, for the records of run %s tfrecord %s\n  {\n",
                     FC_SETTINGS.format_in_brief, FC_SETTINGS.fields);
    for (size_t i = 0; i < spec->count; i++) {
        const fc_node *field = spec->sorted[i].field;
        if (!fc_grid_shows(i, spec->count, all, "      # ", out))
            continue;
        fc_buffer_add(out, "      ");
        fc_json_write_string(out, fc_text_of(field->name));
        fc_buffer_add(out, ": ");
        fc_feature_write_python(&spec->sorted[i], out);
        fc_buffer_add(out, field->kind == FC_KIND_FLOAT64
                               ? ",  # tf.train.Example cannot hold float64\n"
                               : ",\n");
    }
    fc_buffer_add(out, "  }\n");
}

fc_status fc_describe_text(const fc_model *model, bool all, fc_buffer *out, fc_error *error) {
    fc_program needed = {0};
    const fc_parsed_features *spec = NULL;
    fc_status status = fc_parse_spec_make(&needed, model, &spec, error);
    if (status == FC_OK) {
        if (fc_awaits_fit(model))
            fc_buffer_add(out, "The spec awaits featcol fit, which settles each \"?\".\n\n");
        for (size_t i = 0; i < model->output_count; i++)
            write_output(&model->outputs[i], all, out);
        write_columns(&needed, all, out);
        if (model->join_count > 0)
            write_joins(model, out);
        write_raw_record(model, out);
        write_parse_spec(spec, all, out);
    }
    fc_program_free(&needed);
    return status;
}
