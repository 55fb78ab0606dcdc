/* The hashed cartesian product of keys, with TensorFlow's order of keys (docs/tensorflow.md). */

#include <inttypes.h>
#include <stdlib.h>

#include "model/column/hashing.h"

/* Once bound, the column's inputs are its keys in the order in which they are hashed. */
typedef struct {
    int64_t size;
    fc_node **listed; /* the keys as written, with nested crosses replaced by theirs */
    size_t listed_count;
    enum { DENSE_KEYS, SPARSE_KEYS } raw_keys;
} cross;

static const fc_member_row MEMBERS[] = {
    {"keys", "Two or more of: a field's name, or {\"column\": NAME}.",
     .schema =
         "'type': 'array', 'minItems': 2, 'items': {'type': ['string', 'object'], 'required': "
         "['column'], 'additionalProperties': false, 'properties': {'column': {'description': 'A "
         "vocabulary, identity, bucketized or crossed column.', 'type': 'string'}}}",
     .is_required = true},
    {"hash_bucket_size", "The number of ids.", FC_INTEGER_IN(cross, size, 1, INT64_MAX),
     .is_required = true},
    {"hash_key", "The hash's seed. Unset or 0, it is TensorFlow's 0xDECAFCAFFE.",
     .schema = FC_SCHEMA_OF("integer")},
    {"raw_keys",
     "dense: the ids that TensorFlow gives after decode_csv. sparse: those after parse_example.",
     FC_CHOICE_IN(cross, raw_keys, "dense", "sparse"), .is_unstated = true},
    {0},
};

static fc_node *read_key(fc_scope *scope, const fc_json *key) {
    if (fc_json_is_string(key))
        return scope->field(scope, key, fc_json_string(key), FC_USE_WORD);
    if (!fc_json_is_object(key)) {
        fc_object_fault(&scope->object, key, "wrong-type",
                        "each of \"keys\" must be a field's name or {\"column\": NAME}");
        return NULL;
    }
    fc_object object = scope->object;
    object.node = key;
    fc_object_check(&object, FC_LIST("column"), NULL);
    const char *name = NULL;
    fc_as_string(&object, fc_require(&object, "column"), &name);
    scope->object.failed |= object.failed;
    return name != NULL ? scope->column(scope, key, name) : NULL;
}

/* TensorFlow's key is unsigned, so a string may spell one beyond int64. */
static void read_hash_key(fc_node *column, fc_object *object) {
    const fc_json *node = fc_member(object, "hash_key");
    const char *digits = node != NULL && fc_json_is_string(node) ? fc_json_string(node) : "";
    size_t size = strspn(digits, "0123456789");
    int64_t key = 0;
    if (digits[size] == '\0' &&
        (size == 19 || (size == 20 && strcmp(digits, "18446744073709551615") <= 0)))
        column->hash_key = strtoull(digits, NULL, 10);
    else if (fc_as_integer(object, node, INT64_MIN, INT64_MAX, &key))
        column->hash_key = (uint64_t)key;
    if (column->hash_key == 0)
        column->hash_key = FC_TENSORFLOW_SEED;
}

static void read_crossed(fc_node *column, fc_scope *scope) {
    cross *options = column->options;
    fc_object *object = &scope->object;
    const fc_json *keys = fc_require(object, "keys");
    size_t count = 0;
    if (keys != NULL && fc_as_array(object, keys, &count)) {
        if (count < 2)
            fc_object_fault(object, keys, "bad-value", "\"keys\" must list at least two");
        for (const fc_json *key = keys->child; key != NULL; key = key->next)
            fc_node_add_input(column, scope, read_key(scope, key));
    }
    column->width = column->num_ids = options->size;
    read_hash_key(column, object);
}

static bool check_key(fc_scope *scope, const fc_json *node, const fc_node *key) {
    if (fc_is_field(key))
        return key->kind == FC_KIND_TEXT || key->kind == FC_KIND_INT64 ||
               fc_object_fault(&scope->object, node, "wrong-dtype",
                               "the field %s in \"keys\" is a float; cross a bucketized column of "
                               "it instead",
                               FC_NAME(key->name));
    return key->type->is_crossable ||
           fc_object_fault(
               &scope->object, node, "wrong-source",
               "%s in \"keys\" is of type %s, which TensorFlow does not cross; name its "
               "field, or a vocabulary, identity or bucketized column",
               FC_NAME(key->name), key->type->name);
}

static const cross *nested_cross(const fc_node *key) {
    return key->type->members == MEMBERS ? key->options : NULL;
}

static bool flatten_keys(fc_node *column, fc_scope *scope) {
    cross *options = column->options;
    size_t count = 0;
    const fc_json *node = fc_member(&scope->object, "keys")->child;
    for (size_t i = 0; i < column->input_count; i++, node = node->next) {
        const cross *nested = nested_cross(column->inputs[i]);
        check_key(scope, node, column->inputs[i]);
        count += nested != NULL ? nested->listed_count : 1;
    }
    if (scope->object.failed)
        return false;
    if (count > FC_MAX_COLUMNS)
        return fc_object_fault(&scope->object, fc_member(&scope->object, "keys"), "limit",
                               "with nested crosses written out, its keys are over the limit of "
                               "100,000 columns");
    fc_node **end = options->listed = fc_arena_alloc(scope->arena, count, sizeof(fc_node *));
    for (size_t i = 0; end != NULL && i < column->input_count; i++) {
        const cross *nested = nested_cross(column->inputs[i]);
        end = nested != NULL
                  ? mempcpy(end, nested->listed, nested->listed_count * sizeof(fc_node *))
                  : mempcpy(end, &column->inputs[i], sizeof(fc_node *));
    }
    options->listed_count = count;
    return end != NULL;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *fc_name_of_cross(const char **keys, size_t count, fc_arena *arena) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(keys[i]) + sizeof "_X_";
    qsort(keys, count, sizeof *keys, compare_names);
    char *joined = fc_arena_alloc(arena, size, 1);
    char *end = joined;
    for (size_t i = 0; joined != NULL && i < count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? "_X_" : ""), keys[i]);
    return joined;
}

/* Whether TensorFlow gets the key as a dense tensor, which it hashes after the sparse ones. */
static bool is_dense_key(const cross *options, const fc_node *key) {
    return options->raw_keys == DENSE_KEYS && fc_is_field(key) && !key->shape.is_list;
}

/* The place of the one key that has several items; else the number of keys. */
static size_t only_list(const fc_node *column) {
    size_t place = column->input_count;
    size_t lists = 0;
    for (size_t k = 0; k < column->input_count; k++)
        if (!fc_shape_is_single(&column->inputs[k]->shape)) {
            place = k;
            lists++;
        }
    return lists == 1 ? place : column->input_count;
}

static void bind_crossed(fc_node *column, fc_scope *scope) {
    const cross *options = column->options;
    const char **names = flatten_keys(column, scope)
                             ? fc_arena_alloc(scope->arena, options->listed_count, sizeof *names)
                             : NULL;
    if (names == NULL)
        return;
    column->named = column->inputs;
    column->named_count = column->input_count;
    column->inputs = NULL;
    column->input_count = 0;
    for (int dense = 0; dense < 2; dense++)
        for (size_t i = 0; i < options->listed_count; i++)
            if (is_dense_key(options, options->listed[i]) == dense)
                fc_node_add_input(column, scope, options->listed[i]);
    column->is_hashed = true;
    column->always_has_id = options->raw_keys == DENSE_KEYS;
    for (size_t i = 0; i < options->listed_count; i++) {
        names[i] = options->listed[i]->tensorflow_name;
        column->shape.is_list |= !fc_shape_is_single(&options->listed[i]->shape);
        column->always_has_id &= options->listed[i]->kind == FC_KIND_TEXT;
    }
    if (only_list(column) < column->input_count)
        column->list_join = column->inputs[only_list(column)]->list_join;
    column->tensorflow_name = fc_name_of_cross(names, options->listed_count, scope->arena);
}

/* What a key contributes: a word for each item, unless that is marked as missing. */
static bool contribution(const fc_node *column, const fc_node *key, fc_batch *batch,
                         fc_value *words) {
    const fc_value *value = fc_value_of(key, batch);
    *words = *value;
    if (value->kind == FC_KIND_TEXT) {
        words->kind = FC_KIND_INT64;
        if ((words->items = fc_hash_input(FC_HASH_FARMHASH, key, value, batch)) == NULL)
            return false;
    }
    if (value->kind == FC_KIND_TEXT ? is_dense_key(column->options, key) : fc_is_field(key))
        return true;
    uint8_t *missing = fc_batch_alloc(batch, value->count, 1);
    for (size_t i = 0; missing != NULL && i < value->count; i++)
        missing[i] = value->kind == FC_KIND_TEXT ? value->texts[i].size == 0
                                                 : value->integers[i] == FC_NO_ID;
    words->missing = missing;
    return missing != NULL;
}

FC_VECTORISED static bool cross_scalars(const fc_node *column, const fc_value *keys,
                                        fc_batch *batch, fc_value *value) {
    const size_t rows = keys[0].count;
    const uint64_t seed = column->hash_key;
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
                fc_tally_of(column, batch)->missing++;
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

static bool cross_lists(const fc_node *column, const fc_value *keys, fc_batch *batch,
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
            ids[offsets[row]] = column->hash_key;
        for (size_t k = 0; k < column->input_count && count > 0; k++)
            count = extend_hashes(ids + offsets[row], count, &keys[k], row);
    }
    fc_bucket_hashes(batch->simd, ids, offsets[batch->rows], 0, (uint64_t)column->num_ids, ids);
    *value = (fc_value){FC_KIND_INT64, offsets[batch->rows], .items = ids, .offsets = offsets};
    return true;
}

/* An item that lacks a word keeps its place, without an id, and so stays in step with the join. */
static bool cross_in_step(const fc_node *column, fc_value *keys, fc_batch *batch, fc_value *value) {
    const fc_value *list = &keys[only_list(column)];
    uint32_t *offsets = fc_batch_alloc(batch, batch->rows + 1, sizeof *offsets);
    if (offsets == NULL)
        return false;
    for (size_t row = 0; row <= batch->rows; row++)
        offsets[row] = (uint32_t)fc_value_start(list, row);
    for (fc_value *key = keys; key < keys + column->input_count; key++)
        if (key != list && !fc_batch_spread(batch, list, true, key))
            return false;
    if (!cross_scalars(column, keys, batch, value))
        return false;
    value->offsets = offsets;
    value->stride = 0;
    return true;
}

static bool evaluate_crossed(const fc_node *column, fc_batch *batch, fc_value *value) {
    fc_value *keys = fc_batch_alloc(batch, column->input_count, sizeof *keys);
    if (keys == NULL)
        return false;
    for (size_t k = 0; k < column->input_count; k++)
        if (!contribution(column, column->inputs[k], batch, &keys[k]))
            return false;
    if (column->list_join != NULL && only_list(column) < column->input_count)
        return cross_in_step(column, keys, batch, value);
    return (column->shape.is_list ? cross_lists : cross_scalars)(column, keys, batch, value);
}

static void state_crossed(const fc_node *column, fc_part_meaning *part) {
    const cross *options = column->options;
    fc_state_as(part, "hash_key", "%" PRIu64, column->hash_key);
    /* The keys' order is that of the inputs. Beyond it, this only decides on missing strings. */
    bool has_string = false;
    for (size_t i = 0; i < column->input_count; i++)
        has_string |= column->inputs[i]->kind == FC_KIND_TEXT && !column->inputs[i]->shape.is_list;
    if (has_string)
        fc_state_member(part, MEMBERS, "raw_keys", options);
}

static void warn_of_key_order(const fc_node *column, fc_object *object, fc_arena *arena) {
    (void)arena;
    fc_node *const *listed = ((const cross *)column->options)->listed;
    size_t i = 0;
    while (i < column->input_count && column->inputs[i] == listed[i])
        i++;
    if (i < column->input_count && fc_member(object, "raw_keys") == NULL)
        fc_object_warn(object, fc_member(object, "keys"), "cross-order",
                       "its ids would differ in serving: TensorFlow hashes %s before %s after "
                       "decode_csv, but not after parse_example; list the columns and lists first "
                       "in \"keys\", or state \"raw_keys\": \"dense\" or \"sparse\"",
                       FC_NAME(column->inputs[i]->name), FC_NAME(listed[i]->name));
}

/* The same cross with so many buckets that no two combinations meet. */
static const int64_t *fingerprint_crossed(const fc_node *column, fc_batch *batch) {
    fc_node wide = *column;
    fc_value value;
    wide.num_ids = INT64_MAX;
    return evaluate_crossed(&wide, batch, &value) ? value.integers : NULL;
}

const fc_node_type FC_CROSSED = {
    .name = "crossed",
    .help = "The hashed cartesian product of its keys, with TensorFlow's ids.",
    .members = MEMBERS,
    .role = FC_ROLE_CATEGORICAL,
    .is_crossable = true,
    .options_size = sizeof(cross),
    .read = read_crossed,
    .bind = bind_crossed,
    .evaluate = evaluate_crossed,
    .state = state_crossed,
    .warn = warn_of_key_order,
    .fingerprints = fingerprint_crossed,
};
