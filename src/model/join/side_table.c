#include "model/join/side_table.h"

#include <stdlib.h>

#include "base/hash.h"

/* The parts of a record. Its line is kept as the distance from its row, which is mostly a byte. */
enum { KEY, LINE, FIRST_CELL };
enum { FIRST_SLOT_COUNT = 64, PREFETCHED = 64 };

static const char *record_of(const fc_side_table *table, size_t row) {
    return table->records.data + ((const size_t *)table->starts.data)[row];
}

static inline fc_text part_of(const fc_side_table *table, size_t row, size_t part) {
    const char *record = record_of(table, row);
    const size_t width = (uint8_t)*record++;
    const uint32_t mask = UINT32_MAX >> 8 * (sizeof mask - width);
    size_t start = part > 0 ? fc_load32(record + (part - 1) * width) & mask : 0;
    size_t end = fc_load32(record + part * width) & mask;
    return (fc_text){record + (FIRST_CELL + table->cell_count) * width + start, end - start};
}

/* Most keys are this short, and are hashed and compared as one word. */
enum { WORD = sizeof(uint64_t) };

static inline uint64_t word_of(fc_text key) {
    return fc_load64(key.data) & ~(UINT64_MAX << 4 * key.size << 4 * key.size);
}

static inline size_t home_of(const fc_side_table *table, fc_text key) {
    uint64_t hash = key.size <= WORD ? fc_scramble(word_of(key)) : fc_xxh3(key.data, key.size, 0);
    return hash & (table->slot_count - 1);
}

static inline bool is_same_key(fc_text a, fc_text b) {
    return a.size <= WORD ? a.size == b.size && word_of(a) == word_of(b) : fc_text_equal(a, b);
}

/* The slot that holds the key, or the free one where it belongs. */
static inline uint32_t *probe(const fc_side_table *table, fc_text key, size_t at) {
    while (table->slots[at] != 0 && !is_same_key(key, part_of(table, table->slots[at] - 1, KEY)))
        at = (at + 1) & (table->slot_count - 1);
    return &table->slots[at];
}

/* The records tell all that the old slots did, so the two are never in memory together. */
static bool grow_slots(fc_side_table *table) {
    free(table->slots);
    table->slot_count = FC_MAX(2 * table->slot_count, FIRST_SLOT_COUNT);
    table->slots = calloc(table->slot_count, sizeof *table->slots);
    for (size_t row = 0; table->slots != NULL && row < table->rows; row++) {
        size_t at = home_of(table, part_of(table, row, KEY));
        while (table->slots[at] != 0)
            at = (at + 1) & (table->slot_count - 1);
        table->slots[at] = (uint32_t)row + 1;
    }
    return table->slots != NULL;
}

static size_t bytes_needed(uint64_t number) {
    return (size_t)(71 - __builtin_clzll(number | 1)) / 8;
}

static bool append_record(fc_side_table *table, fc_text key, uint64_t line, const fc_text *cells) {
    const uint64_t distance = line - table->rows;
    const fc_text own[FIRST_CELL] = {key, {(const char *)&distance, bytes_needed(distance)}};
    const size_t part_count = FIRST_CELL + table->cell_count;
    size_t size = own[KEY].size + own[LINE].size;
    for (size_t i = 0; i < table->cell_count; i++)
        size += cells[i].size;
    const size_t width = bytes_needed(size);
    fc_buffer_append(&table->starts, &table->records.size, sizeof(size_t));
    char *ends = fc_buffer_extend(&table->records, 1 + part_count * width + size);
    if (ends == NULL || table->starts.failed || size > UINT32_MAX)
        return false;
    *ends++ = (char)width;
    for (size_t part = 0, end = 0; part < part_count; part++) {
        fc_text text = part < FIRST_CELL ? own[part] : cells[part - FIRST_CELL];
        memcpy(ends + part_count * width + end, text.data, text.size);
        end += text.size;
        memcpy(ends + part * width, &end, width);
    }
    return true;
}

int64_t fc_side_table_add(fc_side_table *table, fc_text key, uint64_t line, const fc_text *cells) {
    if (table->rows >= table->slot_count / 3 * 2 && !grow_slots(table))
        return -1;
    uint32_t *slot = probe(table, key, home_of(table, key));
    if (*slot == 0 && append_record(table, key, line, cells))
        *slot = (uint32_t)++table->rows;
    return (int64_t)*slot - 1;
}

static int64_t integer_key(const fc_side_table *table, size_t row) {
    return (int64_t)fc_load64(part_of(table, row, KEY).data);
}

bool fc_side_table_try_direct(fc_side_table *table) {
    enum { MOST_SLOTS_A_ROW = 3, FEW_SLOTS = 1 << 16 };
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    for (size_t row = 0; row < table->rows; row++) {
        lowest = FC_MIN(lowest, integer_key(table, row));
        highest = FC_MAX(highest, integer_key(table, row));
    }
    const uint64_t span = (uint64_t)highest - (uint64_t)lowest;
    if (table->rows == 0 || span >= FC_MAX(MOST_SLOTS_A_ROW * table->rows, FEW_SLOTS))
        return true;
    free(table->slots);
    table->is_direct = true;
    table->lowest = lowest;
    table->slot_count = span + 1;
    table->slots = calloc(table->slot_count + 1, sizeof *table->slots); /* the last stays free */
    for (size_t row = 0; table->slots != NULL && row < table->rows; row++)
        table->slots[integer_key(table, row) - lowest] = (uint32_t)row + 1;
    return table->slots != NULL;
}

void fc_side_table_index(const fc_side_table *table, const int64_t *keys, size_t count,
                         int64_t *restrict rows) {
    for (size_t i = 0; i < count; i++) {
        uint64_t distance = (uint64_t)keys[i] - (uint64_t)table->lowest;
        rows[i] = (int64_t)table->slots[FC_MIN(distance, table->slot_count)] - 1;
    }
}

/* A slot leads to a start and that to a record, so each has a pass of its own. */
static void find_group(const fc_side_table *table, const fc_text *keys, size_t count,
                       int64_t *rows) {
    size_t homes[PREFETCHED];
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&table->slots[homes[i] = home_of(table, keys[i])]);
    for (size_t i = 0; i < count; i++) {
        rows[i] = FC_MAX(table->slots[homes[i]], 1) - 1;
        __builtin_prefetch((const size_t *)table->starts.data + rows[i]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(record_of(table, (size_t)rows[i]));
    for (size_t i = 0; i < count; i++)
        rows[i] = (int64_t)*probe(table, keys[i], homes[i]) - 1;
}

void fc_side_table_find(const fc_side_table *table, const fc_text *keys, size_t count,
                        int64_t *rows) {
    if (table->rows == 0)
        memset(rows, 0xFF, count * sizeof *rows);
    for (size_t done = 0; table->rows > 0 && done < count; done += PREFETCHED)
        find_group(table, keys + done, FC_MIN(count - done, PREFETCHED), rows + done);
}

void fc_side_table_cells(const fc_side_table *table, size_t cell, const int64_t *rows, size_t count,
                         fc_text *texts) {
    static const char NOTHING[FC_SLACK];
    for (size_t i = 0; i < count; i++)
        texts[i] = rows[i] >= 0 ? part_of(table, (size_t)rows[i], FIRST_CELL + cell)
                                : (fc_text){NOTHING, 0};
}

uint64_t fc_side_table_line(const fc_side_table *table, size_t row) {
    uint64_t distance = 0;
    fc_text bytes = part_of(table, row, LINE);
    memcpy(&distance, bytes.data, bytes.size);
    return row + distance;
}

void fc_side_table_free(fc_side_table *table) {
    fc_buffer_free(&table->records);
    fc_buffer_free(&table->starts);
    free(table->slots);
    *table = (fc_side_table){0};
}
