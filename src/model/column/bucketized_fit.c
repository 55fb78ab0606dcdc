/* Boundaries that give each bucket as many values. */
#include <stdlib.h>

#include "base/hash.h"
#include "model/column/bucketized.h"
#include "stats/quantiles.h"

static fc_id_stamp stamp(const fc_node *column, uint64_t most_words) {
    (void)most_words;
    const fc_bucketized_options *options = column->options;
    uint64_t digest = (uint64_t)column->num_ids;
    for (size_t i = 0; i < options->count; i++)
        digest = fc_fingerprint_cat(digest, fc_load64(&options->numbers[i]));
    return (fc_id_stamp){.digest = digest};
}

/* The keys of the values that are present. */
static bool gather(const fc_node *column, fc_batch *batch, fc_value *values) {
    const fc_value *input = fc_value_of(column->inputs[0], batch);
    uint64_t *keys = fc_batch_alloc(batch, input->count, sizeof *keys);
    if (keys == NULL)
        return false;
    size_t count = fc_keys_of(input, input->kind, 0, 1, keys);
    *values = (fc_value){FC_KIND_INT64, count, .items = keys};
    return true;
}

static bool add(fc_learner *learner, const fc_value *values, fc_arena *scratch) {
    (void)scratch;
    return fc_quantiles_add(learner->statistics, values->items, values->count);
}

static bool save(fc_learner *learner, fc_block_writer *writer) {
    return fc_quantiles_save(learner->statistics, writer);
}

static void merge(fc_learner *learner, fc_block_reader *reader) {
    fc_quantiles_merge(learner->statistics, reader);
}

/* Returns how many of the keys became boundaries. */
static size_t add_boundaries(fc_learner *learner, const uint64_t *keys, size_t count) {
    const fc_quantiles *summary = learner->statistics;
    fc_kind kind = learner->column->inputs[0]->kind;
    fc_json *array = fc_json_add_array(&learner->builder, learner->learnt, "boundaries");
    uint64_t last = summary->lowest;
    size_t added = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = FC_MAX(keys[i], summary->second);
        if (kind != FC_KIND_INT64) /* an estimate may be -0, which is no boundary beside 0 */
            key = fc_key_of_number(kind, fc_number_of_key(kind, key));
        if (key <= last)
            continue;
        fc_json_add(&learner->builder, array, NULL, fc_json_of_key(kind, last = key));
        added++;
    }
    return added;
}

static fc_status finish(fc_learner *learner, fc_error *error) {
    fc_quantiles *summary = learner->statistics;
    size_t asked = (size_t)((const fc_bucketized_options *)learner->column->options)->fit_buckets;
    if (summary->count == 0)
        return fc_learner_fail_empty(learner, "", error);
    uint64_t *positions = calloc(asked, 2 * sizeof *positions);
    if (positions == NULL)
        return fc_fail_memory(error);
    uint64_t *keys = positions + asked;
    for (size_t i = 1; i < asked; i++)
        positions[i - 1] = (uint64_t)((__uint128_t)i * summary->count / asked);
    bool found = fc_quantiles_find(summary, positions, asked - 1, keys);
    size_t buckets = found ? add_boundaries(learner, keys, asked - 1) + 1 : 0;
    free(positions);
    learner->gist = (fc_gist){"bucket", buckets};
    fc_learner_tell_of(learner, "boundaries");
    if (buckets == 1)
        fc_learner_warn(learner, "it is constant, so it has 1 bucket, not the %zu asked", asked);
    else if (buckets < asked)
        fc_learner_warn(learner,
                        "it has %zu buckets, fewer than the %zu asked: too many of its "
                        "values are equal",
                        buckets, asked);
    return found ? FC_OK : fc_fail_memory(error);
}

static void release(fc_learner *learner) {
    fc_quantiles_free(learner->statistics);
}

const fc_learner_type FC_BUCKETIZED_LEARNER = {
    .stamp = stamp,
    .size = sizeof(fc_quantiles),
    .gather = gather,
    .add = add,
    .save = save,
    .merge = merge,
    .finish = finish,
    .release = release,
};
