/* What TensorFlow's make_parse_example_spec gives for the columns that the outputs need. */
#pragma once

#include "model/features.h"
#include "json/writer.h"

/* Those of all the outputs. Free `needed`, which holds them, whatever the outcome. */
fc_status fc_parse_spec_make(fc_program *needed, const fc_model *model,
                             const fc_parsed_features **features, fc_error *error) FC_CHECKED;

/* `tf.io.VarLenFeature(tf.string)` */
void fc_feature_write_python(const fc_parsed_feature *feature, fc_buffer *out);
void fc_feature_write_json(const fc_parsed_feature *feature, fc_json_writer *parent);
