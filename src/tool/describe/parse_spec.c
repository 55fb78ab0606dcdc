#include "tool/describe/parse_spec.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tool/describe/layout.h"
#include "tool/inspect/decimal.h"

static size_t place_of(const fc_words *names, const char *name) {
    return (size_t)fc_words_find(names, fc_text_of(name));
}

/* A `fill` is a default of the field only if it stands for the field's own value and fits it. */
static bool fills_field(const fc_column *column, const fc_field *field) {
    const fc_numeric_options *options = column->options;
    if (column->type != &FC_NUMERIC || options->expr.count > 0 ||
        options->fill_kind == FC_FILL_NONE)
        return false;
    return field->kind != FC_KIND_INT64 ||
           (options->fill.count == 1 && options->fill.numbers[0] == (double)options->whole_fill);
}

/* TensorFlow's numeric_column is of fixed length, and so is a bucketized one's source. Its
 * categorical columns, weights and sequences are not. */
static void note_reader(fc_feature *feature, const fc_field *field, const fc_column *column) {
    feature->field = field;
    feature->shape = field->shape.rank > 0 ? field->shape : fc_shape_vector(1);
    feature->is_fixed |=
        !field->shape.is_list && (column->type == &FC_NUMERIC || column->type == &FC_BUCKETIZED);
    if (feature->filler == NULL && fills_field(column, field))
        feature->filler = column->options;
}

static void need_column(fc_parse_spec *spec, const fc_plan *plan, const fc_column *column) {
    bool *is_needed = &spec->is_needed[place_of(&plan->column_names, column->name)];
    for (size_t i = 0; !*is_needed && i < column->input_count; i++) {
        const fc_field *field = column->inputs[i].field;
        if (field != NULL)
            note_reader(&spec->features[place_of(&plan->field_names, field->name)], field, column);
        else
            need_column(spec, plan, column->inputs[i].column);
    }
    *is_needed = true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const fc_feature *)a)->field->name, ((const fc_feature *)b)->field->name);
}

fc_status fc_parse_spec_make(fc_parse_spec *spec, const fc_plan *plan, fc_error *error) {
    spec->features = fc_arena_zeroed(&spec->arena, plan->field_count, sizeof *spec->features);
    spec->is_needed = fc_arena_zeroed(&spec->arena, plan->column_count, sizeof *spec->is_needed);
    if (spec->features == NULL || spec->is_needed == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < plan->output_count; i++)
        for (size_t k = 0; k < plan->outputs[i].column_count; k++)
            need_column(spec, plan, plan->outputs[i].columns[k].column);
    for (size_t i = 0; i < plan->field_count; i++)
        if (spec->features[i].field != NULL)
            spec->features[spec->count++] = spec->features[i];
    qsort(spec->features, spec->count, sizeof *spec->features, compare_names);
    return FC_OK;
}

void fc_parse_spec_free(fc_parse_spec *spec) {
    fc_arena_free(&spec->arena);
}

/* 0, 1 for all elements, or one for each. A string needs none: it is of fixed length only when an
 * expression asks whether it is missing. */
static size_t default_count(const fc_feature *feature) {
    const fc_field *field = feature->field;
    if (!feature->is_fixed || field->kind == FC_KIND_TEXT)
        return 0;
    if (field->has_default)
        return field->default_count;
    return feature->filler != NULL ? FC_MAX(feature->filler->fill.count, 1) : 0;
}

static void write_default(const fc_feature *feature, size_t i, const char *nan, fc_buffer *out) {
    const fc_field *field = feature->field;
    if (field->kind == FC_KIND_INT64) {
        fc_buffer_format(out, "%" PRId64,
                         field->has_default ? field->defaults[i].integer
                                            : feature->filler->whole_fill);
    } else if (!field->has_default && feature->filler->fill_kind == FC_FILL_NAN) {
        fc_buffer_add(out, nan);
    } else {
        double number =
            field->has_default ? field->defaults[i].number : feature->filler->fill.numbers[i];
        fc_buffer_add(out, field->kind == FC_KIND_FLOAT32
                               ? FC_ELEMENT(FC_FLOAT32, &(float){(float)number}, 0)
                               : FC_ELEMENT(FC_FLOAT64, &number, 0));
    }
}

static void write_defaults(const fc_feature *feature, const char *nan, fc_buffer *out) {
    for (size_t i = 0; i < default_count(feature); i++) {
        fc_buffer_add(out, i > 0 ? ", " : "[");
        write_default(feature, i, nan, out);
    }
    fc_buffer_add(out, "]");
}

void fc_feature_write_python(const fc_feature *feature, fc_buffer *out) {
    const char *dtype = FC_KIND_NAMES[feature->field->kind];
    if (!feature->is_fixed) {
        fc_buffer_format(out, "tf.io.VarLenFeature(tf.%s)", dtype);
        return;
    }
    fc_buffer_add(out, "tf.io.FixedLenFeature(");
    fc_write_tuple(&feature->shape, out);
    fc_buffer_format(out, ", tf.%s", dtype);
    if (default_count(feature) > 0) {
        fc_buffer_add(out, ", default_value=");
        write_defaults(feature, "float(\"nan\")", out);
    }
    if (default_count(feature) == 1 && fc_shape_size(&feature->shape) > 1)
        fc_buffer_format(out, " * %" PRId64, fc_shape_size(&feature->shape));
    fc_buffer_add(out, ")");
}

void fc_feature_write_json(const fc_feature *feature, fc_buffer *out) {
    fc_buffer_format(out, "{\"type\": \"%s\", \"dtype\": \"%s\"",
                     feature->is_fixed ? "FixedLenFeature" : "VarLenFeature",
                     FC_KIND_NAMES[feature->field->kind]);
    if (feature->is_fixed)
        fc_buffer_format(out, ", \"shape\": %s", FC_SHAPE(&feature->shape));
    if (default_count(feature) > 0)
        fc_buffer_add(out, ", \"default_value\": ");
    if (default_count(feature) == 1)
        write_default(feature, 0, "\"nan\"", out);
    else if (default_count(feature) > 1)
        write_defaults(feature, "\"nan\"", out);
    fc_buffer_add(out, "}");
}
