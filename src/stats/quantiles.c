#include "stats/quantiles.h"

#include <stdlib.h>

#include "base/hash.h"

typedef struct fc_bin {
    uint64_t key;
    uint64_t count; /* 0 in a free bin */
} bin;

enum { FIRST_CAPACITY = 16, LAST_CAPACITY = 2 * FC_EXACT_KEYS, BYTE_VALUES = 256 };

uint64_t fc_key_of_number(fc_kind kind, double number) {
    number += 0.0;
    if (kind == FC_KIND_FLOAT32) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)number}, sizeof bits);
        return bits >> 31 ? ~bits : bits | UINT32_C(1) << 31;
    }
    uint64_t bits = fc_load64(&number);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

double fc_number_of_key(fc_kind kind, uint64_t key) {
    if (kind == FC_KIND_FLOAT32) {
        float single;
        uint32_t bits = (uint32_t)(key >> 31 ? key ^ UINT32_C(1) << 31 : ~key);
        memcpy(&single, &bits, sizeof single);
        return single + 0.0;
    }
    double number;
    memcpy(&number, &(uint64_t){key >> 63 ? key ^ UINT64_C(1) << 63 : ~key}, sizeof number);
    return number + 0.0;
}

static inline void count_in_table(fc_quantiles *summary, uint64_t key, uint64_t count) {
    size_t mask = summary->capacity - 1;
    size_t at = fc_scramble(key) & mask;
    while (summary->bins[at].key != key && summary->bins[at].count != 0)
        at = (at + 1) & mask;
    summary->bin_count += summary->bins[at].count == 0;
    summary->bins[at] = (bin){key, summary->bins[at].count + count};
}

/* Moves the bins to a new table. Given a sketch, they are counted there and lose a byte. */
static bool rebuild(fc_quantiles *summary, size_t capacity, fc_sketch *sketch) {
    bin *bins = calloc(capacity, sizeof *bins);
    if (bins == NULL)
        return false;
    bin *earlier = summary->bins;
    size_t earlier_capacity = summary->capacity;
    summary->bins = bins;
    summary->capacity = capacity;
    summary->bin_count = 0;
    for (size_t i = 0; i < earlier_capacity; i++) {
        if (earlier[i].count == 0)
            continue;
        if (sketch != NULL)
            fc_sketch_add(sketch, earlier[i].key, earlier[i].count);
        count_in_table(summary, earlier[i].key >> (sketch != NULL ? 8 : 0), earlier[i].count);
    }
    free(earlier);
    return true;
}

static bool drop_byte(fc_quantiles *summary) {
    fc_sketch *sketch = calloc(1, sizeof *sketch);
    if (sketch == NULL || !rebuild(summary, FC_MAX(summary->capacity, FIRST_CAPACITY), sketch)) {
        free(sketch);
        return false;
    }
    summary->sketches[summary->dropped++] = sketch;
    return true;
}

/* Counts a key that already lacks its last `dropped` bytes, which the summary has dropped too. */
static inline bool count_key(fc_quantiles *summary, uint64_t key, size_t dropped, uint64_t count) {
    if (summary->bin_count >= summary->capacity / 2 && summary->capacity < LAST_CAPACITY &&
        !rebuild(summary, FC_MAX(2 * summary->capacity, FIRST_CAPACITY), NULL))
        return false;
    for (; dropped < summary->dropped; dropped++, key >>= 8)
        fc_sketch_add(summary->sketches[dropped], key, count);
    count_in_table(summary, key, count);
    while (summary->bin_count > FC_EXACT_KEYS)
        if (!drop_byte(summary))
            return false;
    return true;
}

/* Call it before the count first grows. */
static inline void widen_range(fc_quantiles *summary, uint64_t key) {
    if (summary->count == 0) {
        summary->lowest = summary->second = summary->highest = key;
    } else if (key < summary->lowest) {
        summary->second = summary->lowest;
        summary->lowest = key;
    } else if ((key < summary->second || summary->second == summary->lowest) &&
               key > summary->lowest) {
        summary->second = key;
    }
    summary->highest = FC_MAX(summary->highest, key);
}

bool fc_quantiles_add(fc_quantiles *summary, const uint64_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        widen_range(summary, keys[i]);
        summary->count++;
        if (!count_key(summary, keys[i], 0, 1))
            return false;
    }
    return true;
}

static int compare_bins(const void *left, const void *right) {
    const bin *a = left;
    const bin *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* The caller frees them. */
static bin *sorted_bins(const fc_quantiles *summary) {
    bin *bins = calloc(summary->bin_count + 1, sizeof *bins);
    if (bins == NULL)
        return NULL;
    for (size_t i = 0, count = 0; i < summary->capacity; i++)
        if (summary->bins[i].count != 0)
            bins[count++] = summary->bins[i];
    qsort(bins, summary->bin_count, sizeof *bins, compare_bins);
    return bins;
}

/* The keys that begin with `prefix`, and the positions that they are thought to take. */
typedef struct {
    uint64_t prefix;
    size_t dropped;
    double start, end;
} stretch;

typedef struct {
    const fc_quantiles *summary;
    const uint64_t *positions;
    size_t count;
    uint64_t *keys;
    size_t found;
} search;

static bool wants_position_before(const search *self, double end) {
    return self->found < self->count && (double)self->positions[self->found] + 0.5 < end;
}

/* Takes the keys of a stretch to be evenly spread. */
static void interpolate(search *self, stretch within) {
    double span = (double)(UINT64_C(1) << (8 * within.dropped));
    while (wants_position_before(self, within.end)) {
        double position = (double)self->positions[self->found];
        double offset = (position - within.start) / (within.end - within.start) * span;
        uint64_t key =
            within.prefix << (8 * within.dropped) | (uint64_t)FC_MAX(FC_MIN(offset, span - 1), 0);
        self->keys[self->found++] =
            FC_MAX(FC_MIN(key, self->summary->highest), self->summary->lowest);
    }
}

/* Finds the positions that fall in the stretch. */
static void descend(search *self, stretch within) {
    double size = within.end - within.start;
    /* Below this size a sketch's noise would say more than its counts. */
    if (within.dropped == 0 || size * FC_SKETCH_WIDTH < (double)self->summary->count) {
        interpolate(self, within);
        return;
    }
    const fc_sketch *sketch = self->summary->sketches[within.dropped - 1];
    double counts[BYTE_VALUES];
    double total = 0;
    for (size_t byte = 0; byte < BYTE_VALUES; byte++)
        total += counts[byte] = (double)fc_sketch_count(sketch, within.prefix << 8 | byte);
    /* Chance collisions inflate every count alike, and the stretch's size says by how much. */
    double excess = FC_MAX(total - size, 0) / BYTE_VALUES;
    double start = within.start;
    for (size_t byte = 0; byte < BYTE_VALUES; byte++) {
        double end = byte + 1 < BYTE_VALUES ? start + (counts[byte] - excess) : within.end;
        if (wants_position_before(self, FC_MIN(end, within.end)))
            descend(self, (stretch){within.prefix << 8 | byte, within.dropped - 1, start,
                                    FC_MIN(end, within.end)});
        start = end;
    }
}

bool fc_quantiles_find(const fc_quantiles *summary, const uint64_t *positions, size_t count,
                       uint64_t *keys) {
    bin *bins = sorted_bins(summary);
    if (bins == NULL)
        return false;
    search self = {summary, positions, count, keys, 0};
    uint64_t start = 0;
    for (const bin *at = bins; at < bins + summary->bin_count; start += at++->count) {
        double end = (double)(start + at->count);
        if (wants_position_before(&self, end))
            descend(&self, (stretch){at->key, summary->dropped, (double)start, end});
    }
    while (self.found < count) /* only past 2^52 values, where positions are rounded */
        keys[self.found++] = summary->highest;
    free(bins);
    return true;
}

bool fc_quantiles_save(const fc_quantiles *summary, fc_block_writer *writer) {
    bin *bins = sorted_bins(summary);
    if (bins == NULL)
        return false;
    fc_put_number(writer, summary->count);
    fc_put_number(writer, summary->lowest);
    fc_put_number(writer, summary->second);
    fc_put_number(writer, summary->highest);
    fc_put_number(writer, summary->dropped);
    for (size_t i = 0; i < summary->dropped; i++)
        fc_sketch_save(summary->sketches[i], writer);
    fc_put_number(writer, summary->bin_count);
    for (size_t i = 0; i < summary->bin_count; i++) {
        fc_put_number(writer, bins[i].key - (i > 0 ? bins[i - 1].key : 0));
        fc_put_number(writer, bins[i].count);
    }
    free(bins);
    return true;
}

static void merge_range(fc_quantiles *summary, fc_block_reader *reader) {
    uint64_t count = fc_take_number(reader);
    for (int i = 0; i < 3; i++) {
        uint64_t key = fc_take_number(reader);
        if (count > 0)
            widen_range(summary, key);
        summary->count += i == 0 ? count : 0;
    }
}

void fc_quantiles_merge(fc_quantiles *summary, fc_block_reader *reader) {
    merge_range(summary, reader);
    uint64_t dropped = fc_take_number(reader);
    if (!fc_take_expect(reader, dropped <= FC_MOST_SKETCHES))
        return;
    for (size_t i = 0; i < dropped; i++) {
        if (i == summary->dropped && !fc_take_allocated(reader, drop_byte(summary)))
            return;
        fc_sketch_merge(summary->sketches[i], reader);
    }
    uint64_t key = 0;
    for (uint64_t left = fc_take_number(reader); left > 0; left--) {
        key += fc_take_number(reader);
        uint64_t count = fc_take_number(reader);
        if (!fc_take_expect(reader, count > 0 && key <= UINT64_MAX >> (8 * dropped)) ||
            !fc_take_allocated(reader, count_key(summary, key, dropped, count)))
            return;
    }
}

void fc_quantiles_free(fc_quantiles *summary) {
    for (size_t i = 0; i < summary->dropped; i++)
        free(summary->sketches[i]);
    free(summary->bins);
    *summary = (fc_quantiles){0};
}
