/* How often each word came. All threads share one set of tables, so a word is held once however
 * many threads there are; its hash chooses a table, and each table has its own lock. */
#pragma once

#include "base/buffer.h"

/* All zeros may be freed. */
typedef struct {
    struct fc_count_table *tables;
    size_t table_count;
} fc_counts;

enum { FC_INLINE_BYTES = 8, FC_MOST_COUNT_TABLES = 32 };
#define FC_LARGEST_COUNT ((UINT64_C(1) << 48) - 1)

/* A word and its count. */
typedef struct {
    uint64_t count;
    uint64_t head; /* the word's first bytes, padded with zeros */
    union {
        uintptr_t size;     /* if it is at most FC_INLINE_BYTES */
        const char *stored; /* else: a uint32_t size, then the word */
    };
} fc_counted;

static inline fc_text fc_stored_word(const char *stored) {
    uint32_t size;
    memcpy(&size, stored, sizeof size);
    return (fc_text){stored + sizeof size, size};
}

static inline fc_text fc_counted_word(const fc_counted *entry) {
    return entry->size <= FC_INLINE_BYTES ? (fc_text){(const char *)&entry->head, entry->size}
                                          : fc_stored_word(entry->stored);
}

/* The same for a walk over `count` entries: long words lie all over memory, so one that is a little
 * further on is fetched meanwhile. */
static inline fc_text fc_counted_word_at(const fc_counted *entries, size_t at, size_t count) {
    const fc_counted *ahead = &entries[FC_MIN(at + 16, count - 1)];
    if (ahead->size > FC_INLINE_BYTES)
        __builtin_prefetch(ahead->stored);
    return fc_counted_word(&entries[at]);
}

/* Those that return a bool return false if memory ran out. `threads` is how many will most often
 * be adding at once. */
bool fc_counts_start(fc_counts *counts, size_t threads) FC_CHECKED;
/* From any thread: adds each word's amount, or 1 if `amounts` is NULL. Those that `passed_over`
 * marks (if it is not NULL) are left out. FC_SLACK bytes after each word must be readable. */
bool fc_counts_add(fc_counts *counts, const fc_text *words, const uint64_t *amounts,
                   const uint8_t *passed_over, size_t count) FC_CHECKED;
/* The number of distinct words. */
size_t fc_counts_size(const fc_counts *counts);
/* The sum of their counts. */
uint64_t fc_counts_total(const fc_counts *counts);
/* Ends the counting: lists the words that came at least `least` times, in no order, and gives the
 * tables' memory back as it goes. `entries` has room for all words, and is valid as long as the
 * counts. Returns how many it listed. */
size_t fc_counts_drain(fc_counts *counts, uint64_t least, fc_counted *entries);
void fc_counts_free(fc_counts *counts);
