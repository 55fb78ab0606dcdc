#include "stats/sketch.h"

static inline __uint128_t hash_of(uint64_t key) {
    uint64_t first = fc_scramble(key);
    return (__uint128_t)fc_scramble(first) << 64 | first;
}

static inline size_t place_in_row(__uint128_t hash, size_t row) {
    return (size_t)(hash >> (row * FC_SKETCH_BITS)) % FC_SKETCH_WIDTH;
}

void fc_sketch_add(fc_sketch *sketch, fc_bins bins) {
    for (const fc_bin *at = bins.items; bins.count-- > 0; at++) {
        const __uint128_t hash = hash_of(at->key);
        const uint64_t count = at->count;
#pragma GCC unroll 5
        for (size_t row = 0; row < FC_SKETCH_ROWS; row++)
            sketch->counters[row][place_in_row(hash, row)] += count;
    }
}

uint64_t fc_sketch_count(const fc_sketch *sketch, uint64_t key) {
    __uint128_t hash = hash_of(key);
    uint64_t least = UINT64_MAX;
    for (size_t row = 0; row < FC_SKETCH_ROWS; row++)
        least = FC_MIN(least, sketch->counters[row][place_in_row(hash, row)]);
    return least;
}

void fc_sketch_save(const fc_sketch *sketch, fc_block_writer *writer) {
    for (size_t row = 0; row < FC_SKETCH_ROWS; row++)
        for (size_t i = 0; i < FC_SKETCH_WIDTH; i++)
            fc_put_number(writer, sketch->counters[row][i]);
}

void fc_sketch_merge(fc_sketch *sketch, fc_block_reader *reader) {
    for (size_t row = 0; row < FC_SKETCH_ROWS; row++)
        for (size_t i = 0; i < FC_SKETCH_WIDTH; i++)
            sketch->counters[row][i] += fc_take_number(reader);
}
