/* The integer itself. */
#include "column/identity.h"

#include <inttypes.h>

static void read_identity(fc_column *column, fc_scope *scope) {
    fc_identity_options *options = column->options;
    fc_object *object = &scope->object;
    fc_read_key_or_column(column, scope, FC_USE_INTEGER);
    options->missing = fc_read_missing_policy(scope);
    options->default_value = -1;
    if (fc_as_integer(object, fc_require(object, "num_buckets"), 1, INT64_MAX - 1,
                      &options->num_buckets))
        fc_get_integer(object, "default_value", 0, options->num_buckets - 1,
                       &options->default_value);
    if (fc_get_bool(object, "modulo", &options->modulo) && options->modulo)
        fc_exclusive(object, "default_value", "modulo");
}

static void bind_identity(fc_column *column, fc_scope *scope) {
    const fc_identity_options *options = column->options;
    if (fc_bind_words(column, scope, options->missing) && fc_word_kind(column) == FC_KIND_TEXT)
        fc_object_fault(&scope->object, fc_member(&scope->object, "key"), "wrong-dtype",
                        "it reads integers, but the field %s is a string; set its \"dtype\" to "
                        "\"int64\"",
                        FC_NAME(fc_input_name(column->inputs[0])));
    column->width = column->num_ids = options->num_buckets + column->reserves_zero;
}

static int64_t id_out_of_range(const fc_column *column, fc_batch *batch, const fc_value *words,
                               size_t item) {
    const fc_identity_options *options = column->options;
    if (options->modulo)
        return fc_floor_mod(words->integers[item], options->num_buckets);
    batch->tallies[column->slot].oov++;
    if (options->default_value >= 0)
        return options->default_value;
    fc_batch_reject_item(batch, words, item,
                         "column %s: %s is not from 0 to %" PRId64
                         "; raise \"num_buckets\", or set "
                         "\"default_value\" or \"modulo\"",
                         FC_NAME(column->name), FC_ITEM(words, item), options->num_buckets - 1);
    return 0;
}

static bool evaluate_identity(const fc_column *column, fc_batch *batch, fc_value *value) {
    const fc_identity_options *options = column->options;
    fc_value words;
    if (!fc_input_words(column, options->missing, batch, &words))
        return false;
    int64_t *ids = fc_batch_alloc(batch, words.count, sizeof *ids);
    if (ids == NULL)
        return false;
    for (size_t i = 0; i < words.count; i++) {
        int64_t id = words.integers[i];
        if (id < 0 || id >= options->num_buckets)
            id = fc_value_is_missing(&words, i) ? 0 : id_out_of_range(column, batch, &words, i);
        ids[i] = id + column->reserves_zero;
    }
    fc_finish_ids(column, options->missing, batch, &words, ids, value);
    return true;
}

static void name_identity(const fc_column *column, int64_t id, fc_buffer *out) {
    fc_buffer_format(out, "%" PRId64, id - column->reserves_zero);
}

const fc_column_type FC_IDENTITY = {
    .name = "identity",
    .members = FC_LIST("key", "column", "num_buckets", "default_value", "modulo", "missing"),
    .role = FC_ROLE_CATEGORICAL,
    .is_crossable = true,
    .options_size = sizeof(fc_identity_options),
    .read = read_identity,
    .bind = bind_identity,
    .evaluate = evaluate_identity,
    .name_id = name_identity,
};
