/* A radix sort, from the most significant digit. While it runs, an entry's `head` is a number that
 * sorts as its word's next eight bytes do. */
#include "stats/ranking.h"

#include <endian.h>
#include <stdlib.h>

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS, FEW_ENTRIES = 32 };
/* Words that share more bytes than this are sorted by comparison, which bounds the recursion. */
enum { DEEPEST_BYTES = 64 };

static inline __uint128_t key_of(const fc_counted *entry) {
    return (__uint128_t)~entry->count << 64 | entry->head;
}

static inline size_t digit_of(const fc_counted *entry, int shift) {
    return (size_t)(key_of(entry) >> shift) % DIGIT_VALUES;
}

/* For entries with one key. A short word is then a prefix of any longer one. */
static int compare_words(const void *left, const void *right) {
    const fc_counted *a = left;
    const fc_counted *b = right;
    if (a->size <= FC_INLINE_BYTES || b->size <= FC_INLINE_BYTES)
        return (a->size > b->size) - (a->size < b->size);
    return fc_text_compare(fc_stored_word(a->stored), fc_stored_word(b->stored));
}

static inline bool precedes(const fc_counted *a, const fc_counted *b) {
    return key_of(a) != key_of(b) ? key_of(a) < key_of(b) : compare_words(a, b) < 0;
}

static void sort_few(fc_counted *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        fc_counted moved = entries[i];
        size_t at = i;
        for (; at > 0 && precedes(&moved, &entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = moved;
    }
}

static uint64_t head_at(fc_text word, size_t depth) {
    uint64_t head = 0;
    if (word.size > depth)
        memcpy(&head, word.data + depth, FC_MIN(word.size - depth, sizeof head));
    return be64toh(head);
}

static void sort(fc_counted *entries, size_t count, size_t depth);

static void sort_by_next_bytes(fc_counted *entries, size_t count, size_t depth) {
    uint64_t head = entries[0].head;
    for (size_t i = 0; i < count; i++)
        entries[i].head = head_at(fc_counted_word_at(entries, i, count), depth);
    sort(entries, count, depth);
    for (size_t i = 0; i < count; i++)
        entries[i].head = head;
}

/* Groups the entries by one digit, and says where each group ends. */
static void distribute(fc_counted *entries, size_t count, int shift, size_t ends[DIGIT_VALUES]) {
    size_t next[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; i++)
        ends[digit_of(&entries[i], shift)]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++) {
        next[digit] = ends[digit - 1];
        ends[digit] += ends[digit - 1];
    }
    for (size_t digit = 0; digit < DIGIT_VALUES; digit++) {
        while (next[digit] < ends[digit]) {
            fc_counted held = entries[next[digit]];
            for (size_t home; (home = digit_of(&held, shift)) != digit;) {
                fc_counted displaced = entries[next[home]];
                entries[next[home]++] = held;
                __builtin_prefetch(&entries[FC_MIN(next[home] + 3, count - 1)], 1);
                held = displaced;
            }
            entries[next[digit]++] = held;
        }
    }
}

static void sort(fc_counted *entries, size_t count, size_t depth) {
    if (count <= FEW_ENTRIES) {
        sort_few(entries, count);
        return;
    }
    __uint128_t differences = 0;
    for (size_t i = 1; i < count; i++)
        differences |= key_of(&entries[i]) ^ key_of(&entries[0]);
    if (differences == 0) {
        if (depth < DEEPEST_BYTES)
            sort_by_next_bytes(entries, count, depth + sizeof entries->head);
        else
            qsort(entries, count, sizeof *entries, compare_words);
        return;
    }
    int shift = 0;
    while (differences >> shift >= DIGIT_VALUES)
        shift++;
    size_t ends[DIGIT_VALUES] = {0};
    distribute(entries, count, shift, ends);
    for (size_t digit = 0, start = 0; digit < DIGIT_VALUES; start = ends[digit++])
        if (ends[digit] > start + 1)
            sort(entries + start, ends[digit] - start, depth);
}

/* Each of the two conversions is its own inverse. */
static void convert_heads(fc_counted *entries, size_t count, bool are_integers) {
    for (size_t i = 0; i < count; i++)
        entries[i].head =
            are_integers ? entries[i].head ^ UINT64_C(1) << 63 : be64toh(entries[i].head);
}

void fc_rank_words(fc_counted *entries, size_t count, bool are_integers) {
    convert_heads(entries, count, are_integers);
    sort(entries, count, 0);
    convert_heads(entries, count, are_integers);
}
