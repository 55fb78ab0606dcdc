/* A word's position in a list. Ids run: the reserved one, buckets if first, words, buckets if last.
 */
#include "column/vocabulary.h"

#include <inttypes.h>

#include "column/hashing.h"

#define OWN_MEMBERS                                                                                \
    "vocabulary_list", "vocabulary_file", "vocabulary_size", "num_oov_buckets", "default_value",   \
        "oov", "missing", "fit"

static void read_unknown_words(fc_vocabulary *vocabulary, fc_object *object) {
    int oov = FC_OOV_LAST;
    fc_get_choice(object, "oov", FC_LIST("last", "first", "error"), &oov);
    vocabulary->oov = (fc_oov_policy)oov;
    vocabulary->num_oov_buckets = oov == FC_OOV_FIRST;
    vocabulary->default_value = FC_UNKNOWN_ID;
    fc_get_integer(object, "num_oov_buckets", 0, INT64_MAX / 2, &vocabulary->num_oov_buckets);
    fc_get_integer(object, "default_value", -1, INT64_MAX, &vocabulary->default_value);
    if (vocabulary->default_value != FC_UNKNOWN_ID)
        fc_exclusive(object,
                     oov != FC_OOV_LAST                ? "oov"
                     : vocabulary->num_oov_buckets > 0 ? "num_oov_buckets"
                                                       : "",
                     "default_value");
    if (oov == FC_OOV_ERROR && vocabulary->num_oov_buckets > 0)
        fc_exclusive(object, "oov", "num_oov_buckets");
    if (oov == FC_OOV_FIRST && vocabulary->num_oov_buckets == 0) /* as in Keras */
        vocabulary->oov = FC_OOV_ERROR;
}

static void read_fit(fc_vocabulary *vocabulary, fc_scope *scope) {
    fc_object fit = fc_column_fit_object(scope, FC_LIST("min_count", "max_size"));
    vocabulary->fits = fit.node != NULL;
    vocabulary->min_count = 1;
    vocabulary->max_size = INT64_MAX;
    fc_get_integer(&fit, "min_count", 1, INT64_MAX, &vocabulary->min_count);
    fc_get_integer(&fit, "max_size", 1, INT64_MAX, &vocabulary->max_size);
    scope->object.failed |= fit.failed;
}

/* Returns how the list's words want the field read. */
static unsigned read_own(fc_column *column, fc_scope *scope) {
    fc_vocabulary *own = &((fc_vocabulary_options *)column->options)->own;
    fc_object *object = &scope->object;
    own->missing = fc_read_missing_policy(scope);
    read_unknown_words(own, object);
    read_fit(own, scope);
    fc_exclusive(object, "vocabulary_list", "vocabulary_file");
    fc_exclusive(object, "vocabulary_list", "vocabulary_size");
    const cJSON *list = fc_member(object, "vocabulary_list");
    bool has_words = list != NULL || fc_member(object, "vocabulary_file") != NULL;
    column->awaits_fit = own->fits && !has_words;
    object->failed |= !has_words && object->has_strays;
    if (!has_words && !own->fits && !object->failed)
        fc_object_fault(object, NULL, "missing-member",
                        "it has no words; add \"vocabulary_list\", \"vocabulary_file\", "
                        "\"vocabulary_of\" or \"fit\"");
    if (list != NULL && fc_as_array(object, list, &(size_t){0}))
        for (const cJSON *item = list->child; item != NULL; item = item->next)
            if (cJSON_IsNumber(item))
                return FC_USE_INTEGER;
    return FC_USE_WORD;
}

static void read_vocabulary(fc_column *column, fc_scope *scope) {
    fc_vocabulary_options *options = column->options;
    fc_object *object = &scope->object;
    const cJSON *shared = fc_member(object, "vocabulary_of");
    const char *name = "";
    if (shared == NULL) {
        fc_read_key_or_column(column, scope, read_own(column, scope));
        return;
    }
    for (const char *const *member = FC_LIST(OWN_MEMBERS); *member != NULL; member++)
        fc_exclusive(object, "vocabulary_of", *member);
    if (fc_as_string(object, shared, &name))
        options->shared_from = scope->column(scope, shared, name);
    fc_read_key_or_column(column, scope, FC_USE_WORD);
}

/* A column that shares a vocabulary of integers reads integers too. */
static void imply_vocabulary(fc_column *column) {
    fc_field *field = column->inputs[0].field;
    const fc_column *owner = column;
    for (int depth = 0; depth < FC_MAX_DEPTH && field != NULL; depth++) {
        owner = ((const fc_vocabulary_options *)owner->options)->shared_from;
        if (owner == NULL || owner->failed || owner->type != &FC_VOCABULARY)
            return;
        const fc_field *read = owner->inputs[0].field;
        if (read == NULL || read->kind == FC_KIND_INT64 || (read->uses & FC_USE_INTEGER))
            field->uses |= FC_USE_INTEGER;
    }
}

static bool bind_shared(fc_column *column, fc_scope *scope) {
    fc_vocabulary_options *options = column->options;
    fc_object *object = &scope->object;
    const fc_column *owner = options->shared_from;
    const cJSON *node = fc_member(object, "vocabulary_of");
    if (owner->type != &FC_VOCABULARY)
        return fc_object_fault(object, node, "wrong-source",
                               "\"vocabulary_of\" must name a vocabulary column, but %s is of type "
                               "%s",
                               FC_NAME(owner->name), owner->type->name);
    options->vocabulary = ((const fc_vocabulary_options *)owner->options)->vocabulary;
    if (options->vocabulary->kind != fc_word_kind(column))
        return fc_object_fault(object, node, "wrong-dtype",
                               "it reads %s, but the words of %s are %s; give both fields the same "
                               "\"dtype\"",
                               FC_KIND_NAMES[fc_word_kind(column)], FC_NAME(owner->name),
                               FC_KIND_NAMES[options->vocabulary->kind]);
    return fc_bind_words(column, scope, options->vocabulary->missing);
}

static bool bind_own(fc_column *column, fc_scope *scope) {
    fc_vocabulary_options *options = column->options;
    fc_vocabulary *own = &options->own;
    const fc_field *field = column->inputs[0].field;
    options->vocabulary = own;
    if (!fc_bind_words(column, scope, own->missing))
        return false;
    own->kind = fc_word_kind(column);
    /* Single bytes are words too, and need not be whole characters. */
    bool is_utf8 = field != NULL && field->dialect->check_utf8 &&
                   !(field->is_split && field->separator.size == 0);
    fc_vocabulary_load(own, scope, is_utf8);
    if (!scope->object.failed && !column->awaits_fit &&
        own->default_value >= (int64_t)own->words.count)
        fc_object_fault(&scope->object, fc_member(&scope->object, "default_value"), "bad-value",
                        "\"default_value\" must be -1 or the position of one of the %zu words; for "
                        "an id of their own, give unknown words \"num_oov_buckets\": 1",
                        own->words.count);
    return true;
}

static void bind_vocabulary(fc_column *column, fc_scope *scope) {
    const fc_vocabulary_options *options = column->options;
    if (!(options->shared_from != NULL ? bind_shared(column, scope) : bind_own(column, scope)))
        return;
    const fc_vocabulary *vocabulary = options->vocabulary;
    int64_t count =
        column->reserves_zero + (int64_t)vocabulary->words.count + vocabulary->num_oov_buckets;
    column->width = column->num_ids = FC_MAX(count, 1);
}

static int64_t first_word_id(const fc_vocabulary *vocabulary) {
    return (vocabulary->missing == FC_MISSING_RESERVE) +
           (vocabulary->oov == FC_OOV_FIRST ? vocabulary->num_oov_buckets : 0);
}

static int64_t first_bucket_id(const fc_vocabulary *vocabulary) {
    return (vocabulary->missing == FC_MISSING_RESERVE) +
           (vocabulary->oov == FC_OOV_FIRST ? 0 : (int64_t)vocabulary->words.count);
}

static int64_t id_of_unknown(const fc_column *column, fc_batch *batch, const fc_value *words,
                             size_t item) {
    const fc_vocabulary *vocabulary = ((const fc_vocabulary_options *)column->options)->vocabulary;
    int64_t buckets = vocabulary->num_oov_buckets;
    if (vocabulary->oov == FC_OOV_ERROR)
        fc_batch_reject_item(batch, words, item,
                             "column %s: %s is not in the vocabulary; add it, or let \"oov\" and "
                             "\"num_oov_buckets\" give unknown words an id",
                             FC_NAME(column->name), FC_ITEM(words, item));
    if (buckets == 0)
        return FC_UNKNOWN_ID;
    if (vocabulary->oov == FC_OOV_FIRST && words->kind == FC_KIND_INT64)
        return first_bucket_id(vocabulary) + fc_floor_mod(words->integers[item], buckets);
    return first_bucket_id(vocabulary) +
           (int64_t)(fc_hash_word(FC_HASH_FARMHASH, words, item) % (uint64_t)buckets);
}

const fc_text *fc_vocabulary_keys(const fc_value *words, fc_batch *batch) {
    if (words->kind == FC_KIND_TEXT)
        return words->texts;
    fc_text *keys = fc_batch_alloc(batch, words->count, sizeof *keys);
    for (size_t i = 0; keys != NULL && i < words->count; i++)
        keys[i] = (fc_text){(const char *)&words->integers[i], sizeof(int64_t)};
    return keys;
}

/* Gives all unknown words the id that they would share, marks them and returns their count. */
FC_VECTORISED static uint64_t positions_to_ids(const fc_vocabulary *vocabulary, fc_value words,
                                               int64_t *restrict ids, uint8_t *restrict unknown) {
    const int64_t first = first_word_id(vocabulary);
    const int64_t shared = vocabulary->num_oov_buckets > 0 ? first_bucket_id(vocabulary)
                           : vocabulary->default_value < 0 ? FC_UNKNOWN_ID
                                                           : first + vocabulary->default_value;
    const fc_missing_policy policy = vocabulary->missing;
    uint64_t count = 0;
    for (size_t i = 0; i < words.count; i++) {
        unknown[i] = (ids[i] < 0) & fc_word_counts(&words, i, policy);
        ids[i] = ids[i] < 0 ? shared : first + ids[i];
        count += unknown[i];
    }
    return count;
}

static bool evaluate_vocabulary(const fc_column *column, fc_batch *batch, fc_value *value) {
    const fc_vocabulary *vocabulary = ((const fc_vocabulary_options *)column->options)->vocabulary;
    fc_value words;
    if (!fc_input_words(column, vocabulary->missing, batch, &words))
        return false;
    const fc_text *keys = fc_vocabulary_keys(&words, batch);
    int64_t *ids = fc_batch_alloc(batch, words.count, sizeof *ids);
    if (keys == NULL || ids == NULL)
        return false;
    fc_words_find_all(&vocabulary->words, keys, words.count, ids);
    uint8_t *unknown = fc_batch_alloc(batch, words.count, 1);
    if (unknown == NULL)
        return false;
    batch->tallies[column->slot].oov += positions_to_ids(vocabulary, words, ids, unknown);
    if (vocabulary->num_oov_buckets > 1 || vocabulary->oov == FC_OOV_ERROR)
        for (size_t i = 0; i < words.count; i++)
            if (unknown[i])
                ids[i] = id_of_unknown(column, batch, &words, i);
    fc_finish_ids(column, vocabulary->missing, batch, &words, ids, value);
    return true;
}

static void name_word(const fc_column *column, int64_t id, fc_buffer *out) {
    const fc_vocabulary *vocabulary = ((const fc_vocabulary_options *)column->options)->vocabulary;
    int64_t position = id - first_word_id(vocabulary);
    if (id < 0 || position < 0 || position >= (int64_t)vocabulary->words.count) {
        if (id < 0 || vocabulary->num_oov_buckets <= 1)
            fc_buffer_add(out, "(unknown)");
        else
            fc_buffer_format(out, "(unknown %" PRId64 ")", id - first_bucket_id(vocabulary));
        return;
    }
    fc_text word = fc_words_at(&vocabulary->words, (size_t)position);
    if (vocabulary->kind == FC_KIND_TEXT)
        fc_buffer_append(out, word.data, word.size);
    else
        fc_buffer_format(out, "%" PRId64, (int64_t)fc_load64(word.data));
}

static void release_vocabulary(fc_column *column) {
    fc_words_free(&((fc_vocabulary_options *)column->options)->own.words);
}

const fc_column_type FC_VOCABULARY = {
    .name = "vocabulary",
    .members = FC_LIST("key", "column", "vocabulary_of", OWN_MEMBERS),
    .role = FC_ROLE_CATEGORICAL,
    .is_crossable = true,
    .options_size = sizeof(fc_vocabulary_options),
    .read = read_vocabulary,
    .imply = imply_vocabulary,
    .bind = bind_vocabulary,
    .evaluate = evaluate_vocabulary,
    .name_id = name_word,
    .release = release_vocabulary,
};
