/* hash(text) mod size. */
#include "model/column/categorical.h"
#include "model/column/hashing.h"

typedef struct {
    int64_t size;
    fc_hash_kind hash;
    fc_missing_policy missing;
} hash_bucket;

static const fc_member_row MEMBERS[] = {
    FC_KEY_OR_COLUMN_MEMBERS,
    {"hash_bucket_size", "The number of ids, a reserved one included.",
     FC_INTEGER_IN(hash_bucket, size, 1, INT64_MAX), .is_required = true, .is_read_late = true},
    {"hash", "farmhash gives TensorFlow's ids; legacy is tf.strings.to_hash_bucket.",
     FC_CHOICE_IN(hash_bucket, hash, "farmhash", "xxh3", "legacy")},
    FC_MISSING_MEMBER(hash_bucket),
    {0},
};

static void read_hash_bucket(fc_node *column, fc_scope *scope) {
    hash_bucket *options = column->options;
    fc_read_key_or_column(column, scope, FC_USE_WORD);
    fc_as_integer(&scope->object, fc_require(&scope->object, "hash_bucket_size"),
                  options->missing == FC_MISSING_RESERVE ? 2 : 1, INT64_MAX, &options->size);
}

static void bind_hash_bucket(fc_node *column, fc_scope *scope) {
    const hash_bucket *options = column->options;
    column->width = column->num_ids = options->size;
    column->is_hashed = true;
    fc_bind_words(column, scope, options->missing);
}

static bool evaluate_hash_bucket(const fc_node *column, fc_batch *batch, fc_value *value) {
    const hash_bucket *options = column->options;
    fc_value words;
    if (!fc_input_words(column, batch, &words))
        return false;
    const uint64_t *hashes = fc_hash_input(options->hash, column->inputs[0], &words, batch);
    uint64_t *ids = fc_batch_alloc(batch, words.count, sizeof *ids);
    if (hashes == NULL || ids == NULL)
        return false;
    const uint64_t first = column->reserves_zero;
    fc_bucket_hashes(batch->simd, hashes, words.count, first, (uint64_t)column->num_ids - first,
                     ids);
    fc_finish_ids(column, batch, &words, (int64_t *)ids, value);
    return true;
}

const fc_node_type FC_HASH_BUCKET = {
    .name = "hash_bucket",
    .help = "hash(text) mod hash_bucket_size.",
    .members = MEMBERS,
    .options_size = sizeof(hash_bucket),
    .role = FC_ROLE_CATEGORICAL,
    .read = read_hash_bucket,
    .bind = bind_hash_bucket,
    .evaluate = evaluate_hash_bucket,
    .stand_in = fc_stand_in_ids,
    .fingerprints = fc_fingerprint_words,
};
