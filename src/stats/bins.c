#include "stats/bins.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS };

static void sort_by_digit(const uint64_t *restrict keys, size_t count, int shift,
                          uint64_t *restrict sorted) {
    uint32_t starts[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(keys[i] >> shift) % DIGIT_VALUES + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[(keys[i] >> shift) % DIGIT_VALUES]++] = keys[i];
}

/* A radix sort of the bits that vary. Returns whichever of the two arrays ends up sorted. */
static uint64_t *sort_keys(uint64_t *keys, size_t count, uint64_t *spare) {
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= keys[i] ^ keys[0];
    while (varying != 0) {
        int shift = __builtin_ctzll(varying);
        sort_by_digit(keys, count, shift, spare);
        varying &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
        uint64_t *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

/* Writes bins whose keys do not fall, and joins those that are equal. It has no branch, since that
 * happens at random. */
typedef struct {
    fc_bin *at;
    fc_bin last;
} joiner;

static inline joiner start_joining(fc_bin *items, uint64_t first_key) {
    return (joiner){items, {first_key, 0}};
}

static inline void join(joiner *self, fc_bin next) {
    uint64_t is_new = next.key != self->last.key;
    self->last = (fc_bin){next.key, next.count + (self->last.count & (is_new - 1))};
    *(self->at += is_new) = self->last;
}

bool fc_bins_of_keys(uint64_t *keys, size_t count, fc_bins *bins) {
    fc_bin *items = reallocarray(NULL, count, sizeof *items);
    if (items == NULL)
        return false;
    const uint64_t *sorted = sort_keys(keys, count, (uint64_t *)items);
    if (sorted != keys)
        memcpy(keys, sorted, count * sizeof *keys);
    joiner out = start_joining(items, keys[0]);
    for (size_t i = 0; i < count; i++)
        join(&out, (fc_bin){keys[i], 1});
    *bins = (fc_bins){items, (size_t)(out.at - items) + 1};
    return true;
}

bool fc_bins_add(fc_bins *bins, fc_bins more) {
    if (more.count == 0)
        return true;
    fc_bin *items = reallocarray(NULL, bins->count + more.count, sizeof *items);
    if (items == NULL)
        return false;
    const fc_bins own = *bins;
    size_t i = 0, k = 0, count = 0;
    while (i < own.count && k < more.count) {
        const fc_bin a = own.items[i];
        const fc_bin b = more.items[k];
        const uint64_t takes_a = a.key <= b.key;
        const uint64_t takes_b = b.key <= a.key;
        items[count++] = (fc_bin){FC_MIN(a.key, b.key), a.count * takes_a + b.count * takes_b};
        i += takes_a;
        k += takes_b;
    }
    while (i < own.count)
        items[count++] = own.items[i++];
    while (k < more.count)
        items[count++] = more.items[k++];
    free(own.items);
    *bins = (fc_bins){items, count};
    return true;
}

void fc_bins_drop_bits(fc_bins *bins, int bits) {
    if (bins->count == 0)
        return;
    joiner out = start_joining(bins->items, bins->items[0].key >> bits);
    for (size_t i = 0, count = bins->count; i < count; i++)
        join(&out, (fc_bin){bins->items[i].key >> bits, bins->items[i].count});
    bins->count = (size_t)(out.at - bins->items) + 1;
}
