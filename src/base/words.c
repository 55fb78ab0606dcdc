#include "base/words.h"

#include <stdlib.h>

#include "base/hash.h"

/* A word of up to 8 bytes is its own key, so finding it touches one cache line. A longer word's
 * key is its hash, and a match is confirmed against the stored text. */
typedef struct fc_word_slot {
    uint64_t key;
    uint32_t size;
    uint32_t number_plus_one; /* 0 in a free slot */
} slot;

enum { INLINE_BYTES = 8, FIRST_SLOT_COUNT = 16, PREFETCHED = 32 };

static uint64_t key_of(fc_text word) {
    if (word.size > INLINE_BYTES)
        return fc_xxh3(word.data, word.size, 0);
    uint64_t key = 0;
    memcpy(&key, word.data, word.size);
    return key;
}

/* key_of for a word with slack after it: one load and a mask. */
static uint64_t key_of_padded(fc_text word) {
    if (word.size > INLINE_BYTES)
        return key_of(word);
    uint64_t beyond = UINT64_MAX << (4 * word.size) << (4 * word.size);
    return fc_load64(word.data) & ~beyond;
}

static size_t home_of(uint64_t key, size_t slot_count) {
    __uint128_t product = (__uint128_t)key * UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = ((uint64_t)(product >> 64) ^ (uint64_t)product) * FC_MURMUR_MULTIPLIER;
    return (size_t)(mixed >> 32) & (slot_count - 1);
}

fc_text fc_words_at(const fc_words *words, size_t number) {
    const size_t *ends = (const size_t *)words->ends.data;
    size_t start = number > 0 ? ends[number - 1] : 0;
    return (fc_text){words->bytes.data + start, ends[number] - start};
}

/* The slot that holds the word, or the free one where it belongs. */
static inline slot *probe(const fc_words *words, fc_text word, uint64_t key, size_t at) {
    for (;; at = (at + 1) & (words->slot_count - 1)) {
        slot *found = &words->slots[at];
        if (found->number_plus_one == 0)
            return found;
        if (found->key == key && found->size == (uint32_t)word.size &&
            (word.size <= INLINE_BYTES ||
             fc_text_equal(word, fc_words_at(words, found->number_plus_one - 1))))
            return found;
    }
}

static bool rehash(fc_words *words, size_t slot_count) {
    slot *slots = calloc(slot_count, sizeof *slots);
    if (slots == NULL)
        return false;
    for (size_t i = 0; i < words->slot_count; i++) {
        if (words->slots[i].number_plus_one == 0)
            continue;
        size_t at = home_of(words->slots[i].key, slot_count);
        while (slots[at].number_plus_one != 0)
            at = (at + 1) & (slot_count - 1);
        slots[at] = words->slots[i];
    }
    free(words->slots);
    words->slots = slots;
    words->slot_count = slot_count;
    return true;
}

bool fc_words_reserve(fc_words *words, size_t count) {
    if (count >= UINT32_MAX)
        return false;
    size_t slot_count = FC_MAX(words->slot_count, FIRST_SLOT_COUNT);
    while (count > slot_count / 8 * 5)
        slot_count *= 2;
    return slot_count == words->slot_count || rehash(words, slot_count);
}

int64_t fc_words_add(fc_words *words, fc_text word) {
    if (!fc_words_reserve(words, words->count + 1))
        return -1;
    uint64_t key = key_of(word);
    slot *found = probe(words, word, key, home_of(key, words->slot_count));
    if (found->number_plus_one == 0) {
        fc_buffer_append(&words->bytes, word.data, word.size);
        fc_buffer_append(&words->ends, &words->bytes.size, sizeof words->bytes.size);
        if (words->bytes.failed || words->ends.failed)
            return -1;
        *found = (slot){key, (uint32_t)word.size, (uint32_t)++words->count};
    }
    return (int64_t)found->number_plus_one - 1;
}

int64_t fc_words_find(const fc_words *words, fc_text word) {
    if (words->count == 0)
        return -1;
    uint64_t key = key_of(word);
    return (int64_t)probe(words, word, key, home_of(key, words->slot_count))->number_plus_one - 1;
}

void fc_words_find_all(const fc_words *words, const fc_text *texts, size_t count,
                       int64_t *numbers) {
    if (words->count == 0) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = -1;
        return;
    }
    for (size_t done = 0; done < count; done += PREFETCHED) {
        size_t group = FC_MIN(count - done, PREFETCHED);
        uint64_t keys[PREFETCHED];
        size_t homes[PREFETCHED];
        for (size_t i = 0; i < group; i++) {
            keys[i] = key_of_padded(texts[done + i]);
            homes[i] = home_of(keys[i], words->slot_count);
            __builtin_prefetch(&words->slots[homes[i]]);
        }
        for (size_t i = 0; i < group; i++)
            numbers[done + i] =
                (int64_t)probe(words, texts[done + i], keys[i], homes[i])->number_plus_one - 1;
    }
}

void fc_words_free(fc_words *words) {
    free(words->slots);
    fc_buffer_free(&words->bytes);
    fc_buffer_free(&words->ends);
    *words = (fc_words){0};
}
