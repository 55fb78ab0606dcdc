/* What TensorFlow's make_parse_example_spec gives for the columns that the outputs need. */
#ifndef FEATCOL_TOOL_DESCRIBE_PARSE_SPEC_H
#define FEATCOL_TOOL_DESCRIBE_PARSE_SPEC_H

#include "column/numeric.h"
#include "spec/plan.h"

typedef struct {
    const fc_field *field;
    bool is_fixed; /* a FixedLenFeature, else a VarLenFeature */
    fc_shape shape;
    const fc_numeric_options *filler; /* the first column whose `fill` can be the default */
} fc_feature;

/* All zeros is an empty one. */
typedef struct {
    fc_feature *features; /* sorted by name */
    size_t count;
    bool *is_needed; /* for each of the plan's columns */
    fc_arena arena;
} fc_parse_spec;

fc_status fc_parse_spec_make(fc_parse_spec *spec, const fc_plan *plan, fc_error *error) FC_CHECKED;
void fc_parse_spec_free(fc_parse_spec *spec);

/* `tf.io.VarLenFeature(tf.string)` */
void fc_feature_write_python(const fc_feature *feature, fc_buffer *out);
void fc_feature_write_json(const fc_feature *feature, fc_buffer *out);

#endif
