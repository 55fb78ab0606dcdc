/* The hashed cartesian product of keys, with TensorFlow's order of keys (docs/tensorflow.md). */
#include "column/crossed.h"

#include <stdlib.h>

#include "column/hashing.h"

static fc_input read_key(fc_scope *scope, const cJSON *key) {
    if (cJSON_IsString(key))
        return (fc_input){.field = scope->field(scope, key, key->valuestring, FC_USE_WORD)};
    if (!cJSON_IsObject(key)) {
        fc_object_fault(&scope->object, key, "wrong-type",
                        "each of \"keys\" must be a field's name or {\"column\": NAME}");
        return (fc_input){0};
    }
    fc_object object = scope->object;
    object.node = key;
    fc_object_check(&object, FC_LIST("column"), NULL);
    const char *name = NULL;
    fc_as_string(&object, fc_require(&object, "column"), &name);
    scope->object.failed |= object.failed;
    return (fc_input){.column = name != NULL ? scope->column(scope, key, name) : NULL};
}

/* TensorFlow's key is unsigned, so a string may spell one beyond int64. */
static void read_hash_key(fc_crossed_options *options, fc_object *object) {
    const cJSON *node = fc_member(object, "hash_key");
    const char *digits = node != NULL && cJSON_IsString(node) ? node->valuestring : "";
    size_t size = strspn(digits, "0123456789");
    int64_t key = 0;
    if (digits[size] == '\0' &&
        (size == 19 || (size == 20 && strcmp(digits, "18446744073709551615") <= 0)))
        options->hash_key = strtoull(digits, NULL, 10);
    else if (fc_as_integer(object, node, INT64_MIN, INT64_MAX, &key))
        options->hash_key = (uint64_t)key;
    if (options->hash_key == 0)
        options->hash_key = FC_TENSORFLOW_SEED;
}

static void read_crossed(fc_column *column, fc_scope *scope) {
    fc_crossed_options *options = column->options;
    fc_object *object = &scope->object;
    const cJSON *keys = fc_require(object, "keys");
    size_t count = 0;
    if (keys != NULL && fc_as_array(object, keys, &count)) {
        if (count < 2)
            fc_object_fault(object, keys, "bad-value", "\"keys\" must list at least two");
        for (const cJSON *key = keys->child; key != NULL; key = key->next)
            fc_column_add_input(column, scope, read_key(scope, key));
    }
    fc_as_integer(object, fc_require(object, "hash_bucket_size"), 1, INT64_MAX, &column->num_ids);
    column->width = column->num_ids;
    read_hash_key(options, object);
    int raw_keys = 0;
    fc_get_choice(object, "raw_keys", FC_LIST("dense", "sparse"), &raw_keys);
    options->sparse_keys = raw_keys == 1;
}

static bool check_key(fc_scope *scope, const cJSON *node, fc_input key) {
    if (key.field != NULL)
        return key.field->kind == FC_KIND_TEXT || key.field->kind == FC_KIND_INT64 ||
               fc_object_fault(&scope->object, node, "wrong-dtype",
                               "the field %s in \"keys\" is a float; cross a bucketized column of "
                               "it instead",
                               FC_NAME(key.field->name));
    return key.column->type->is_crossable ||
           fc_object_fault(
               &scope->object, node, "wrong-source",
               "%s in \"keys\" is of type %s, which TensorFlow does not cross; name its "
               "field, or a vocabulary, identity or bucketized column",
               FC_NAME(key.column->name), key.column->type->name);
}

static const fc_crossed_options *nested_cross(fc_input key) {
    return key.column != NULL && key.column->type == &FC_CROSSED ? key.column->options : NULL;
}

static bool flatten_keys(fc_column *column, fc_scope *scope) {
    fc_crossed_options *options = column->options;
    size_t count = 0;
    const cJSON *node = fc_member(&scope->object, "keys")->child;
    for (size_t i = 0; i < column->input_count; i++, node = node->next) {
        const fc_crossed_options *nested = nested_cross(column->inputs[i]);
        check_key(scope, node, column->inputs[i]);
        count += nested != NULL ? nested->listed_count : 1;
    }
    if (scope->object.failed)
        return false;
    if (count > FC_MAX_COLUMNS)
        return fc_object_fault(&scope->object, fc_member(&scope->object, "keys"), "limit",
                               "with nested crosses written out, its keys are over the limit of "
                               "100,000 columns");
    fc_input *end = options->listed = fc_arena_alloc(scope->arena, count, sizeof *end);
    for (size_t i = 0; end != NULL && i < column->input_count; i++) {
        const fc_crossed_options *nested = nested_cross(column->inputs[i]);
        end = nested != NULL ? mempcpy(end, nested->listed, nested->listed_count * sizeof *end)
                             : mempcpy(end, &column->inputs[i], sizeof *end);
    }
    options->listed_count = count;
    return end != NULL;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *joined_names(const fc_crossed_options *options, fc_arena *arena) {
    const char **names = fc_arena_alloc(arena, options->listed_count, sizeof *names);
    if (names == NULL)
        return NULL;
    size_t size = 0;
    for (size_t i = 0; i < options->listed_count; i++) {
        names[i] = fc_input_tensorflow_name(options->listed[i]);
        size += strlen(names[i]) + sizeof "_X_";
    }
    qsort(names, options->listed_count, sizeof *names, compare_names);
    char *joined = fc_arena_alloc(arena, size, 1);
    char *end = joined;
    for (size_t i = 0; joined != NULL && i < options->listed_count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? "_X_" : ""), names[i]);
    return joined;
}

/* Whether TensorFlow gets the key as a dense tensor, which it hashes after the sparse ones. */
static bool is_dense_key(const fc_crossed_options *options, fc_input key) {
    return !options->sparse_keys && key.field != NULL && !key.field->shape.is_list;
}

static void bind_crossed(fc_column *column, fc_scope *scope) {
    const fc_crossed_options *options = column->options;
    if (!flatten_keys(column, scope))
        return;
    column->input_count = 0;
    for (int dense = 0; dense < 2; dense++)
        for (size_t i = 0; i < options->listed_count; i++)
            if (is_dense_key(options, options->listed[i]) == dense)
                fc_column_add_input(column, scope, options->listed[i]);
    for (size_t i = 0; i < options->listed_count; i++)
        column->shape.is_list |= !fc_shape_is_single(fc_input_shape(options->listed[i]));
    column->tensorflow_name = joined_names(options, scope->arena);
}

/* What a key contributes: a word for each item, unless that is marked as missing. */
static bool contribution(const fc_column *column, fc_input key, fc_batch *batch, fc_value *words) {
    const fc_value *value = fc_input_value(key, batch);
    *words = *value;
    if (value->kind == FC_KIND_TEXT) {
        words->kind = FC_KIND_INT64;
        if ((words->items = fc_hash_input(FC_HASH_FARMHASH, key, value, batch)) == NULL)
            return false;
    }
    if (value->kind == FC_KIND_TEXT ? is_dense_key(column->options, key) : key.field != NULL)
        return true;
    uint8_t *missing = fc_batch_alloc(batch, value->count, 1);
    for (size_t i = 0; missing != NULL && i < value->count; i++)
        missing[i] = key.field != NULL ? value->texts[i].size == 0 : value->integers[i] == FC_NO_ID;
    words->missing = missing;
    return missing != NULL;
}

FC_VECTORISED static bool cross_scalars(const fc_column *column, const fc_value *keys,
                                        fc_batch *batch, fc_value *value) {
    const size_t rows = batch->rows;
    const uint64_t seed = ((const fc_crossed_options *)column->options)->hash_key;
    uint64_t *ids = fc_batch_alloc(batch, rows, sizeof *ids);
    if (ids == NULL)
        return false;
    for (size_t k = 0; k < column->input_count; k++) {
        const int64_t *words = keys[k].integers;
        for (size_t row = 0; row < rows; row++)
            ids[row] = fc_fingerprint_cat(k == 0 ? seed : ids[row], (uint64_t)words[row]);
    }
    fc_bucket_hashes(batch->simd, ids, rows, 0, (uint64_t)column->num_ids, ids);
    for (size_t k = 0; k < column->input_count; k++)
        for (size_t row = 0; keys[k].missing != NULL && row < rows; row++)
            if (keys[k].missing[row] && ids[row] != (uint64_t)FC_NO_ID) {
                ids[row] = (uint64_t)FC_NO_ID;
                batch->tallies[column->slot].missing++;
            }
    *value = (fc_value){FC_KIND_INT64, rows, .items = ids, .stride = 1};
    return true;
}

static size_t count_present(const fc_value *key, size_t row) {
    size_t count = 0;
    for (size_t i = fc_value_start(key, row); i < fc_value_start(key, row + 1); i++)
        count += !fc_value_is_missing(key, i);
    return count;
}

/* Extends the hashes so far by one key, in place from the back, so the last key varies fastest. */
static size_t extend_hashes(uint64_t *hashes, size_t count, const fc_value *key, size_t row) {
    size_t extended = count * count_present(key, row);
    uint64_t *out = hashes + extended;
    while (count-- > 0) {
        uint64_t hash = hashes[count];
        for (size_t i = fc_value_start(key, row + 1); i-- > fc_value_start(key, row);)
            if (!fc_value_is_missing(key, i))
                *--out = fc_fingerprint_cat(hash, (uint64_t)key->integers[i]);
    }
    return extended;
}

static bool cross_lists(const fc_column *column, const fc_value *keys, fc_batch *batch,
                        fc_value *value) {
    uint32_t *offsets = fc_batch_zeroed(batch, batch->rows + 1, sizeof *offsets);
    if (offsets == NULL)
        return false;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t count = 1;
        for (size_t k = 0; k < column->input_count; k++) {
            count *= count_present(&keys[k], row);
            count = FC_MIN(count, FC_MAX_ROW_IDS + 1);
        }
        if (count > FC_MAX_ROW_IDS)
            fc_reject_many_ids(column, batch, row);
        offsets[row + 1] = offsets[row] + (uint32_t)(count > FC_MAX_ROW_IDS ? 0 : count);
    }
    uint64_t *ids = fc_batch_alloc(batch, offsets[batch->rows], sizeof *ids);
    if (ids == NULL)
        return false;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t count = offsets[row + 1] > offsets[row];
        if (count > 0)
            ids[offsets[row]] = ((const fc_crossed_options *)column->options)->hash_key;
        for (size_t k = 0; k < column->input_count && count > 0; k++)
            count = extend_hashes(ids + offsets[row], count, &keys[k], row);
    }
    fc_bucket_hashes(batch->simd, ids, offsets[batch->rows], 0, (uint64_t)column->num_ids, ids);
    *value = (fc_value){FC_KIND_INT64, offsets[batch->rows], .items = ids, .offsets = offsets};
    return true;
}

static bool evaluate_crossed(const fc_column *column, fc_batch *batch, fc_value *value) {
    fc_value *keys = fc_batch_alloc(batch, column->input_count, sizeof *keys);
    if (keys == NULL)
        return false;
    for (size_t k = 0; k < column->input_count; k++)
        if (!contribution(column, column->inputs[k], batch, &keys[k]))
            return false;
    return (column->shape.is_list ? cross_lists : cross_scalars)(column, keys, batch, value);
}

const fc_column_type FC_CROSSED = {
    .name = "crossed",
    .members = FC_LIST("keys", "hash_bucket_size", "hash_key", "raw_keys"),
    .role = FC_ROLE_CATEGORICAL,
    .is_crossable = true,
    .options_size = sizeof(fc_crossed_options),
    .read = read_crossed,
    .bind = bind_crossed,
    .evaluate = evaluate_crossed,
};
