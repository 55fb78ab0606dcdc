#include "stats/quantiles.h"

#include <stdlib.h>

#include "base/digits.h"
#include "base/hash.h"

enum { FEWEST_WAITING = 128, BYTE_VALUES = 256 };

uint64_t fc_key_of_number(fc_kind kind, double number) {
    number += 0.0;
    if (kind == FC_KIND_FLOAT32) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)number}, sizeof bits);
        return bits ^ ((0 - (bits >> 31)) | UINT32_C(1) << 31);
    }
    uint64_t bits = fc_load64(&number);
    return bits ^ ((0 - (bits >> 63)) | UINT64_C(1) << 63);
}

size_t fc_keys_of(const fc_value *values, fc_kind kind, size_t first, size_t step, uint64_t *keys) {
    const fc_value from = *values; /* a copy, which the stores cannot alias */
    size_t count = 0;
    for (size_t i = first; i < from.count; i += step) {
        keys[count] = from.kind == FC_KIND_INT64
                          ? fc_key_of_integer(from.integers[i])
                          : fc_key_of_number(kind, fc_value_number(&from, i));
        count += from.missing == NULL || !from.missing[i];
    }
    return count;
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

double fc_short_number_of_key(fc_kind kind, uint64_t key) {
    const double number = fc_number_of_key(kind, key);
    if (kind != FC_KIND_FLOAT32)
        return number;
    /* JSON's numbers are read as doubles first, which very rarely changes the rounding. */
    char digits[FC_DIGITS_BYTES];
    double shorter = 0;
    size_t size = (size_t)(fc_print_float32(digits, (float)number) - digits);
    return fc_read_float64(digits, size, &shorter) == FC_DIGITS_OK && (float)shorter == number
               ? shorter
               : number;
}

static bool drop_byte(fc_quantiles *summary) {
    fc_sketch *sketch = calloc(1, sizeof *sketch);
    if (sketch == NULL)
        return false;
    summary->sketches[summary->dropped++] = sketch;
    fc_sketch_add(sketch, summary->table);
    fc_bins_drop_bits(&summary->table, 8);
    return true;
}

/* Counts and frees bins whose keys already lack their last `dropped` bytes, which the summary has
 * dropped too. */
static bool absorb(fc_quantiles *summary, fc_bins bins, size_t dropped) {
    for (; dropped < summary->dropped; dropped++) {
        fc_sketch_add(summary->sketches[dropped], bins);
        fc_bins_drop_bits(&bins, 8);
    }
    bool ok = fc_bins_add(&summary->table, bins);
    free(bins.items);
    while (ok && summary->table.count > FC_EXACT_KEYS)
        ok = drop_byte(summary);
    fc_bins *table = &summary->table;
    fc_bin *trimmed = ok ? realloc(table->items, (table->count + 1) * sizeof *trimmed) : NULL;
    if (trimmed != NULL)
        table->items = trimmed;
    return trimmed != NULL;
}

static bool absorb_waiting(fc_quantiles *summary) {
    size_t count = summary->waiting.size / sizeof(uint64_t);
    summary->waiting.size = 0;
    fc_bins bins;
    return count == 0 || (fc_bins_of_keys((uint64_t *)summary->waiting.data, count, &bins) &&
                          absorb(summary, bins, 0));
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

    for (size_t i = 0; i < count; i++, summary->count++)
        if (keys[i] <= summary->second || keys[i] > summary->highest ||
            summary->second == summary->lowest)
            widen_range(summary, keys[i]);
    while (count > 0) {
        /* Enough to pay for a walk through the table and the sketches. */
        size_t most = summary->dropped > 0
                          ? FC_EXACT_KEYS
                          : FC_MIN(FEWEST_WAITING + 8 * summary->table.count, FC_EXACT_KEYS);
        size_t taken = FC_MIN(count, most);
        if (summary->waiting.size / sizeof *keys + taken > most && !absorb_waiting(summary))
            return false;
        fc_buffer_append(&summary->waiting, keys, taken * sizeof *keys);
        keys += taken;
        count -= taken;
    }
    return !summary->waiting.failed;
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

bool fc_quantiles_find(fc_quantiles *summary, const uint64_t *positions, size_t count,
                       uint64_t *keys) {
    if (!absorb_waiting(summary))
        return false;
    search self = {summary, positions, count, keys, 0};
    uint64_t start = 0;
    const fc_bin *bins = summary->table.items;
    for (const fc_bin *at = bins; at < bins + summary->table.count; start += at++->count) {
        double end = (double)(start + at->count);
        if (wants_position_before(&self, end))
            descend(&self, (stretch){at->key, summary->dropped, (double)start, end});
    }
    while (self.found < count) /* only past 2^52 values, where positions are rounded */
        keys[self.found++] = summary->highest;
    return true;
}

bool fc_quantiles_save(fc_quantiles *summary, fc_block_writer *writer) {
    if (!absorb_waiting(summary))
        return false;
    const fc_bin *bins = summary->table.items;
    fc_put_number(writer, summary->count);
    fc_put_number(writer, summary->lowest);
    fc_put_number(writer, summary->second);
    fc_put_number(writer, summary->highest);
    fc_put_number(writer, summary->dropped);
    for (size_t i = 0; i < summary->dropped; i++)
        fc_sketch_save(summary->sketches[i], writer);
    fc_put_number(writer, summary->table.count);
    for (size_t i = 0; i < summary->table.count; i++) {
        fc_put_number(writer, bins[i].key - (i > 0 ? bins[i - 1].key : 0));
        fc_put_number(writer, bins[i].count);
    }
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

static void merge_table(fc_quantiles *summary, size_t dropped, fc_block_reader *reader) {
    uint64_t count = fc_take_number(reader);
    if (!fc_take_expect(reader, count <= FC_EXACT_KEYS))
        return;
    fc_bins bins = {calloc(count + 1, sizeof(fc_bin)), count};
    bool is_sound = fc_take_allocated(reader, bins.items != NULL);
    for (uint64_t i = 0, key = 0; is_sound && bins.items != NULL && i < count; i++) {
        uint64_t step = fc_take_number(reader);
        bins.items[i] = (fc_bin){key + step, fc_take_number(reader)};
        is_sound = fc_take_expect(reader, bins.items[i].count > 0 && (step > 0 || i == 0) &&
                                              step <= (UINT64_MAX >> (8 * dropped)) - key);
        key += step;
    }
    if (is_sound)
        (void)fc_take_allocated(reader, absorb(summary, bins, dropped));
    else
        free(bins.items);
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
    merge_table(summary, dropped, reader);
}

void fc_quantiles_free(fc_quantiles *summary) {
    for (size_t i = 0; i < summary->dropped; i++)
        free(summary->sketches[i]);
    free(summary->table.items);
    fc_buffer_free(&summary->waiting);
    *summary = (fc_quantiles){0};
}
