#include "tool/check/types.h"

#include <inttypes.h>
#include <math.h>

#include "column/bucketized.h"
#include "column/crossed.h"
#include "column/embedding.h"
#include "column/hash_bucket.h"
#include "column/hashing.h"
#include "column/identity.h"
#include "column/numeric.h"
#include "column/vocabulary.h"
#include "tool/check/unreachable.h"

static void state_missing(fc_part_meaning *part, fc_missing_policy policy) {
    fc_state(part, "missing", "\"%s\"", FC_LIST("drop", "reserve", "keep")[policy]);
}

/* Takes a fact over with its digest, so that a large table is read only once. */
static void borrow(fc_part_meaning *part, const fc_part_meaning *lender, const char *key) {
    const fc_fact *fact = fc_find_fact(lender, key);
    if (fact != NULL)
        fc_add_fact(part, *fact);
}

static int64_t *fingerprint_words(const fc_column *column, fc_missing_policy policy,
                                  fc_batch *batch, fc_value *words) {
    if (!fc_input_words(column, policy, batch, words))
        return NULL;
    int64_t *prints = (int64_t *)fc_hash_words(FC_HASH_XXH3, words, batch);
    for (size_t i = 0; prints != NULL && i < words->count; i++)
        if (!fc_word_counts(words, i, policy))
            prints[i] = FC_NO_ID;
    return prints;
}

/* numeric */

/* The fields that it reads are the column's inputs, in the same order. */
static void state_expr(const fc_column *column, const fc_expr *expr, fc_part_meaning *part) {
    uint64_t digest = 0;
    for (const fc_instruction *at = expr->code; at < expr->code + expr->count; at++) {
        digest = fc_fingerprint_cat(digest, 2 * (uint64_t)at->op + at->keeps_right);
        digest = fc_fingerprint_cat(digest, fc_load64(&at->constant));
    }
    const char *text = cJSON_GetObjectItemCaseSensitive(column->declaration, "expr")->valuestring;
    fc_add_fact(part, (fc_fact){"expr", .shown = fc_arena_format(part->arena, "%s", FC_NAME(text)),
                                .digest = digest});
}

static fc_value per_element(const fc_column *column, const fc_per_element *given, fc_arena *arena) {
    return fc_broadcast_items(fc_float_items(arena, column->kind, given->numbers, given->count));
}

static void state_unless_neutral(const fc_column *column, const char *member,
                                 const fc_per_element *given, double neutral,
                                 fc_part_meaning *part) {
    fc_value items = per_element(column, given, part->arena);
    if (items.count != 1 || given->numbers[0] != neutral || signbit(given->numbers[0]))
        fc_state_items(part, member, items);
}

static void state_numeric(const fc_column *column, const fc_part_meaning *lender,
                          fc_part_meaning *part) {
    (void)lender;
    const fc_numeric_options *options = column->options;
    fc_add_fact(part, (fc_fact){"", "its arithmetic", FC_KIND_NAMES[column->kind]});
    if (options->expr.count > 0)
        state_expr(column, &options->expr, part);
    if (options->fill_kind == FC_FILL_NAN)
        fc_state(part, "fill", "\"nan\"");
    else if (options->fill_kind == FC_FILL_NUMBER && column->kind == FC_KIND_INT64)
        fc_state_integer(part, "fill", options->whole_fill);
    else
        fc_state_items(part, "fill", per_element(column, &options->fill, part->arena));
    state_unless_neutral(column, "center", &options->center, 0, part);
    state_unless_neutral(column, "scale", &options->scale, 1, part);
    if (column->awaits_fit)
        fc_state(part, "fit", "awaited (method %s, fill %s)",
                 FC_LIST("zscore", "minmax", "none")[options->fit_method],
                 FC_LIST("mean", "median", "none")[options->fit_fill]);
}

/* bucketized */

static void state_bucketized(const fc_column *column, const fc_part_meaning *lender,
                             fc_part_meaning *part) {
    (void)lender;
    const fc_bucketized_options *options = column->options;
    fc_kind kind = fc_input_kind(column->inputs[0]);
    fc_state_items(part, "boundaries",
                   kind == FC_KIND_INT64
                       ? (fc_value){kind, options->count, .integers = options->integers}
                       : fc_float_items(part->arena, kind, options->numbers, options->count));
    if (column->awaits_fit)
        fc_state(part, "fit", "awaited (num_buckets %" PRId64 ")", options->fit_buckets);
}

/* hash_bucket */

static void state_hash_bucket(const fc_column *column, const fc_part_meaning *lender,
                              fc_part_meaning *part) {
    (void)lender;
    const fc_hash_bucket_options *options = column->options;
    fc_state_integer(part, "hash_bucket_size", column->num_ids);
    fc_state(part, "hash", "\"%s\"", FC_LIST("farmhash", "xxh3", "legacy")[options->hash]);
    state_missing(part, options->missing);
}

static fc_column_traits hash_bucket_traits(const fc_column *column) {
    const fc_hash_bucket_options *options = column->options;
    return (fc_column_traits){.always_has_id = options->missing != FC_MISSING_DROP,
                              .is_hashed = true};
}

static const int64_t *fingerprint_hash_bucket(const fc_column *column, fc_batch *batch) {
    const fc_hash_bucket_options *options = column->options;
    return fingerprint_words(column, options->missing, batch, &(fc_value){0});
}

/* vocabulary */

static const fc_vocabulary *vocabulary_of(const fc_column *column) {
    return ((const fc_vocabulary_options *)column->options)->vocabulary;
}

static void state_vocabulary(const fc_column *column, const fc_part_meaning *lender,
                             fc_part_meaning *part) {
    static const char WORDS[] = "the vocabulary";
    const fc_vocabulary *vocabulary = vocabulary_of(column);
    bool is_listed = cJSON_GetObjectItemCaseSensitive(column->declaration, "vocabulary_list");
    if (lender != NULL) {
        borrow(part, lender, WORDS);
        borrow(part, lender, "fit");
    } else if (column->awaits_fit) {
        fc_state(part, "fit", "awaited (min_count %" PRId64 ", max_size %s)", vocabulary->min_count,
                 vocabulary->max_size < INT64_MAX ? FC_NUMBER((double)vocabulary->max_size)
                                                  : "none");
    } else {
        fc_value words = fc_word_items(part->arena, vocabulary->kind, &vocabulary->words);
        fc_add_fact(part, (fc_fact){is_listed ? "vocabulary_list" : "vocabulary_file", WORDS,
                                    .items = words});
    }
    fc_state(part, "oov", "\"%s\"", FC_LIST("last", "first", "error")[vocabulary->oov]);
    fc_state_integer(part, "num_oov_buckets", vocabulary->num_oov_buckets);
    fc_state_integer(part, "default_value", vocabulary->default_value);
    state_missing(part, vocabulary->missing);
}

static fc_column_traits vocabulary_traits(const fc_column *column) {
    const fc_vocabulary *vocabulary = vocabulary_of(column);
    const fc_column *lender = ((const fc_vocabulary_options *)column->options)->shared_from;
    bool drops_unknown = vocabulary->oov != FC_OOV_ERROR && vocabulary->num_oov_buckets == 0 &&
                         vocabulary->default_value == FC_UNKNOWN_ID;
    return (fc_column_traits){.always_has_id =
                                  vocabulary->missing != FC_MISSING_DROP && !drops_unknown,
                              .has_unknowns = true,
                              .missing_is_a_word = vocabulary->missing == FC_MISSING_KEEP,
                              .is_hashed = vocabulary->num_oov_buckets > 1,
                              .lender = lender,
                              .joins_lender = lender != NULL};
}

static void warn_of_vocabulary(const fc_column *column, fc_object *object, fc_arena *arena) {
    const fc_field *field = column->inputs[0].field;
    /* What a field without members misses, the column that holds the words has warned of. */
    if (vocabulary_traits(column).lender == NULL || (field != NULL && field->declaration != NULL))
        fc_warn_of_unreachable_words(vocabulary_of(column), field, object, arena);
}

/* Only unknown words are hashed. */
static const int64_t *fingerprint_vocabulary(const fc_column *column, fc_batch *batch) {
    const fc_vocabulary *vocabulary = vocabulary_of(column);
    fc_value words;
    int64_t *prints = fingerprint_words(column, vocabulary->missing, batch, &words);
    const fc_text *keys = prints != NULL ? fc_vocabulary_keys(&words, batch) : NULL;
    for (size_t i = 0; keys != NULL && i < words.count; i++)
        if (fc_words_find(&vocabulary->words, keys[i]) >= 0)
            prints[i] = FC_NO_ID;
    return keys != NULL ? prints : NULL;
}

/* identity */

static void state_identity(const fc_column *column, const fc_part_meaning *lender,
                           fc_part_meaning *part) {
    (void)lender;
    const fc_identity_options *options = column->options;
    fc_state_integer(part, "num_buckets", options->num_buckets);
    if (options->default_value >= 0)
        fc_state_integer(part, "default_value", options->default_value);
    fc_state_bool(part, "modulo", options->modulo);
    state_missing(part, options->missing);
}

static fc_column_traits identity_traits(const fc_column *column) {
    const fc_identity_options *options = column->options;
    return (fc_column_traits){.always_has_id = options->missing != FC_MISSING_DROP,
                              .has_unknowns = !options->modulo,
                              .is_hashed = options->modulo};
}

static const int64_t *fingerprint_identity(const fc_column *column, fc_batch *batch) {
    const fc_identity_options *options = column->options;
    return fingerprint_words(column, options->missing, batch, &(fc_value){0});
}

/* crossed */

static void state_crossed(const fc_column *column, const fc_part_meaning *lender,
                          fc_part_meaning *part) {
    (void)lender;
    const fc_crossed_options *options = column->options;
    fc_state_integer(part, "hash_bucket_size", column->num_ids);
    fc_state(part, "hash_key", "%" PRIu64, options->hash_key);
    /* The keys' order is that of the inputs. Beyond it, this only decides on missing strings. */
    bool has_string = false;
    for (const fc_input *key = column->inputs; key < column->inputs + column->input_count; key++)
        has_string |= fc_input_kind(*key) == FC_KIND_TEXT && !fc_input_shape(*key)->is_list;
    if (has_string)
        fc_state(part, "raw_keys", "\"%s\"", options->sparse_keys ? "sparse" : "dense");
}

static fc_column_traits crossed_traits(const fc_column *column) {
    bool always_has_id = !((const fc_crossed_options *)column->options)->sparse_keys;
    for (size_t i = 0; i < column->input_count; i++)
        always_has_id &= fc_input_kind(column->inputs[i]) == FC_KIND_TEXT;
    return (fc_column_traits){.always_has_id = always_has_id, .is_hashed = true};
}

/* Binding replaces a nested cross by its keys. */
static void name_nested_crosses(const fc_column *column, const fc_plan *plan, bool *is_named) {
    const cJSON *keys = cJSON_GetObjectItemCaseSensitive(column->declaration, "keys");
    for (const cJSON *key = keys->child; key != NULL; key = key->next)
        if (cJSON_IsObject(key))
            is_named[fc_column_place(plan, fc_plan_column(plan, key->child->valuestring))] = true;
}

static void warn_of_key_order(const fc_column *column, fc_object *object, fc_arena *arena) {
    (void)arena;
    const fc_crossed_options *options = column->options;
    for (size_t i = 0; i < column->input_count && fc_member(object, "raw_keys") == NULL; i++) {
        fc_input hashed = column->inputs[i];
        fc_input listed = options->listed[i];
        if (hashed.field == listed.field && hashed.column == listed.column)
            continue;
        fc_object_warn(object, fc_member(object, "keys"), "cross-order",
                       "its ids would differ in serving: TensorFlow hashes %s before %s after "
                       "decode_csv, but not after parse_example; list the columns and lists first "
                       "in \"keys\", or state \"raw_keys\": \"dense\" or \"sparse\"",
                       FC_NAME(fc_input_name(hashed)), FC_NAME(fc_input_name(listed)));
        return;
    }
}

/* The same cross with so many buckets that no two combinations meet. */
static const int64_t *fingerprint_crossed(const fc_column *column, fc_batch *batch) {
    fc_column wide = *column;
    fc_value value;
    wide.num_ids = INT64_MAX;
    return column->type->evaluate(&wide, batch, &value) ? value.integers : NULL;
}

/* embedding */

static void state_random_table(const fc_embedding_table *table, fc_part_meaning *part) {
    if (table->origin == FC_TABLE_UNIFORM)
        fc_state(part, "initializer", "uniform from %s to %s", FC_NUMBER(table->low),
                 FC_NUMBER(table->high));
    else
        fc_state(part, "initializer", "\"truncated_normal\"");
    fc_state_integer(part, "seed", table->seed);
    fc_state_text(part, "table", fc_text_of(table->name));
}

static void state_embedding(const fc_column *column, const fc_part_meaning *lender,
                            fc_part_meaning *part) {
    const fc_embedding_options *options = column->options;
    const fc_embedding_table *table = options->table;
    fc_state_integer(part, "dimension", table->dimension);
    fc_state(part, "combiner", "\"%s\"", FC_LIST("mean", "sum", "sqrtn")[options->combiner]);
    fc_state_items(
        part, "max_norm",
        (fc_value){FC_KIND_FLOAT32, options->max_norm > 0, .floats = &options->max_norm});
    /* Before a fit, `rows` need not be the file's. */
    size_t count = table->storage.size / sizeof *table->numbers;
    if (table->origin != FC_TABLE_FILE)
        state_random_table(table, part);
    else if (lender != NULL)
        borrow(part, lender, "weights");
    else
        fc_state_items(part, "weights",
                       (fc_value){FC_KIND_FLOAT32, count, .floats = table->numbers});
}

static fc_column_traits embedding_traits(const fc_column *column) {
    const fc_column *owner = ((const fc_embedding_options *)column->options)->owner;
    return (fc_column_traits){.lender = owner != column ? owner : NULL};
}

static const fc_type_rules RULES[] = {
    {&FC_NUMERIC, .state = state_numeric},
    {&FC_BUCKETIZED, .state = state_bucketized},
    {&FC_HASH_BUCKET, .state = state_hash_bucket, .traits = hash_bucket_traits,
     .fingerprints = fingerprint_hash_bucket},
    {&FC_VOCABULARY, .state = state_vocabulary, .traits = vocabulary_traits,
     .warn = warn_of_vocabulary, .fingerprints = fingerprint_vocabulary},
    {&FC_IDENTITY, .state = state_identity, .traits = identity_traits,
     .fingerprints = fingerprint_identity},
    {&FC_CROSSED, .state = state_crossed, .traits = crossed_traits,
     .name_others = name_nested_crosses, .warn = warn_of_key_order,
     .fingerprints = fingerprint_crossed},
    {&FC_WEIGHTED}, /* its inputs say all */
    {&FC_INDICATOR, .is_transparent = true},
    {&FC_EMBEDDING, .state = state_embedding, .traits = embedding_traits},
};

const fc_type_rules *fc_rules_of(const fc_column *column) {
    for (size_t i = 0; i < FC_COUNT(RULES); i++)
        if (RULES[i].type == column->type)
            return &RULES[i];
    return NULL;
}

fc_column_traits fc_traits_of(const fc_column *column) {
    const fc_type_rules *rules = fc_rules_of(column);
    return rules != NULL && rules->traits != NULL ? rules->traits(column) : (fc_column_traits){0};
}
