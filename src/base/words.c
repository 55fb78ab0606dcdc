#include "base/words.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/cpu.h"
#include "base/hash.h"
#include "base/limits.h"

/* A word of up to 8 bytes is its own key, so finding it touches one cache line. A longer word's
 * key is its hash, and a match is confirmed against the stored text. */
typedef struct fc_word_slot {
    uint64_t key;
    uint32_t size;
    uint32_t number_plus_one; /* 0 in a free slot */
} slot;

enum { INLINE_BYTES = 8, HEAD_BYTES = 24, FIRST_SLOT_COUNT = 16, PREFETCHED = 256 };

/* The slots of a small table are followed by hints: so many that two words seldom share one, which
 * would cost a mispredicted branch, but of only a byte each. A hint is the `number_plus_one` of the
 * first word that has it, or 0. */
enum { MOST_HINTED_SLOTS = 256, HINTS_PER_SLOT = 32 };

/* A word's first bytes, and zeros after its end. Words of mixed sizes are hashed and compared in
 * this form, without the branches on size that would be mispredicted. */
typedef struct {
    uint64_t parts[HEAD_BYTES / 8];
} head;

typedef struct {
    head start;
    size_t size;
} sized_head;

/* HEAD_BYTES must be readable. */
static inline head head_of(fc_text word) {
    static const uint64_t ones_then_zeros[2 * HEAD_BYTES / 8] = {UINT64_MAX, UINT64_MAX,
                                                                 UINT64_MAX};
    const char *mask = (const char *)ones_then_zeros + HEAD_BYTES - FC_MIN(word.size, HEAD_BYTES);
    head start;
    for (size_t i = 0; i < HEAD_BYTES / 8; i++)
        start.parts[i] = fc_load64(word.data + 8 * i) & fc_load64(mask + 8 * i);
    return start;
}

/* The word with its head readable: if it is short, a copy in `room`. */
static fc_text padded(fc_text word, char room[HEAD_BYTES]) {
    if (word.size >= HEAD_BYTES)
        return word;
    memset(room, 0, HEAD_BYTES);
    return (fc_text){memcpy(room, word.data, word.size), word.size};
}

static inline uint64_t key_of_head(head start) {
    return start.parts[0] ^ fc_fold(start.parts[1], FC_GOLDEN_RATIO) ^
           fc_fold(start.parts[2], FC_MURMUR_MULTIPLIER);
}

static inline uint64_t key_of(fc_text word) {
    return word.size > HEAD_BYTES ? fc_xxh3(word.data, word.size, 0) : key_of_head(head_of(word));
}

static inline size_t home_of(uint64_t key, size_t slot_count) {
    return (size_t)(fc_fold(key, FC_GOLDEN_RATIO) * FC_MURMUR_MULTIPLIER >> 32) & (slot_count - 1);
}

static inline bool has_hints(size_t slot_count) {
    return slot_count <= MOST_HINTED_SLOTS;
}

static inline uint8_t *hint_of(const fc_words *words, head start) {
    uint8_t *hints = (uint8_t *)(words->slots + words->slot_count);
    uint64_t mixed = (start.parts[0] + 5 * start.parts[1] + 9 * start.parts[2]) * FC_GOLDEN_RATIO;
    return &hints[mixed >> (64 - __builtin_ctzll(words->slot_count * HINTS_PER_SLOT))];
}

static void add_hint(fc_words *words, size_t number) {
    uint8_t *hint = hint_of(words, ((const sized_head *)words->heads.data)[number].start);
    if (*hint == 0)
        *hint = (uint8_t)(number + 1);
}

fc_text fc_words_at(const fc_words *words, size_t number) {
    const size_t *ends = (const size_t *)words->ends.data;
    size_t start = number > 0 ? ends[number - 1] : 0;
    return (fc_text){words->bytes.data + start, ends[number] - start};
}

/* The slot that holds the word, or the free one where it belongs. */
FC_ALWAYS_INLINE slot *probe(const fc_words *words, fc_text word, uint64_t key, size_t at) {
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

/* A large table gets huge pages, or its probes would miss the TLB as well as the cache. */
static slot *new_slots(size_t count) {
    const size_t page = 2 * FC_MIB;
    const size_t size = count * sizeof(slot);
    if (size < page)
        return calloc(count, sizeof(slot) + (has_hints(count) ? HINTS_PER_SLOT : 0));
    slot *slots = aligned_alloc(page, size);
    if (slots == NULL)
        return NULL;
    (void)madvise(slots, size, MADV_HUGEPAGE);
    return memset(slots, 0, size);
}

static bool rehash(fc_words *words, size_t slot_count) {
    slot *slots = new_slots(slot_count);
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
    for (size_t number = 0; has_hints(slot_count) && number < words->count; number++)
        add_hint(words, number);
    return true;
}

bool fc_words_reserve(fc_words *words, size_t count) {
    if (count >= UINT32_MAX)
        return false;
    size_t slot_count = FC_MAX(words->slot_count, FIRST_SLOT_COUNT);
    while (count > slot_count / 4 * 3)
        slot_count *= 2;
    return slot_count == words->slot_count || rehash(words, slot_count);
}

void fc_words_adopt(fc_words *words, fc_buffer *text) {
    words->bytes = *text;
    words->bytes.size = 0;
    *text = (fc_buffer){0};
}

int64_t fc_words_add(fc_words *words, fc_text word) {
    if (!fc_words_reserve(words, words->count + 1))
        return -1;
    char room[HEAD_BYTES];
    word = padded(word, room);
    uint64_t key = key_of(word);
    slot *found = probe(words, word, key, home_of(key, words->slot_count));
    if (found->number_plus_one == 0) {
        if (has_hints(words->slot_count))
            fc_buffer_append(&words->heads, &(sized_head){head_of(word), word.size},
                             sizeof(sized_head));
        words->looks[fc_look_of(word) / 32] |= (uint32_t)(word.size > 0) << fc_look_of(word) % 32;
        words->longest = FC_MAX(words->longest, word.size);
        char *stored = fc_buffer_extend(&words->bytes, word.size);
        if (stored != NULL)
            memmove(stored, word.data, word.size); /* it may lie further on in an adopted buffer */
        fc_buffer_append(&words->ends, &words->bytes.size, sizeof words->bytes.size);
        if (words->bytes.failed || words->ends.failed || words->heads.failed)
            return -1;
        *found = (slot){key, (uint32_t)word.size, (uint32_t)++words->count};
        if (has_hints(words->slot_count))
            add_hint(words, words->count - 1);
    }
    return (int64_t)found->number_plus_one - 1;
}

void fc_words_prefetch(const fc_words *words, fc_text word) {
    if (words->slots != NULL)
        __builtin_prefetch(&words->slots[home_of(key_of(word), words->slot_count)], 1);
}

int64_t fc_words_find(const fc_words *words, fc_text word) {
    if (words->count == 0)
        return -1;
    char room[HEAD_BYTES];
    word = padded(word, room);
    uint64_t key = key_of(word);
    return (int64_t)probe(words, word, key, home_of(key, words->slot_count))->number_plus_one - 1;
}

/* Among few words nothing misses the cache, and the usual word is found by its hint. None is longer
 * than that many parts of a head, unless those are all. */
FC_ALWAYS_INLINE void find_by_hints(size_t part_count, const fc_words *restrict words,
                                    const fc_text *texts, size_t count, int64_t *restrict numbers) {
    const sized_head *heads = (const sized_head *)words->heads.data;
    for (size_t i = 0; i < count; i++) {
        head start = head_of(texts[i]);
        for (size_t part = part_count; part < HEAD_BYTES / 8; part++)
            start.parts[part] = 0;
        uint32_t number_plus_one = *hint_of(words, start);
        const sized_head *stored = &heads[number_plus_one - (number_plus_one > 0)];
        uint64_t differs = (stored->size ^ texts[i].size) | (texts[i].size > HEAD_BYTES);
        for (size_t part = 0; part < part_count; part++)
            differs |= start.parts[part] ^ stored->start.parts[part];
        if ((differs != 0) & (number_plus_one != 0)) {
            uint64_t key = key_of(texts[i]);
            number_plus_one =
                probe(words, texts[i], key, home_of(key, words->slot_count))->number_plus_one;
        }
        numbers[i] = (int64_t)number_plus_one - 1;
    }
}

FC_VECTORISED static void find_among_few(const fc_words *words, const fc_text *texts, size_t count,
                                         int64_t *numbers) {
    if (words->longest <= 8)
        find_by_hints(1, words, texts, count, numbers);
    else if (words->longest <= 16)
        find_by_hints(2, words, texts, count, numbers);
    else
        find_by_hints(3, words, texts, count, numbers);
}

/* In three passes, so that no branch waits for memory: fetch each word's home, settle those that it
 * decides, and probe on for the rest. A vocabulary's commonest words come first, and so are at
 * home.
 */
FC_VECTORISED static void find_among_many(const fc_words *restrict words, const fc_text *texts,
                                          size_t count, int64_t *restrict numbers) {
    uint64_t keys[PREFETCHED];
    size_t homes[PREFETCHED];
    size_t unsettled[PREFETCHED];
    size_t unsettled_count = 0;
    for (size_t i = 0; i < count; i++) {
        keys[i] = texts[i].size <= INLINE_BYTES ? head_of(texts[i]).parts[0] : key_of(texts[i]);
        homes[i] = home_of(keys[i], words->slot_count);
        __builtin_prefetch(&words->slots[homes[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        const slot *home = &words->slots[homes[i]];
        bool matches = (home->key == keys[i]) & (home->size == texts[i].size) &
                       (texts[i].size <= INLINE_BYTES);
        numbers[i] = (int64_t)home->number_plus_one - 1;
        unsettled[unsettled_count] = i;
        unsettled_count += !matches & (home->number_plus_one != 0);
    }
    for (size_t k = 0; k < unsettled_count; k++) {
        size_t i = unsettled[k];
        numbers[i] = (int64_t)probe(words, texts[i], keys[i], homes[i])->number_plus_one - 1;
    }
}

void fc_words_find_all(const fc_words *words, const fc_text *texts, size_t count,
                       int64_t *numbers) {
    if (!has_hints(words->slot_count))
        for (size_t done = 0; done < count; done += PREFETCHED)
            find_among_many(words, texts + done, FC_MIN(count - done, PREFETCHED), numbers + done);

    else if (words->count > 0)
        find_among_few(words, texts, count, numbers);
    else
        memset(numbers, 0xFF, count * sizeof *numbers);
}

void fc_words_free(fc_words *words) {
    free(words->slots);
    fc_buffer_free(&words->bytes);
    fc_buffer_free(&words->ends);
    fc_buffer_free(&words->heads);
    *words = (fc_words){0};
}
