/* A word's position in a list. Ids run: the reserved one, buckets if first, words, buckets if last.
 */
#include "model/column/vocabulary.h"

#include <inttypes.h>

#include "model/column/hashing.h"
#include "model/field/unreachable.h"

static const fc_member_row FIT[] = {
    {"min_count", "Leaves out words seen fewer times than this.",
     FC_INTEGER_IN(fc_vocabulary, min_count, 1, INT64_MAX), .usual = 1},
    {"max_size", "Keeps at most this many words.",
     FC_INTEGER_IN(fc_vocabulary, max_size, 1, INT64_MAX)},
    {0},
};

static const fc_member_row MEMBERS[] = {
    FC_KEY_OR_COLUMN_MEMBERS,
    {"vocabulary_of", "Another vocabulary column, whose ids and options this one shares.",
     .excludes = FC_LIST("vocabulary_list", "vocabulary_file", "vocabulary_size", "num_oov_buckets",
                         "default_value", "oov", "missing", "fit", FC_COUNTED),
     .is_alternative = true},
    {"vocabulary_list",
     "The words, in the order of their ids. An integer among them makes the field int64.",
     .schema = "'type': 'array', 'items': {'type': ['string', 'integer']}, 'minItems': 1, "
               "'uniqueItems': true",
     .excludes = FC_LIST("vocabulary_file", "vocabulary_size"), .is_alternative = true,
     .is_learnt = true},
    {"vocabulary_file", "A file with one word a line, relative to the spec's folder.",
     .file_ending = ".txt", .is_alternative = true, .is_learnt = true},
    {"vocabulary_size", "Takes only this many lines of the file.",
     FC_INTEGER_IN(fc_vocabulary, size, 1, INT64_MAX), .is_learnt = true, .is_unstated = true},
    {"oov",
     "last: buckets follow the words. first: they precede them, as in Keras. error: an unknown "
     "word is a bad row.",
     FC_CHOICE_IN(fc_vocabulary, oov, "last", "first", "error")},
    {"num_oov_buckets",
     "How many ids unknown words are hashed into. By default 0, or 1 if oov is first.",
     FC_INTEGER_IN(fc_vocabulary, num_oov_buckets, 0, INT64_MAX / 2), .usual = -1},
    {"default_value", "The id of unknown words if there are no buckets: -1, or a word's position.",
     FC_INTEGER_IN(fc_vocabulary, default_value, -1, INT64_MAX), .usual = FC_UNKNOWN_ID},
    FC_MISSING_MEMBER(fc_vocabulary),
    {"fit", "Asks featcol fit for the words, by falling count.", FC_OBJECT, .members = FIT,
     .is_alternative = true},
    FC_COUNTED_MEMBER,
    {0},
};

static void read_unknown_words(fc_vocabulary *vocabulary, fc_object *object) {
    const fc_oov_policy oov = vocabulary->oov;
    if (vocabulary->num_oov_buckets < 0)
        vocabulary->num_oov_buckets = oov == FC_OOV_FIRST;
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

/* Returns how the list's words want the field read. */
static unsigned read_own(fc_node *column, fc_scope *scope) {
    fc_object *object = &scope->object;
    const bool fits = fc_member(object, "fit") != NULL;
    read_unknown_words(column->options, object);
    const fc_json *list = fc_member(object, "vocabulary_list");
    bool has_words = list != NULL || fc_member(object, "vocabulary_file") != NULL;
    column->awaits_fit = fits && !has_words;
    object->failed |= !has_words && object->has_strays;
    if (!has_words && !fits && !object->failed)
        fc_object_fault(object, NULL, "missing-member",
                        "it has no words; add \"vocabulary_list\", \"vocabulary_file\", "
                        "\"vocabulary_of\" or \"fit\"");
    if (list != NULL && fc_as_array(object, list, &(size_t){0}))
        for (const fc_json *item = list->child; item != NULL; item = item->next)
            if (fc_json_is_number(item))
                return FC_USE_INTEGER;
    return FC_USE_WORD;
}

static void read_vocabulary(fc_node *column, fc_scope *scope) {
    const fc_json *shared = fc_member(&scope->object, "vocabulary_of");
    column->lender = fc_named_column(scope, shared);
    column->joins_lender = column->lender != NULL;
    fc_read_key_or_column(column, scope, shared != NULL ? FC_USE_WORD : read_own(column, scope));
}

/* A column that shares a vocabulary of integers reads integers too. */
static void imply_vocabulary(fc_node *column) {
    fc_node *field = column->inputs[0];
    const fc_node *owner = column;
    for (int depth = 0; depth < FC_MAX_DEPTH && fc_is_field(field); depth++) {
        owner = owner->lender;
        if (owner == NULL || owner->failed || owner->type != column->type)
            return;
        const fc_node *read = owner->inputs[0];
        if (!fc_is_field(read) || read->kind == FC_KIND_INT64 || (read->uses & FC_USE_INTEGER))
            field->uses |= FC_USE_INTEGER;
    }
}

static bool bind_shared(fc_node *column, fc_scope *scope) {
    fc_vocabulary *vocabulary = column->options;
    fc_object *object = &scope->object;
    const fc_node *owner = column->lender;
    const fc_json *node = fc_member(object, "vocabulary_of");
    if (owner->type != column->type)
        return fc_object_fault(object, node, "wrong-source",
                               "\"vocabulary_of\" must name a vocabulary column, but %s is of type "
                               "%s",
                               FC_NAME(owner->name), owner->type->name);
    *vocabulary = *(const fc_vocabulary *)owner->options;
    if (vocabulary->kind != fc_word_kind(column))
        return fc_object_fault(object, node, "wrong-dtype",
                               "it reads %s, but the words of %s are %s; give both fields the same "
                               "\"dtype\"",
                               FC_KIND_NAMES[fc_word_kind(column)], FC_NAME(owner->name),
                               FC_KIND_NAMES[vocabulary->kind]);
    return fc_bind_words(column, scope, vocabulary->missing);
}

static bool bind_own(fc_node *column, fc_scope *scope) {
    fc_vocabulary *own = column->options;
    const fc_field *field = fc_is_field(column->inputs[0]) ? fc_field_of(column->inputs[0]) : NULL;
    if (!fc_bind_words(column, scope, own->missing))
        return false;
    own->kind = fc_word_kind(column);
    /* Single bytes are words too, and need not be whole characters. */
    bool is_utf8 = field != NULL && field->dialect->check_utf8 && !fc_field_cuts_bytes(field);
    fc_vocabulary_load(own, scope, is_utf8);
    if (!scope->object.failed && !column->awaits_fit &&
        own->default_value >= (int64_t)own->words.count)
        fc_object_fault(&scope->object, fc_member(&scope->object, "default_value"), "bad-value",
                        "\"default_value\" must be -1 or the position of one of the %zu words; for "
                        "an id of their own, give unknown words \"num_oov_buckets\": 1",
                        own->words.count);
    return true;
}

static void bind_vocabulary(fc_node *column, fc_scope *scope) {
    if (!(column->lender != NULL ? bind_shared(column, scope) : bind_own(column, scope)))
        return;
    const fc_vocabulary *vocabulary = column->options;
    int64_t count =
        column->reserves_zero + (int64_t)vocabulary->words.count + vocabulary->num_oov_buckets;
    column->width = column->num_ids = FC_MAX(count, 1);
    column->has_unknowns = true;
    column->is_hashed = vocabulary->num_oov_buckets > 1;
    column->always_has_id &= vocabulary->oov == FC_OOV_ERROR || vocabulary->num_oov_buckets > 0 ||
                             vocabulary->default_value != FC_UNKNOWN_ID;
}

static int64_t first_word_id(const fc_vocabulary *vocabulary) {
    return (vocabulary->missing == FC_MISSING_RESERVE) +
           (vocabulary->oov == FC_OOV_FIRST ? vocabulary->num_oov_buckets : 0);
}

static int64_t first_bucket_id(const fc_vocabulary *vocabulary) {
    return (vocabulary->missing == FC_MISSING_RESERVE) +
           (vocabulary->oov == FC_OOV_FIRST ? 0 : (int64_t)vocabulary->words.count);
}

static int64_t id_of_unknown(const fc_node *column, fc_batch *batch, const fc_value *words,
                             size_t item) {
    const fc_vocabulary *vocabulary = column->options;
    int64_t buckets = vocabulary->num_oov_buckets;
    if (vocabulary->oov == FC_OOV_ERROR)
        fc_batch_reject_item(batch, words, item, "unknown-word",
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

static void look_up(const void *words, fc_simd simd, const fc_text *keys, size_t count,
                    uint64_t *positions) {
    (void)simd;
    fc_words_find_all(words, keys, count, (int64_t *)positions);
}

static int64_t *find_positions(const fc_node *column, fc_value words, fc_batch *batch) {
    const fc_vocabulary *vocabulary = column->options;
    words.texts = fc_vocabulary_keys(&words, batch);
    return words.texts != NULL ? (int64_t *)fc_ask_of_words(column->inputs[0], &words, look_up,
                                                            &vocabulary->words, batch)
                               : NULL;
}

static bool evaluate_vocabulary(const fc_node *column, fc_batch *batch, fc_value *value) {
    const fc_vocabulary *vocabulary = column->options;
    fc_value words;
    if (!fc_input_words(column, batch, &words))
        return false;
    int64_t *ids = find_positions(column, words, batch);
    if (ids == NULL)
        return false;
    uint8_t *unknown = fc_batch_alloc(batch, words.count, 1);
    if (unknown == NULL)
        return false;
    fc_tally_of(column, batch)->oov += positions_to_ids(vocabulary, words, ids, unknown);
    if (vocabulary->num_oov_buckets > 1 || vocabulary->oov == FC_OOV_ERROR)
        for (size_t i = 0; i < words.count; i++)
            if (unknown[i])
                ids[i] = id_of_unknown(column, batch, &words, i);
    fc_finish_ids(column, batch, &words, ids, value);
    return true;
}

static bool observe_words(const fc_node *column, fc_batch *batch, fc_value *value) {
    fc_value words;
    int64_t *ids =
        fc_input_words(column, batch, &words) ? find_positions(column, words, batch) : NULL;
    const int64_t first = first_word_id(column->options);
    for (size_t i = 0; ids != NULL && i < words.count; i++)
        ids[i] = !fc_word_counts(&words, i, column->missing) ? FC_NO_ID
                 : ids[i] < 0                                ? FC_UNKNOWN_ID
                                                             : first + ids[i];
    value->integers = ids;
    return ids != NULL;
}

static void name_word(const fc_node *column, int64_t id, fc_buffer *out) {
    const fc_vocabulary *vocabulary = column->options;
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

static void state_vocabulary(const fc_node *column, fc_part_meaning *part) {
    static const char WORDS[] = "the vocabulary";
    const fc_vocabulary *vocabulary = column->options;
    bool is_listed = fc_json_member(column->declaration, "vocabulary_list") != NULL;
    if (part->lender != NULL) {
        fc_borrow_fact(part, WORDS);
        fc_borrow_fact(part, "fit");
    } else if (!column->awaits_fit) {
        fc_add_fact(part, (fc_fact){is_listed ? "vocabulary_list" : "vocabulary_file", WORDS,
                                    .items = fc_word_items(part->arena, vocabulary->kind,
                                                           &vocabulary->words),
                                    .may_grow = true});
    }
}

static bool has_gained_words(const fc_node *column, const fc_node *before, fc_growth *growth) {
    const fc_id_stamp then = FC_VOCABULARY_LEARNER.stamp(before, UINT64_MAX);
    const fc_id_stamp now = FC_VOCABULARY_LEARNER.stamp(column, then.words);
    *growth = (fc_growth){"word", now.later_words, now.ids_after_words};
    return now.later_words > 0 && now.digest == then.digest && !before->is_provisional &&
           fc_word_kind(column) == fc_word_kind(before);
}

static void warn_of_vocabulary(const fc_node *column, fc_object *object, fc_arena *arena) {
    const fc_vocabulary *vocabulary = column->options;
    const fc_node *input = column->inputs[0];
    const int64_t dropped = -1;
    /* What a field without members misses, the column that holds the words has warned of. */
    if (column->lender != NULL && (!fc_is_field(input) || input->declaration == NULL))
        return;
    if (vocabulary->kind == FC_KIND_TEXT)
        fc_warn_of_unreachable_words(fc_field_of(input), &vocabulary->words,
                                     column->missing == FC_MISSING_KEEP, object, arena);
    else if (column->missing == FC_MISSING_DROP &&
             fc_words_find(&vocabulary->words, (fc_text){(char *)&dropped, sizeof dropped}) >= 0)
        fc_object_warn(object, fc_member(object, "vocabulary_list"), "unreachable-word",
                       "the word -1 will not match, since it counts as missing; set "
                       "\"missing\": \"reserve\", or remove it");
}

/* Only unknown words are hashed. */
static const int64_t *fingerprint_unknown(const fc_node *column, fc_batch *batch) {
    const fc_vocabulary *vocabulary = column->options;
    fc_value words;
    int64_t *prints = (int64_t *)fc_fingerprint_words(column, batch);
    const fc_text *keys = prints != NULL && fc_input_words(column, batch, &words)
                              ? fc_vocabulary_keys(&words, batch)
                              : NULL;
    for (size_t i = 0; keys != NULL && i < words.count; i++)
        if (fc_words_find(&vocabulary->words, keys[i]) >= 0)
            prints[i] = FC_NO_ID;
    return keys != NULL ? prints : NULL;
}

static bool knows_word(const fc_node *column, fc_text word) {
    return fc_words_find(&((const fc_vocabulary *)column->options)->words, word) >= 0;
}

static void release_vocabulary(fc_node *column) {
    if (column->lender == NULL)
        fc_words_free(&((fc_vocabulary *)column->options)->words);
}

const fc_node_type FC_VOCABULARY = {
    .name = "vocabulary",
    .help = "The word's position in a list.",
    .members = MEMBERS,
    .role = FC_ROLE_CATEGORICAL,
    .is_crossable = true,
    .names_ids = true,
    .options_size = sizeof(fc_vocabulary),
    .read = read_vocabulary,
    .imply = imply_vocabulary,
    .bind = bind_vocabulary,
    .evaluate = evaluate_vocabulary,
    .stand_in = fc_stand_in_ids,
    .learner = &FC_VOCABULARY_LEARNER,
    .name_id = name_word,
    .state = state_vocabulary,
    .has_grown = has_gained_words,
    .observe = observe_words,
    .warn = warn_of_vocabulary,
    .fingerprints = fingerprint_unknown,
    .knows = knows_word,
    .release = release_vocabulary,
};
