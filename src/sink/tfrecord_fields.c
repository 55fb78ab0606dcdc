/* A tf.train.Example for each row, with the parsed fields as make_parse_example_spec expects them.
 * An Example has no mark for a missing value: it is left out, and so is a feature without values.
 */

#include "base/settings.h"
#include "model/features.h"
#include "model/join/join.h"
#include "sink/example.h"
#include "sink/stream.h"

static fc_status check_fields(const fc_request *request, fc_error *error) {
    const fc_program *program = request->program;
    for (size_t i = 0; i < program->step_count; i++) {
        const fc_node *field = program->steps[i];
        if (fc_is_field(field) && field->kind == FC_KIND_FLOAT64)
            return fc_fail(error, FC_BAD_USAGE,
                           "field %s is float64, and an Example's floats have 32 bits; set its "
                           "\"dtype\" to \"float32\" or \"int64\", or do without %s",
                           FC_NAME(field->name), FC_SETTINGS.fields);
    }
    return FC_OK;
}

static const void *lay_out_fields(const fc_request *request, fc_arena *arena) {
    return fc_program_features(request->program, arena);
}

static bool is_written(const fc_parsed_feature *self, const fc_value *value, size_t item) {
    if (fc_value_is_missing(value, item))
        return self->keeps_empty;
    return value->kind != FC_KIND_INT64 || value->integers[item] != -1 || self->keeps_minus_one;
}

static void vet_positions(const fc_parsed_feature *self, fc_batch *batch) {
    const fc_value *value = fc_value_of(self->field, batch);
    for (size_t row = 0; self->is_positional && value->missing != NULL && row < batch->rows;
         row++) {
        const uint8_t *missing = value->missing + fc_value_start(value, row);
        size_t length = fc_value_length(value, row);
        if (length > 1 && memchr(missing, 1, length) != NULL &&
            (value->offsets != NULL || memchr(missing, 0, length) != NULL))
            fc_batch_reject(batch, row, "not-representable",
                            "field %s: one of its %zu values is missing, and an Example cannot say "
                            "which; give the field a \"default\"",
                            FC_NAME(self->field->name), length);
    }
}

static void vet_steps(const fc_parsed_feature *self, fc_batch *batch) {
    const fc_value *value = fc_value_of(self->field, batch);
    for (size_t row = 0; self->is_in_step && row < batch->rows; row++)
        for (size_t i = fc_value_start(value, row); i < fc_value_start(value, row + 1); i++)
            if (!is_written(self, value, i) &&
                fc_match_of_item(self->field, value, batch, row, i) != FC_NO_ID)
                fc_batch_reject(batch, row, "not-representable",
                                "field %s: a step has no value in the table, and an Example cannot "
                                "say which; give the field a \"default\"",
                                FC_NAME(self->field->name));
}

/* TensorFlow would give an id to a -1 that is written, in every column. */
static void vet_minus_one(const fc_parsed_feature *self, fc_batch *batch) {
    const fc_value *value = fc_value_of(self->field, batch);
    if (value->kind != FC_KIND_INT64 || !self->keeps_minus_one || !self->drops_minus_one)
        return;
    for (size_t i = 0; i < value->count; i++)
        if (value->integers[i] == -1)
            fc_batch_reject_item(
                batch, value, i, "not-representable",
                "field %s: one column drops -1 and another keeps it, and an Example cannot do "
                "both; give one of them a second field \"from\" the same cell",
                FC_NAME(self->field->name));
}

/* TensorFlow pairs ids and weights by position, so both must be left out or neither. */
static void vet_weights(const fc_parsed_features *self, const fc_node *column, fc_batch *batch) {
    const fc_node *source = fc_id_source(column)->inputs[0];
    const fc_node *weights = column->weights;
    if (!fc_is_field(source) || !fc_id_source(column)->reads_words)
        return;
    const fc_value *words = fc_value_of(source, batch);
    const fc_value *numbers = fc_value_of(weights, batch);
    for (size_t row = 0; row < batch->rows; row++) {
        size_t length = FC_MAX(fc_value_length(words, row), fc_value_length(numbers, row));
        for (size_t i = 0; i < length; i++) {
            size_t word = fc_value_start(words, row) + i;
            size_t number = fc_value_start(numbers, row) + i;
            if ((i < fc_value_length(words, row) &&
                 is_written(&self->by_slot[words - batch->values], words, word)) !=
                (i < fc_value_length(numbers, row) &&
                 is_written(&self->by_slot[numbers - batch->values], numbers, number)))
                fc_batch_reject(
                    batch, row, "not-representable",
                    "field %s: a missing value has a weight in field %s, and an Example "
                    "cannot say which; give the field a \"default\"",
                    FC_NAME(source->name), FC_NAME(weights->name));
        }
    }
}

static void vet_fields(const fc_sink *sink, fc_rows *rows) {
    const fc_parsed_features *self = ((const fc_stream_sink *)sink->state)->layout;
    const fc_program *program = sink->request.program;
    for (size_t slot = 0; slot < program->step_count; slot++) {
        const fc_node *column = program->steps[slot];
        if (fc_is_field(column)) {
            vet_positions(&self->by_slot[slot], &rows->batch);
            vet_steps(&self->by_slot[slot], &rows->batch);
            vet_minus_one(&self->by_slot[slot], &rows->batch);
        } else if (column->weights != NULL) {
            vet_weights(self, column, &rows->batch);
        }
    }
}

static size_t field_bound(const fc_node *field, const fc_value *value, size_t row) {
    size_t text_bytes = strlen(field->name);
    for (size_t i = fc_value_start(value, row);
         value->kind == FC_KIND_TEXT && i < fc_value_start(value, row + 1); i++)
        text_bytes += value->texts[i].size;
    return fc_feature_bound(fc_value_length(value, row), text_bytes);
}

static void add_field(fc_example *example, const fc_parsed_feature *self, const fc_value *value,
                      size_t row) {
    for (size_t i = fc_value_start(value, row + 1); i-- > fc_value_start(value, row);) {
        if (!is_written(self, value, i))
            continue;
        if (value->kind == FC_KIND_TEXT)
            fc_example_add_text(example, value->texts[i]);
        else
            fc_example_add_numbers(example, fc_kind_dtype(value->kind), value->items, i, i + 1);
    }
    fc_list_kind kind = value->kind == FC_KIND_TEXT    ? FC_BYTES_LIST
                        : value->kind == FC_KIND_INT64 ? FC_INT64_LIST
                                                       : FC_FLOAT_LIST;
    if (example->start < example->feature_end)
        fc_example_end_feature(example, kind, self->field->name, "");
}

static void write_field_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    const fc_parsed_features *self = stream->layout;

    for (size_t row = 0; row < rows->batch.rows; row++) {
        size_t bound = 0;
        for (const fc_parsed_feature *each = self->sorted; each < self->sorted + self->count;
             each++)
            bound += field_bound(each->field, fc_value_of(each->field, &rows->batch), row);
        fc_example example;
        if (!fc_example_begin(&example, bound, out))
            return;
        for (size_t i = self->count; i-- > 0;)
            add_field(&example, &self->sorted[i], fc_value_of(self->sorted[i].field, &rows->batch),
                      row);
        fc_example_end(&example, out);
    }
}

const fc_format FC_TFRECORD_FIELDS = {
    .name = "tfrecord",
    .endings = FC_LIST(".tfrecord"),
    .writes_fields = true,
    .check = check_fields,
    .vet = vet_fields,
    FC_STREAM_OF(.lay_out = lay_out_fields, .write_rows = write_field_rows),
};
