/* hash(text) mod size. */
#include "column/hash_bucket.h"

#include "column/hashing.h"

static void read_hash_bucket(fc_column *column, fc_scope *scope) {
    fc_hash_bucket_options *options = column->options;
    fc_object *object = &scope->object;
    fc_read_key_or_column(column, scope, FC_USE_WORD);
    options->missing = fc_read_missing_policy(scope);
    int hash = FC_HASH_FARMHASH;
    fc_get_choice(object, "hash", FC_LIST("farmhash", "xxh3", "legacy"), &hash);
    options->hash = (fc_hash_kind)hash;
    fc_as_integer(object, fc_require(object, "hash_bucket_size"),
                  options->missing == FC_MISSING_RESERVE ? 2 : 1, INT64_MAX, &column->num_ids);
    column->width = column->num_ids;
}

static void bind_hash_bucket(fc_column *column, fc_scope *scope) {
    const fc_hash_bucket_options *options = column->options;
    fc_bind_words(column, scope, options->missing);
}

static bool evaluate_hash_bucket(const fc_column *column, fc_batch *batch, fc_value *value) {
    const fc_hash_bucket_options *options = column->options;
    fc_value words;
    if (!fc_input_words(column, options->missing, batch, &words))
        return false;
    const uint64_t *hashes = fc_hash_input(options->hash, column->inputs[0], &words, batch);
    uint64_t *ids = fc_batch_alloc(batch, words.count, sizeof *ids);
    if (hashes == NULL || ids == NULL)
        return false;
    const uint64_t first = column->reserves_zero;
    fc_bucket_hashes(batch->simd, hashes, words.count, first, (uint64_t)column->num_ids - first,
                     ids);
    fc_finish_ids(column, options->missing, batch, &words, (int64_t *)ids, value);
    return true;
}

const fc_column_type FC_HASH_BUCKET = {
    .name = "hash_bucket",
    .members = FC_LIST("key", "column", "hash_bucket_size", "hash", "missing"),
    .role = FC_ROLE_CATEGORICAL,
    .options_size = sizeof(fc_hash_bucket_options),
    .read = read_hash_bucket,
    .bind = bind_hash_bucket,
    .evaluate = evaluate_hash_bucket,
};
