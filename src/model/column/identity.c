/* The integer itself. */
#include <inttypes.h>

#include "model/column/categorical.h"

typedef struct {
    int64_t num_buckets;
    int64_t default_value;
    bool modulo;
    fc_missing_policy missing;
} identity;

static const fc_member_row MEMBERS[] = {
    FC_KEY_OR_COLUMN_MEMBERS,
    {"num_buckets", "Integers from 0 up to but not including this are ids.",
     FC_INTEGER_IN(identity, num_buckets, 1, INT64_MAX - 1), .is_required = true},
    {"default_value", "The id of an integer out of range. Without it or modulo, that is a bad row.",
     FC_INTEGER_IN(identity, default_value, 0, INT64_MAX), .usual = -1, .is_read_late = true},
    {"modulo", "Takes every integer mod num_buckets.", FC_BOOLEAN_IN(identity, modulo)},
    FC_MISSING_MEMBER(identity),
    {0},
};

static void read_identity(fc_node *column, fc_scope *scope) {
    identity *options = column->options;
    fc_object *object = &scope->object;
    fc_read_key_or_column(column, scope, FC_USE_INTEGER);
    if (options->num_buckets > 0)
        fc_get_integer(object, "default_value", 0, options->num_buckets - 1,
                       &options->default_value);
    if (options->modulo)
        fc_exclusive(object, "default_value", "modulo");
}

static void bind_identity(fc_node *column, fc_scope *scope) {
    const identity *options = column->options;
    if (fc_bind_words(column, scope, options->missing) && fc_word_kind(column) == FC_KIND_TEXT)
        fc_object_fault(&scope->object, fc_member(&scope->object, "key"), "wrong-dtype",
                        "it reads integers, but the field %s is a string; set its \"dtype\" to "
                        "\"int64\"",
                        FC_NAME(column->inputs[0]->name));
    column->width = column->num_ids = options->num_buckets + column->reserves_zero;
    column->is_hashed = options->modulo;
    column->has_unknowns = !options->modulo;
}

static int64_t id_out_of_range(const fc_node *column, fc_batch *batch, const fc_value *words,
                               size_t item) {
    const identity *options = column->options;
    if (options->modulo)
        return fc_floor_mod(words->integers[item], options->num_buckets);
    fc_tally_of(column, batch)->oov++;
    if (options->default_value >= 0)
        return options->default_value;
    fc_batch_reject_item(batch, words, item, "out-of-range",
                         "column %s: %s is not from 0 to %" PRId64
                         "; raise \"num_buckets\", or set "
                         "\"default_value\" or \"modulo\"",
                         FC_NAME(column->name), FC_ITEM(words, item), options->num_buckets - 1);
    return 0;
}

static bool evaluate_identity(const fc_node *column, fc_batch *batch, fc_value *value) {
    const identity *options = column->options;
    fc_value words;
    if (!fc_input_words(column, batch, &words))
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
    fc_finish_ids(column, batch, &words, ids, value);
    return true;
}

static bool observe_identity(const fc_node *column, fc_batch *batch, fc_value *value) {
    const identity *options = column->options;
    if (options->default_value < 0)
        return true;
    fc_value words;
    int64_t *ids = fc_batch_alloc(batch, value->count, sizeof *ids);
    if (ids == NULL || !fc_input_words(column, batch, &words))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        const bool is_outside = words.integers[i] < 0 || words.integers[i] >= options->num_buckets;
        ids[i] = is_outside && !fc_value_is_missing(&words, i) ? FC_UNKNOWN_ID : value->integers[i];
    }
    value->integers = ids;
    return true;
}

static void name_identity(const fc_node *column, int64_t id, fc_buffer *out) {
    fc_buffer_format(out, "%" PRId64, id - column->reserves_zero);
}

const fc_node_type FC_IDENTITY = {
    .name = "identity",
    .help = "The integer itself.",
    .members = MEMBERS,
    .role = FC_ROLE_CATEGORICAL,
    .is_crossable = true,
    .options_size = sizeof(identity),
    .read = read_identity,
    .bind = bind_identity,
    .evaluate = evaluate_identity,
    .stand_in = fc_stand_in_ids,
    .name_id = name_identity,
    .observe = observe_identity,
    .fingerprints = fc_fingerprint_words,
};
