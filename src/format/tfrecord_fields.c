/* A tf.train.Example for each row, with the parsed fields as make_parse_example_spec expects them.
 * An Example has no mark for a missing value: it is left out, and so is a feature without values.
 */
#include <stdlib.h>

#include "column/hash_bucket.h"
#include "column/identity.h"
#include "column/vocabulary.h"
#include "format/example.h"
#include "format/stream.h"

/* How the columns read a field decides which of its items count. */
typedef struct {
    const fc_field *field;
    bool is_positional;   /* leaving an item out would move the others to wrong slots */
    bool keeps_empty;     /* the empty string is a word */
    bool keeps_minus_one; /* else it is missing, which TensorFlow knows only of dense input */
    bool drops_minus_one;
} feature;

typedef struct {
    feature *features; /* sorted by name */
    size_t count;
    feature *by_slot;
} layout;

static fc_status check_fields(const fc_request *request, fc_error *error) {
    const fc_selection *selection = &request->plan->selection;
    for (size_t i = 0; i < selection->step_count; i++) {
        const fc_field *field = selection->steps[i].field;
        if (field != NULL && field->kind == FC_KIND_FLOAT64)
            return fc_fail(error, FC_BAD_USAGE,
                           "field %s is float64, and an Example's floats have 32 bits; set its "
                           "\"dtype\" to \"float32\" or \"int64\", or do without --fields",
                           FC_NAME(field->name));
    }
    return FC_OK;
}

/* NULL for a column that does not read words. */
static const fc_missing_policy *policy_of(const fc_column *column) {
    if (column->type == &FC_HASH_BUCKET)
        return &((const fc_hash_bucket_options *)column->options)->missing;
    if (column->type == &FC_IDENTITY)
        return &((const fc_identity_options *)column->options)->missing;
    if (column->type == &FC_VOCABULARY)
        return &((const fc_vocabulary_options *)column->options)->vocabulary->missing;
    return NULL;
}

static void note_reader(feature *read, const fc_column *column) {
    const fc_missing_policy *policy = policy_of(column);
    read->is_positional |= column->type == &FC_NUMERIC || column->type == &FC_BUCKETIZED;
    read->keeps_empty |= policy != NULL && *policy == FC_MISSING_KEEP;
    read->keeps_minus_one |= policy == NULL || *policy != FC_MISSING_DROP;
    read->drops_minus_one |= policy != NULL && *policy == FC_MISSING_DROP;
}

static int compare_features(const void *a, const void *b) {
    return strcmp(((const feature *)a)->field->name, ((const feature *)b)->field->name);
}

static const void *lay_out_fields(const fc_request *request, fc_arena *arena) {
    const fc_selection *selection = &request->plan->selection;
    layout *self = fc_arena_zeroed(arena, 1, sizeof *self);
    feature *by_slot = fc_arena_zeroed(arena, selection->step_count, sizeof *by_slot);
    feature *features = fc_arena_alloc(arena, selection->step_count, sizeof *features);
    if (self == NULL || by_slot == NULL || features == NULL)
        return NULL;
    for (size_t slot = 0; slot < selection->step_count; slot++) {
        const fc_column *column = selection->steps[slot].column;
        by_slot[slot].field = selection->steps[slot].field;
        for (size_t i = 0; column != NULL && i < column->input_count; i++)
            if (column->inputs[i].field != NULL)
                note_reader(&by_slot[column->inputs[i].field->slot], column);
    }
    *self = (layout){features, 0, by_slot};
    for (size_t slot = 0; slot < selection->step_count; slot++)
        if (by_slot[slot].field != NULL)
            features[self->count++] = by_slot[slot];
    qsort(features, self->count, sizeof *features, compare_features);
    return self;
}

static bool is_written(const feature *self, const fc_value *value, size_t item) {
    if (fc_value_is_missing(value, item))
        return self->keeps_empty;
    return value->kind != FC_KIND_INT64 || value->integers[item] != -1 || self->keeps_minus_one;
}

static void vet_positions(const feature *self, fc_batch *batch) {
    const fc_value *value = &batch->values[self->field->slot];
    for (size_t row = 0; self->is_positional && value->missing != NULL && row < batch->rows;
         row++) {
        const uint8_t *missing = value->missing + fc_value_start(value, row);
        size_t length = fc_value_length(value, row);
        if (length > 1 && memchr(missing, 1, length) != NULL &&
            (value->offsets != NULL || memchr(missing, 0, length) != NULL))
            fc_batch_reject(batch, row,
                            "field %s: one of its %zu values is missing, and an Example cannot say "
                            "which; give the field a \"default\"",
                            FC_NAME(self->field->name), length);
    }
}

/* TensorFlow would give an id to a -1 that is written, in every column. */
static void vet_minus_one(const feature *self, fc_batch *batch) {
    const fc_value *value = &batch->values[self->field->slot];
    if (value->kind != FC_KIND_INT64 || !self->keeps_minus_one || !self->drops_minus_one)
        return;
    for (size_t i = 0; i < value->count; i++)
        if (value->integers[i] == -1)
            fc_batch_reject_item(
                batch, value, i,
                "field %s: one column drops -1 and another keeps it, and an Example cannot do "
                "both; give one of them a second field \"from\" the same cell",
                FC_NAME(self->field->name));
}

/* TensorFlow pairs ids and weights by position, so both must be left out or neither. */
static void vet_weights(const layout *self, const fc_column *column, fc_batch *batch) {
    const fc_field *source = fc_column_id_source(column)->inputs[0].field;
    const fc_field *weights = column->inputs[1].field;
    if (source == NULL || policy_of(fc_column_id_source(column)) == NULL)
        return;
    const fc_value *words = &batch->values[source->slot];
    const fc_value *numbers = &batch->values[weights->slot];
    for (size_t row = 0; row < batch->rows; row++) {
        size_t length = FC_MAX(fc_value_length(words, row), fc_value_length(numbers, row));
        for (size_t i = 0; i < length; i++) {
            size_t word = fc_value_start(words, row) + i;
            size_t number = fc_value_start(numbers, row) + i;
            if ((i < fc_value_length(words, row) &&
                 is_written(&self->by_slot[source->slot], words, word)) !=
                (i < fc_value_length(numbers, row) &&
                 is_written(&self->by_slot[weights->slot], numbers, number)))
                fc_batch_reject(
                    batch, row,
                    "field %s: a missing value has a weight in field %s, and an Example "
                    "cannot say which; give the field a \"default\"",
                    FC_NAME(source->name), FC_NAME(weights->name));
        }
    }
}

static void vet_fields(const fc_sink *sink, fc_rows *rows) {
    const layout *self = ((const fc_stream_sink *)sink->state)->layout;
    const fc_selection *selection = &sink->request.plan->selection;
    for (size_t slot = 0; slot < selection->step_count; slot++) {
        const fc_column *column = selection->steps[slot].column;
        if (column == NULL) {
            vet_positions(&self->by_slot[slot], &rows->batch);
            vet_minus_one(&self->by_slot[slot], &rows->batch);
        } else if (column->type == &FC_WEIGHTED) {
            vet_weights(self, column, &rows->batch);
        }
    }
}

static size_t field_bound(const fc_field *field, const fc_value *value, size_t row) {
    size_t text_bytes = strlen(field->name);
    for (size_t i = fc_value_start(value, row);
         value->kind == FC_KIND_TEXT && i < fc_value_start(value, row + 1); i++)
        text_bytes += value->texts[i].size;
    return fc_feature_bound(fc_value_length(value, row), text_bytes);
}

static void add_field(fc_example *example, const feature *self, const fc_value *value, size_t row) {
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
    const layout *self = stream->layout;
    const fc_value *values = rows->batch.values;
    for (size_t row = 0; row < rows->batch.rows; row++) {
        size_t bound = 0;
        for (const feature *each = self->features; each < self->features + self->count; each++)
            bound += field_bound(each->field, &values[each->field->slot], row);
        fc_example example;
        if (!fc_example_begin(&example, bound, out))
            return;
        for (size_t i = self->count; i-- > 0;)
            add_field(&example, &self->features[i], &values[self->features[i].field->slot], row);
        fc_example_end(&example, out);
    }
}

const fc_format FC_TFRECORD_FIELDS = {
    .name = "tfrecord",
    .endings = FC_LIST(".tfrecord"),
    .check = check_fields,
    .vet = vet_fields,
    FC_STREAM_OF(.lay_out = lay_out_fields, .write_rows = write_field_rows),
};
