/* A set of byte strings that numbers them in order of arrival: vocabularies, maps and names. */
#pragma once

#include "base/buffer.h"

/* All zeros is an empty set. Any number of threads may look words up at once. */
typedef struct {
    struct fc_word_slot *slots;
    size_t slot_count; /* 0 or a power of two */
    size_t count;
    fc_buffer bytes;   /* the words, end to end */
    fc_buffer ends;    /* a size_t for each word: where it ends in `bytes` */
    fc_buffer heads;   /* of the words of a small set, in the form that is quickest to compare */
    uint32_t looks[8]; /* a bit for each `fc_look_of` a word that is not empty */
    size_t longest;
} fc_words;

static inline uint8_t fc_look_of(fc_text word) {
    return (uint8_t)((uint8_t)word.data[0] + 37 * word.size);
}

/* A quick test, for a small set. It is false for the empty text, of which a byte must be readable.
 */
static inline bool fc_words_may_hold(const fc_words *words, fc_text text) {
    uint8_t look = fc_look_of(text);
    return (words->looks[look / 32] >> look % 32) & (text.size > 0);
}

/* Makes room for `count` words in all, so that the table need not grow on the way there. */
bool fc_words_reserve(fc_words *words, size_t count) FC_CHECKED;
/* Takes over, for a set that is empty, the text that its words are about to come from in order.
 * They are then moved to its front rather than copied, so it is never in memory twice. */
void fc_words_adopt(fc_words *words, fc_buffer *text);
/* The word's number, which is the earlier `count` if it is new; -1 if memory ran out. */
int64_t fc_words_add(fc_words *words, fc_text word) FC_CHECKED;
/* Starts to fetch the slot of a word that will soon be added to a set that has room for it.
 * FC_SLACK bytes after the word must be readable. */
void fc_words_prefetch(const fc_words *words, fc_text word);
/* The word's number, or -1. */
int64_t fc_words_find(const fc_words *words, fc_text word);
/* The same for many, with their cache misses overlapped. FC_SLACK bytes after each text must be
 * readable. */
void fc_words_find_all(const fc_words *words, const fc_text *texts, size_t count, int64_t *numbers);
/* Valid until the next word is added. */
fc_text fc_words_at(const fc_words *words, size_t number);
void fc_words_free(fc_words *words);
