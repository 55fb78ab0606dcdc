/* The file of an encoding: a heading that says what its sums are of, then those. */
#include "base/figures.h"
#include "base/hash.h"
#include "model/column/encoding.h"

#define FIT_AFRESH "remove %s from the column, and fit afresh"

static const char MAGIC[16] = "featcol sums 1\n";

static uint64_t checksum_of(const fc_buffer *file) {
    fc_text text = fc_buffer_text(file);
    return fc_xxh3(text.data, text.size, 0);
}

static uint64_t digest_text(const char *text, uint64_t seed) {
    return fc_xxh3(text, strlen(text), seed);
}

/* With another `fold_by`, a row would see its own target. */
static uint64_t digest_kind(const fc_node *column) {
    const uint64_t folds = (uint64_t)((const fc_encoding *)column->options)->folds;
    return digest_text(column->type->name, column->input_count > 1
                                               ? digest_text(column->inputs[1]->name, folds)
                                               : folds);
}

/* Of a column that learns nothing. A member with its usual value does not count, so that a later
 * release can add one. The names of several inputs stand for their order. */
static uint64_t digest_settings(const fc_node *node) {
    uint64_t digest = fc_fingerprint_cat((uint64_t)node->num_ids, node->hash_key);
    for (const fc_member_row *row = node->type->members; row->name != NULL; row++) {
        if (row->kind != FC_BOOLEAN && row->kind != FC_INTEGER && row->kind != FC_CHOICE)
            continue;
        const int64_t value = fc_member_value(row, node->options);
        if (value != row->usual)
            digest = digest_text(row->name, fc_fingerprint_cat(digest, (uint64_t)value));
    }
    for (size_t i = 0; node->input_count > 1 && i < node->input_count; i++)
        digest = digest_text(node->inputs[i]->name, digest);
    return digest;
}

/* The heading has a stamp for the column that makes the ids, which is number 0, and for each of its
 * inputs that has ids too, as the keys of a cross may. NULL for any other input. */
static const fc_node *stamped(const fc_node *source, size_t number) {
    const fc_node *node = number == 0 ? source : source->inputs[number - 1];
    return node->num_ids > 0 ? node : NULL;
}

static fc_id_stamp stamp_of(const fc_node *node, uint64_t most_words) {
    const fc_learner_type *learner = node->type->learner;
    fc_id_stamp stamp = learner != NULL ? learner->stamp(node, most_words)
                                        : (fc_id_stamp){.digest = digest_settings(node)};
    stamp.digest =
        digest_text(node->type->name, fc_fingerprint_cat(stamp.digest, node->input_count));
    return stamp;
}

uint64_t fc_encoding_write(const fc_node *column, const fc_sums *sums, fc_buffer *out) {
    const fc_node *source = fc_id_source(column->inputs[0]);
    fc_buffer_append(out, MAGIC, sizeof MAGIC);
    fc_buffer_append(out, &(uint64_t){digest_kind(column)}, sizeof(uint64_t));
    for (size_t i = 0; i <= source->input_count; i++) {
        if (stamped(source, i) == NULL)
            continue;
        fc_id_stamp stamp = stamp_of(stamped(source, i), UINT64_MAX);
        fc_buffer_append(out, (uint64_t[]){stamp.words, stamp.digest}, 2 * sizeof(uint64_t));
    }
    fc_sums_write(sums, out);
    return checksum_of(out);
}

typedef struct {
    fc_object *object;
    const fc_json *member;
    const char *path;
    fc_text rest;
} reading;

#define REFUSE(self, format, ...)                                                                  \
    fc_object_fault((self)->object, (self)->member, "bad-sums", "%s " format,                      \
                    FC_PATH((self)->path), __VA_ARGS__)

/* 0 at the end of the file. */
static uint64_t take_word(reading *self) {
    const size_t size = sizeof(uint64_t);
    if (self->rest.size < size)
        return 0;
    self->rest = (fc_text){self->rest.data + size, self->rest.size - size};
    return fc_load64(self->rest.data - size);
}

/* A vocabulary may have gained words since. That gives the move of the ids that follow them. */
static bool take_stamp(reading *self, const fc_node *node, fc_id_move *move) {
    const uint64_t words = take_word(self);
    const fc_id_stamp then = stamp_of(node, words);
    if (take_word(self) != then.digest || words != then.words)
        return REFUSE(self,
                      "is of other ids than column %s has now; restore that column, or " FIT_AFRESH,
                      FC_NAME(node->name), FC_NAME(self->member->string));
    const uint64_t end = (uint64_t)node->num_ids - then.later_words;
    *move = (fc_id_move){end - then.ids_after_words, end,
                         then.ids_after_words > 0 ? then.later_words : 0};
    return true;
}

static bool take_stamps(reading *self, const fc_node *source, fc_id_move *move) {
    if (!take_stamp(self, source, move))
        return false;
    for (size_t i = 1; i <= source->input_count; i++) {
        const fc_node *key = stamped(source, i);
        fc_id_move of_key = {0};
        if (key != NULL && !take_stamp(self, key, &of_key))
            return false;
        if (of_key.step > 0)
            return fc_object_fault(
                self->object, self->member, "bad-sums",
                "its sums cannot be extended: new words move the OOV buckets of %s, and with them "
                "the ids of the cross %s; fit afresh on all rows, and give %s \"oov\": \"first\" "
                "so that they stay from then on",
                FC_NAME(key->name), FC_NAME(source->name), FC_NAME(key->name));
    }
    return true;
}

static bool take_file(reading *self, const fc_node *column, fc_arena *arena) {
    const char *member = FC_NAME(self->member->string);
    if (take_word(self) != fc_load64(MAGIC) || take_word(self) != fc_load64(MAGIC + 8))
        return REFUSE(
            self, "is no table of sums that this featcol reads; use a newer one, or " FIT_AFRESH,
            member);
    if (take_word(self) != digest_kind(column))
        return REFUSE(
            self, "is of another \"type\", \"folds\" or \"fold_by\"; restore those, or " FIT_AFRESH,
            member);
    fc_id_move move = {0};
    if (!take_stamps(self, fc_id_source(column->inputs[0]), &move))
        return false;
    fc_status status = fc_sums_read(&((fc_encoding *)column->options)->sums, self->rest, move);
    arena->out_of_memory |= status == FC_SYSTEM;
    return status == FC_BAD_DATA ? REFUSE(self, "is damaged; " FIT_AFRESH, member)
                                 : status == FC_OK;
}

static bool check_checksum(reading *self, const fc_buffer *file, const char *stated) {
    return strcmp(FC_HEX(checksum_of(file)), stated) == 0 ||
           REFUSE(self,
                  "does not have its \"checksum\", so it is damaged, or of another column or fit; "
                  "restore the file that was fitted with this spec, or " FIT_AFRESH,
                  FC_NAME(self->member->string));
}

bool fc_encoding_load(const fc_node *column, fc_scope *scope) {
    const fc_encoding *options = column->options;
    if (fc_require(&scope->object, "checksum") == NULL)
        return false;
    fc_buffer file = {0};
    reading self = {&scope->object, options->file, scope->load(scope, options->file, &file)};
    self.rest = fc_buffer_text(&file);
    bool is_loaded = self.path != NULL && check_checksum(&self, &file, options->checksum) &&
                     take_file(&self, column, scope->arena);
    fc_buffer_free(&file);
    return is_loaded;
}
