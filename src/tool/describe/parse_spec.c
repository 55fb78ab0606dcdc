#include "tool/describe/parse_spec.h"

#include <inttypes.h>
#include <math.h>

#include "tool/common/decimal.h"
#include "tool/common/layout.h"

/* TensorFlow's numeric_column is of fixed length, and so is a bucketized one's source. Its
 * categorical columns, weights and sequences are not. */
static bool is_fixed(const fc_parsed_feature *feature) {
    return feature->is_positional && !feature->field->shape.is_list;
}

fc_status fc_parse_spec_make(fc_program *needed, const fc_model *model,
                             const fc_parsed_features **features, fc_error *error) {
    FC_TRY(fc_program_list(needed, model, (fc_names){0}, error));
    *features = fc_program_features(needed, &needed->arena);
    return *features != NULL ? FC_OK : fc_fail_memory(error);
}

/* A string needs none: it is of fixed length only when an expression asks whether it is missing. */
static size_t default_count(const fc_parsed_feature *feature) {
    return is_fixed(feature) && feature->field->kind != FC_KIND_TEXT ? feature->defaults.count : 0;
}

static const char *show_default(const fc_parsed_feature *feature, size_t i, const char *nan,
                                char out[FC_DECIMAL_BYTES]) {
    double number = fc_value_number(&feature->defaults, i);
    fc_kind kind = feature->field->kind;
    return isnan(number)             ? nan
           : kind == FC_KIND_INT64   ? fc_element_show(FC_INT64, feature->defaults.items, i, out)
           : kind == FC_KIND_FLOAT32 ? fc_element_show(FC_FLOAT32, &(float){(float)number}, 0, out)
                                     : fc_element_show(FC_FLOAT64, &number, 0, out);
}
#define DEFAULT(feature, i, nan) show_default(feature, i, nan, (char[FC_DECIMAL_BYTES]){0})

void fc_feature_write_python(const fc_parsed_feature *feature, fc_buffer *out) {
    const char *dtype = FC_KIND_NAMES[feature->field->kind];
    if (!is_fixed(feature)) {
        fc_buffer_format(out, "tf.io.VarLenFeature(tf.%s)", dtype);
        return;
    }
    fc_buffer_add(out, "tf.io.FixedLenFeature(");
    fc_write_tuple(&feature->shape, out);
    fc_buffer_format(out, ", tf.%s", dtype);
    for (size_t i = 0, count = default_count(feature); i < count; i++)
        fc_buffer_format(out, "%s%s%s", i == 0 ? ", default_value=[" : ", ",
                         DEFAULT(feature, i, "float(\"nan\")"), i + 1 == count ? "]" : "");
    if (default_count(feature) == 1 && fc_shape_size(&feature->shape) > 1)
        fc_buffer_format(out, " * %" PRId64, fc_shape_size(&feature->shape));
    fc_buffer_add(out, ")");
}

void fc_feature_write_json(const fc_parsed_feature *feature, fc_json_writer *parent) {
    fc_json_writer entry = fc_json_open_object(parent, feature->field->name, FC_JSON_INLINE);
    fc_json_put_string(&entry, "type", is_fixed(feature) ? "FixedLenFeature" : "VarLenFeature");
    fc_json_put_string(&entry, "dtype", FC_KIND_NAMES[feature->field->kind]);
    if (is_fixed(feature))
        fc_json_put_shape(&entry, "shape", &feature->shape);
    if (default_count(feature) == 1) {
        fc_json_put_literal(&entry, "default_value", DEFAULT(feature, 0, "\"nan\""));
    } else if (default_count(feature) > 1) {
        fc_json_writer values = fc_json_open_array(&entry, "default_value", FC_JSON_INLINE);
        for (size_t i = 0; i < default_count(feature); i++)
            fc_json_put_literal(&values, NULL, DEFAULT(feature, i, "\"nan\""));
        fc_json_close(&values);
    }
    fc_json_close(&entry);
}
