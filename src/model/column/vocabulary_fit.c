/* A vocabulary file: the words that the column has, if it is being extended, then the new ones by
 * falling count. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/figures.h"
#include "base/hash.h"
#include "model/column/vocabulary.h"
#include "stats/ranking.h"

#define WRITTEN_BYTES (256 * FC_KIB)

static const fc_vocabulary *vocabulary_of(const fc_node *column) {
    return column->options;
}

static fc_id_stamp stamp(const fc_node *column, uint64_t most_words) {
    const fc_vocabulary *vocabulary = vocabulary_of(column);
    const size_t count = FC_MIN(vocabulary->words.count, most_words);
    const int64_t layout[] = {column->reserves_zero, vocabulary->oov == FC_OOV_FIRST,
                              vocabulary->num_oov_buckets, vocabulary->default_value};
    uint64_t digest = fc_xxh3((const char *)layout, sizeof layout, 0);
    for (size_t i = 0; i < count; i++) {
        fc_text word = fc_words_at(&vocabulary->words, i);
        digest = fc_xxh3(word.data, word.size, digest);
    }
    return (fc_id_stamp){count, digest, vocabulary->words.count - count,
                         vocabulary->oov == FC_OOV_LAST ? (uint64_t)vocabulary->num_oov_buckets
                                                        : 0};
}

static bool start(fc_learner *learner, size_t callers) {
    return fc_counts_start(learner->statistics, callers);
}

/* The words' keys, with those that do not count marked as missing. */
static bool gather(const fc_node *column, fc_batch *batch, fc_value *values) {
    fc_value words;
    if (!fc_input_words(column, batch, &words))
        return false;
    const fc_text *keys = fc_vocabulary_keys(&words, batch);
    *values = (fc_value){FC_KIND_TEXT, words.count, .texts = keys,
                         .missing = words.kind == FC_KIND_TEXT ? NULL : words.missing};
    if (words.kind != FC_KIND_TEXT || column->missing == FC_MISSING_KEEP)
        return keys != NULL;
    uint8_t *is_empty = fc_batch_alloc(batch, words.count, 1);
    for (size_t i = 0, count = is_empty != NULL ? words.count : 0; i < count; i++)
        is_empty[i] = keys[i].size == 0;
    return (values->missing = is_empty) != NULL;
}

static bool add_repeated(fc_learner *learner, const fc_value *values, const uint64_t *amounts) {
    return fc_counts_add(learner->statistics, values->texts, amounts, values->missing,
                         values->count);
}

static bool add(fc_learner *learner, const fc_value *values, fc_arena *scratch) {
    (void)scratch;
    return add_repeated(learner, values, NULL);
}

/* Memory that is not touched costs nothing, so the room for all words need not be exact. */
static fc_counted *room_for_words(const fc_counts *counts) {
    return reallocarray(NULL, fc_counts_size(counts) + 1, sizeof(fc_counted));
}

static bool save(fc_learner *learner, fc_block_writer *writer) {
    fc_counted *entries = room_for_words(learner->statistics);
    if (entries == NULL)
        return false;
    size_t count = fc_counts_drain(learner->statistics, 1, entries);
    fc_rank_words(entries, count, vocabulary_of(learner->column)->kind == FC_KIND_INT64);
    fc_put_number(writer, count);
    for (size_t i = 0; i < count; i++) {
        fc_put_number(writer, entries[i].count);
        fc_put_bytes(writer, fc_counted_word_at(entries, i, count));
    }
    free(entries);
    return true;
}

/* A group at a time, so that the table's cache misses overlap. */
static void merge(fc_learner *learner, fc_block_reader *reader) {
    enum { GROUP = 256 };
    bool are_integers = vocabulary_of(learner->column)->kind == FC_KIND_INT64;
    fc_text words[GROUP];
    uint64_t amounts[GROUP];
    fc_arena copies = {0};
    for (uint64_t left = fc_take_number(reader); left > 0 && fc_reading_ok(reader);) {
        size_t count = 0;
        for (; count < GROUP && left > 0 && copies.used < FC_MIB; count++, left--) {
            amounts[count] = fc_take_number(reader);
            fc_text word = fc_take_bytes(reader);
            fc_take_expect(reader, amounts[count] > 0 && amounts[count] <= FC_LARGEST_COUNT &&
                                       (!are_integers || word.size == sizeof(int64_t)));
            words[count] = (fc_text){fc_arena_copy(&copies, word), word.size};
        }
        if (fc_take_allocated(reader, !copies.out_of_memory))
            fc_take_allocated(reader,
                              fc_counts_add(learner->statistics, words, amounts, NULL, count));
        fc_arena_reset(&copies, FC_MIB);
    }
    fc_arena_free(&copies);
}

static bool fits_a_line(fc_text word) {
    bool fits = word.size > 0;
    for (size_t i = 0; i < word.size; i++)
        fits &= word.data[i] != '\n' && word.data[i] != '\r';
    return fits;
}

/* Keeps the words that are new and common enough, and that a file can hold. Returns their count. */
static size_t keep_writable(fc_learner *learner, fc_counted *entries, size_t count) {
    const fc_vocabulary *vocabulary = vocabulary_of(learner->column);
    size_t kept = 0;
    size_t broken = 0;
    fc_counted example = {0};
    for (size_t i = 0; i < count; i++) {
        fc_text word = fc_counted_word_at(entries, i, count);
        const bool is_known = fc_words_find(&vocabulary->words, word) >= 0;
        learner->gist.covered += is_known ? entries[i].count : 0;
        if (is_known || entries[i].count < (uint64_t)vocabulary->min_count)
            continue;
        if (vocabulary->kind == FC_KIND_INT64 || fits_a_line(word))
            entries[kept++] = entries[i];
        else if (word.size == 0)
            fc_learner_warn(learner, "the empty word is left out, since a vocabulary file cannot "
                                     "hold it; \"missing\": \"reserve\" gives it an id of its own");
        else if (broken++ == 0 || fc_text_compare(word, fc_counted_word(&example)) < 0)
            example = entries[i];
    }
    if (broken > 0)
        fc_learner_warn(learner,
                        "%zu word(s) with a line end, such as %s, are left out, since a vocabulary "
                        "file cannot hold them; they count as unknown",
                        broken, FC_QUOTE(fc_counted_word(&example)));
    return kept;
}

typedef struct {
    fc_kind kind;
    fc_learner *learner;
    fc_buffer lines;
    size_t count;
} word_file;

static fc_status write_word(word_file *out, fc_text word, fc_error *error) {
    char digits[FC_DIGITS_BYTES];
    if (out->kind == FC_KIND_INT64)
        word = (fc_text){digits,
                         (size_t)(fc_print_int64(digits, (int64_t)fc_load64(word.data)) - digits)};
    /* Reading drops one byte-order mark from the file, and one CR from a line. */
    if (out->count++ == 0 && fc_text_starts_with(word, fc_text_of(FC_BYTE_ORDER_MARK)))
        fc_buffer_add(&out->lines, FC_BYTE_ORDER_MARK);
    fc_buffer_append(&out->lines, word.data, word.size);
    fc_buffer_add(&out->lines, word.data[word.size - 1] == '\r' ? "\r\n" : "\n");
    if (out->lines.size < WRITTEN_BYTES)
        return FC_OK;
    FC_TRY(out->learner->write(out->learner, &out->lines, error));
    out->lines.size = 0;
    return FC_OK;
}

static fc_status write_words(const fc_node *column, const fc_counted *entries, size_t count,
                             word_file *out, fc_error *error) {
    const fc_words *earlier = &vocabulary_of(column)->words;
    for (size_t i = 0; i < earlier->count; i++) {
        fc_text word = fc_words_at(earlier, i);
        if (out->kind == FC_KIND_TEXT && (word.size == 0 || memchr(word.data, '\n', word.size)))
            return fc_fail(error, FC_BAD_SPEC,
                           "column %s cannot be extended: a vocabulary file cannot hold its word "
                           "%s; remove the word, or the \"fit\"",
                           FC_NAME(column->name), FC_QUOTE(word));
        FC_TRY(write_word(out, word, error));
    }
    for (size_t i = 0; i < count; i++)
        FC_TRY(write_word(out, fc_counted_word_at(entries, i, count), error));
    return out->learner->write(out->learner, &out->lines, error);
}

static void warn_of_size(fc_learner *learner, size_t distinct, size_t added) {
    const fc_vocabulary *vocabulary = vocabulary_of(learner->column);
    bool is_new = learner->column->awaits_fit;
    if (is_new && added == 0)
        fc_learner_warn(learner,
                        "its vocabulary is empty, so every word is unknown: of %zu distinct "
                        "word(s), none that a file can hold reaches the \"min_count\" of %" PRId64,
                        distinct, vocabulary->min_count);
    else if (is_new && distinct == 1)
        fc_learner_warn(learner, "it is constant, so its vocabulary has 1 word");
    if (!is_new && added > 0 && vocabulary->oov == FC_OOV_LAST && vocabulary->num_oov_buckets > 0)
        fc_learner_warn(learner,
                        "%zu new word(s) move its OOV buckets from id %zu to id %zu; move what a "
                        "model has learnt for them too (with \"oov\": \"first\" they never move)",
                        added, learner->column->reserves_zero + vocabulary->words.count,
                        learner->column->reserves_zero + vocabulary->words.count + added);
}

/* Buckets in place of all words but one, so that the check need not build a table of them. */
static void offer_shortcut(fc_learner *learner, int64_t size) {
    const fc_vocabulary *vocabulary = vocabulary_of(learner->column);
    fc_json_builder *builder = &learner->builder;
    if (size == 0 || vocabulary->default_value >= size)
        return; /* the latter is a fault, which the check must see */
    fc_json *members = learner->shortcut = fc_json_new_object();
    fc_json_add_integer(builder, members, "vocabulary_size", 1);
    fc_json_add_integer(builder, members, "num_oov_buckets",
                        vocabulary->num_oov_buckets + size - 1);
    fc_json_add_integer(builder, members, "default_value", FC_UNKNOWN_ID);
    fc_json_add_string(builder, members, "oov", "last");
}

static const char *show_word(fc_kind kind, const fc_counted *entry, char out[96]) {
    fc_text word = fc_counted_word(entry);
    return fc_value_show(
        &(fc_value){kind, 1, .items = kind == FC_KIND_TEXT ? (const void *)&word : &entry->head}, 0,
        out);
}

static void tell_gist(fc_learner *learner, const fc_counted *added, size_t count, size_t distinct) {
    fc_gist *gist = &learner->gist;
    gist->unit = "word";
    gist->size = vocabulary_of(learner->column)->words.count + count;
    for (size_t i = 0; i < count; i++)
        gist->covered += added[i].count;
    if (!learner->column->awaits_fit)
        fc_learner_tell(learner, "%s new", FC_GROUPED(count));
    fc_learner_tell(learner, "%s distinct in the data", FC_GROUPED(distinct));
}

static fc_status finish(fc_learner *learner, fc_error *error) {
    const fc_node *column = learner->column;
    const fc_vocabulary *vocabulary = vocabulary_of(column);
    size_t distinct = fc_counts_size(learner->statistics);
    if (distinct == 0 && column->awaits_fit)
        return fc_learner_fail_empty(learner, "", error);
    fc_counted *entries = room_for_words(learner->statistics);
    if (entries == NULL)
        return fc_fail_memory(error);
    learner->gist.seen = fc_counts_total(learner->statistics);
    /* A word that it has already covers its values, however few they are. */
    const uint64_t least = vocabulary->words.count > 0 ? 1 : (uint64_t)vocabulary->min_count;
    size_t count = fc_counts_drain(learner->statistics, least, entries);
    count = keep_writable(learner, entries, count);
    fc_rank_words(entries, count, vocabulary->kind == FC_KIND_INT64);
    size_t most = vocabulary->max_size > 0
                      ? FC_MAX((size_t)vocabulary->max_size, vocabulary->words.count)
                      : SIZE_MAX;
    size_t room = most - vocabulary->words.count;
    if (!column->awaits_fit && count > room)
        fc_learner_warn(learner,
                        "it is at its \"max_size\", so %zu new word(s) stay unknown, such as %s, "
                        "which came %" PRIu64 " time(s); raise that, or fit afresh",
                        count - room, show_word(vocabulary->kind, &entries[room], (char[96]){0}),
                        entries[room].count);
    count = FC_MIN(count, room);
    warn_of_size(learner, distinct, count);
    tell_gist(learner, entries, count, distinct);
    offer_shortcut(learner, (int64_t)(vocabulary->words.count + count));

    word_file out = {vocabulary->kind, learner};
    fc_status status = write_words(column, entries, count, &out, error);
    fc_buffer_free(&out.lines);
    free(entries);
    return status;
}

static void release(fc_learner *learner) {
    fc_counts_free(learner->statistics);
}

const fc_learner_type FC_VOCABULARY_LEARNER = {
    .stamp = stamp,
    .extends = true,
    .adds_together = true,
    .size = sizeof(fc_counts),
    .start = start,
    .gather = gather,
    .add = add,
    .add_repeated = add_repeated,
    .save = save,
    .merge = merge,
    .finish = finish,
    .release = release,
};
