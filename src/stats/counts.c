#include "stats/counts.h"

#include <stdalign.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "base/limits.h"
#include "base/threads.h"

/* A short word is its own key, and its tag is its size plus 1. A longer word's key is its place in
 * the table's `texts`, and its tag comes from its hash. */
typedef struct {
    uint64_t key;
    uint64_t tagged_count; /* the count above TAG_BITS of tag; 0 in a free slot */
} slot;

enum { TAG_BITS = 16, TAG_MASK = (1 << TAG_BITS) - 1, LONG_TAG = 1 << (TAG_BITS - 1) };
enum { CACHE_LINE_BYTES = 64, FIRST_BITS = 4, SPARSE_SLOTS = 2048, GROUP = 256, LOOK_AHEAD = 16 };

typedef struct fc_count_table {
    alignas(CACHE_LINE_BYTES) pthread_mutex_t lock;
    slot *slots;
    int bits; /* it has 2^bits slots */
    size_t count;
    size_t room; /* for more words, before it must grow */
    fc_buffer texts;
} table;

/* A word on its way into a table. */
typedef struct {
    uint64_t hash; /* its top bits choose the slot, and its lowest the table */
    uint64_t key;
    uint32_t tag;
    uint32_t item;
} probe;

/* Large tables are mapped rather than allocated. That lets them go back to the system piece by
 * piece as they are emptied, so that growing never holds two whole tables. */
#define MAPPED_SLOTS (128 * FC_KIB / sizeof(slot))
#define PIECE_SLOTS (2 * FC_MIB / sizeof(slot))

static slot *new_slots(size_t count) {
    if (count < MAPPED_SLOTS)
        return calloc(count, sizeof(slot));
    size_t size = count * sizeof(slot);
    void *slots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return NULL;
    (void)madvise(slots, size, MADV_HUGEPAGE);
    return slots;
}

static void free_slots(slot *slots, size_t count) {
    if (count < MAPPED_SLOTS)
        free(slots);
    else
        (void)munmap(slots, count * sizeof(slot));
}

static size_t slot_count(const table *self) {
    return self->slots != NULL ? (size_t)1 << self->bits : 0;
}

static inline uint64_t hash_of_key(uint64_t key) {
    uint64_t mixed = fc_fold(key, FC_GOLDEN_RATIO) * FC_MURMUR_MULTIPLIER;
    return mixed ^ mixed >> 32;
}

static inline probe probe_of(fc_text word, uint32_t item) {
    if (word.size > FC_INLINE_BYTES) {
        uint64_t hash = fc_xxh3(word.data, word.size, 0);
        return (probe){hash, 0, LONG_TAG | (hash >> 8 & TAG_MASK), item};
    }
    uint64_t key = fc_load64(word.data) & ~(UINT64_MAX << (4 * word.size) << (4 * word.size));
    return (probe){hash_of_key(key), key, (uint32_t)word.size + 1, item};
}

static inline fc_text long_word(const table *self, const slot *at) {
    return fc_stored_word(self->texts.data + at->key);
}

static void move_slots(table *self, const slot *from, size_t count) {
    const size_t mask = slot_count(self) - 1;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count && (from[i + LOOK_AHEAD].tagged_count & LONG_TAG))
            __builtin_prefetch(self->texts.data + from[i + LOOK_AHEAD].key);
        if (from[i].tagged_count == 0)
            continue;
        uint64_t hash = from[i].tagged_count & LONG_TAG
                            ? probe_of(long_word(self, &from[i]), 0).hash
                            : hash_of_key(from[i].key);
        size_t at = hash >> (64 - self->bits);
        while (self->slots[at].tagged_count != 0)
            at = (at + 1) & mask;
        self->slots[at] = from[i];
    }
}

/* Slots lie in the order of their hashes, so the new table fills from front to back. */
static bool grow(table *self) {
    slot *earlier = self->slots;
    size_t earlier_count = slot_count(self);
    int bits = earlier != NULL ? self->bits + 1 : FIRST_BITS;
    size_t count = (size_t)1 << bits;
    slot *slots = new_slots(count);
    if (slots == NULL)
        return false;
    self->slots = slots;
    self->bits = bits;
    /* A small table is kept emptier: that costs little, and spares most mispredicted branches. */
    self->room = (count <= SPARSE_SLOTS ? count / 4 : count / 4 * 3) - self->count;
    size_t piece = FC_MIN(earlier_count, PIECE_SLOTS);
    for (size_t done = 0; done < earlier_count; done += piece) {
        move_slots(self, earlier + done, piece);
        free_slots(earlier + done, piece);
    }
    return true;
}

static bool insert(table *self, slot *free_slot, const probe *sought, fc_text word,
                   uint64_t amount) {
    uint64_t key = sought->key;
    if (sought->tag & LONG_TAG) {
        key = self->texts.size;
        fc_buffer_append(&self->texts, &(uint32_t){(uint32_t)word.size}, sizeof(uint32_t));
        fc_buffer_append(&self->texts, word.data, word.size);
        if (self->texts.failed)
            return false;
    }
    *free_slot = (slot){key, amount << TAG_BITS | sought->tag};
    self->count++;
    self->room--;
    return true;
}

static bool add_probes(table *self, const probe *probes, size_t count, const fc_text *words,
                       const uint64_t *amounts) {
    for (size_t i = 0; i < count; i++) {
        if (self->room == 0 && !grow(self))
            return false;
        slot *const slots = self->slots;
        const int shift = 64 - self->bits;
        for (size_t ahead = 0; i == 0 && ahead < FC_MIN(count, LOOK_AHEAD); ahead++)
            __builtin_prefetch(&slots[probes[ahead].hash >> shift], 1);
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&slots[probes[i + LOOK_AHEAD].hash >> shift], 1);
        const probe *sought = &probes[i];
        const uint64_t amount = amounts != NULL ? amounts[sought->item] : 1;
        for (size_t at = sought->hash >> shift;; at = (at + 1) & (SIZE_MAX >> shift)) {
            slot *found = &slots[at];
            if ((found->tagged_count & TAG_MASK) == sought->tag &&
                (sought->tag & LONG_TAG ? fc_text_equal(words[sought->item], long_word(self, found))
                                        : found->key == sought->key)) {
                found->tagged_count += amount << TAG_BITS;
                break;
            }
            if (found->tagged_count == 0) {
                if (!insert(self, found, sought, words[sought->item], amount))
                    return false;
                break;
            }
        }
    }
    return true;
}

/* Most words are short, known and in their first slot. Those are counted without a branch, which
 * would wait for memory and often be mispredicted. Keeps the other probes, and says how many. */
FC_VECTORISED static size_t add_those_at_home(const table *self, probe *restrict probes,
                                              size_t count) {
    slot *const slots = self->slots;
    const int shift = 64 - self->bits;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&slots[probes[i].hash >> shift], 1);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const probe sought = probes[i];
        slot *home = &slots[sought.hash >> shift];

        uint64_t differs = (home->key ^ sought.key) | (sought.tag & LONG_TAG) |
                           ((home->tagged_count & TAG_MASK) ^ sought.tag);
        home->tagged_count += (uint64_t)(differs == 0) << TAG_BITS;
        probes[left] = sought;
        left += differs != 0;
    }
    return left;
}

static bool add_locked(table *self, probe *probes, size_t count, const fc_text *words,
                       const uint64_t *amounts) {
    if (count == 0)
        return true;
    fc_lock_eagerly(&self->lock);
    if (amounts == NULL && self->count > 0)
        count = add_those_at_home(self, probes, count);
    bool added = add_probes(self, probes, count, words, amounts);
    pthread_mutex_unlock(&self->lock);
    return added;
}

/* Sorts the probes by table, so that each lock is taken once. */
static bool deal(fc_counts *counts, const probe *probes, size_t count, const fc_text *words,
                 const uint64_t *amounts) {
    const size_t mask = counts->table_count - 1;
    probe sorted[GROUP];
    size_t starts[FC_MOST_COUNT_TABLES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[probes[i].hash & mask]++;
    for (size_t i = 1; i <= counts->table_count; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        sorted[--starts[probes[i].hash & mask]] = probes[i];
    for (size_t i = 0; i < counts->table_count; i++)
        if (!add_locked(&counts->tables[i], sorted + starts[i], starts[i + 1] - starts[i], words,
                        amounts))
            return false;
    return true;
}

FC_VECTORISED static size_t make_probes(const fc_text *words, const uint8_t *passed_over,
                                        size_t first, size_t end, probe *restrict probes) {
    size_t kept = 0;
    for (size_t i = first; i < end; i++) {
        probes[kept] = probe_of(words[i], (uint32_t)i);
        kept += passed_over == NULL || !passed_over[i];
    }
    return kept;
}

bool fc_counts_add(fc_counts *counts, const fc_text *words, const uint64_t *amounts,
                   const uint8_t *passed_over, size_t count) {
    for (size_t done = 0; done < count; done += GROUP) {
        probe probes[GROUP];
        size_t kept = make_probes(words, passed_over, done, FC_MIN(done + GROUP, count), probes);
        if (!(counts->table_count == 1 ? add_locked(counts->tables, probes, kept, words, amounts)
                                       : deal(counts, probes, kept, words, amounts)))
            return false;
    }
    return true;
}

bool fc_counts_start(fc_counts *counts, size_t threads) {
    size_t count = 1;
    while (count < FC_MOST_COUNT_TABLES && count + 1 < 2 * threads)
        count *= 2;
    counts->tables = aligned_alloc(alignof(table), count * sizeof(table));
    for (; counts->tables != NULL && counts->table_count < count; counts->table_count++)
        counts->tables[counts->table_count] = (table){.lock = PTHREAD_MUTEX_INITIALIZER};
    return counts->tables != NULL;
}

size_t fc_counts_size(const fc_counts *counts) {
    size_t size = 0;
    for (size_t i = 0; i < counts->table_count; i++)
        size += counts->tables[i].count;
    return size;
}

static fc_counted entry_of(const table *self, const slot *at) {
    uint64_t count = at->tagged_count >> TAG_BITS;
    if (!(at->tagged_count & LONG_TAG))
        return (fc_counted){count, at->key, .size = (at->tagged_count & TAG_MASK) - 1};
    return (fc_counted){count, fc_load64(long_word(self, at).data),
                        .stored = self->texts.data + at->key};
}

uint64_t fc_counts_total(const fc_counts *counts) {
    uint64_t total = 0;
    for (const table *self = counts->tables; self < counts->tables + counts->table_count; self++)
        for (size_t i = 0; i < slot_count(self); i++)
            total += self->slots[i].tagged_count >> TAG_BITS;
    return total;
}

size_t fc_counts_drain(fc_counts *counts, uint64_t least, fc_counted *entries) {
    size_t listed = 0;
    for (table *self = counts->tables; self < counts->tables + counts->table_count; self++) {
        size_t piece = FC_MIN(slot_count(self), PIECE_SLOTS);
        for (size_t done = 0; done < slot_count(self); done += piece) {
            for (const slot *at = self->slots + done; at < self->slots + done + piece; at++)
                if (at->tagged_count >> TAG_BITS >= least)
                    entries[listed++] = entry_of(self, at);
            free_slots(self->slots + done, piece);
        }
        self->slots = NULL;
    }
    return listed;
}

void fc_counts_free(fc_counts *counts) {
    for (size_t i = 0; i < counts->table_count; i++) {
        free_slots(counts->tables[i].slots, slot_count(&counts->tables[i]));
        fc_buffer_free(&counts->tables[i].texts);
    }
    free(counts->tables);
    *counts = (fc_counts){0};
}
