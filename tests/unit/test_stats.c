/* The statistics of a fit and of a check, held against plain arrays. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stats/id_counts.h"
#include "stats/key_counts.h"
#include "stats/moments.h"
#include "stats/quantiles.h"
#include "stats/ranking.h"
#include "unit.h"

enum { WORDS = 3000, WORD_BYTES = 24 };

/* Short and long words are stored in different ways. */
START_TEST(counts_equal_a_tally_and_are_ranked) {
    static char bytes[WORDS * WORD_BYTES + FC_SLACK];
    static uint64_t tally[WORDS];
    static fc_counted entries[WORDS];
    uint64_t random = 5;
    fc_counts counts = {0};
    memset(tally, 0, sizeof tally);
    ck_assert(fc_counts_start(&counts, _i == 0 ? 1 : 8));
    for (size_t i = 0; i < (size_t)10 * WORDS; i++) {
        size_t number = random_below(&random, 1 + random_below(&random, WORDS));
        char *word = bytes + number * WORD_BYTES;
        fc_text text = {
            word, (size_t)snprintf(word, WORD_BYTES, number % 2 ? "%zu" : "%zu is long", number)};
        uint64_t amount = 1 + random_below(&random, 3);
        uint8_t is_passed_over = i % 7 == 0;
        expect(fc_counts_add(&counts, &text, &amount, &is_passed_over, 1), "out of memory");
        tally[number] += is_passed_over ? 0 : amount;
    }
    size_t frequent = 0;
    for (size_t number = 0; number < WORDS; number++)
        frequent += tally[number] >= 3;
    ck_assert_uint_eq(fc_counts_drain(&counts, 3, entries), frequent);
    fc_rank_words(entries, frequent, false);
    for (size_t i = 0; i < frequent; i++) {
        fc_text word = fc_counted_word(&entries[i]);
        expect(entries[i].count == tally[strtoul(word.data, NULL, 10)], "the count at %zu", i);
        expect(i == 0 || entries[i - 1].count > entries[i].count ||
                   (entries[i - 1].count == entries[i].count &&
                    fc_text_compare(fc_counted_word(&entries[i - 1]), word) < 0),
               "the order at %zu", i);
    }
    fc_counts_free(&counts);
}
END_TEST

START_TEST(moments_lose_nothing_to_rounding) {
    fc_moments moments = {0};
    fc_moments_add(&moments, (double[]){1e300, 3, -1e300, 5}, 4);
    ck_assert(fc_moments_mean(&moments) == 2 && moments.lowest == -1e300 &&
              moments.highest == 1e300);
    moments = (fc_moments){0};
    /* The textbook's 2, 4, 4, 4, 5, 5, 7, 9, far from 0. */
    for (const char *digit = "24445579"; *digit != '\0'; digit++)
        fc_moments_add(&moments, &(double){1e15 + (*digit - '0')}, 1);
    ck_assert(fc_moments_mean(&moments) == 1e15 + 5 && fc_moments_deviation(&moments) == 2);
}
END_TEST

START_TEST(moments_do_not_depend_on_order) {
    enum { COUNT = 1000 };
    double values[COUNT];
    uint64_t random = 6;
    fc_moments forward = {0};
    fc_moments backward = {0};
    for (size_t i = 0; i < COUNT; i++)
        values[i] =
            ldexp((double)(int64_t)random_bits(&random), (int)random_below(&random, 200) - 150);
    fc_moments_add(&forward, values, COUNT);
    for (size_t i = COUNT; i-- > 0;)
        fc_moments_add(&backward, &values[i], 1);
    ck_assert(fc_moments_mean(&forward) == fc_moments_mean(&backward));
    ck_assert(fc_moments_deviation(&forward) == fc_moments_deviation(&backward));
}
END_TEST

static void add_bit(uint64_t *limbs, int place) {
    for (uint64_t bit = UINT64_C(1) << place % 64, *at = limbs + place / 64; (*at += bit) < bit;
         at++)
        bit = 1;
}

/* Bit by bit, in units of the smallest double. */
static void add_by_hand(fc_moments *moments, double value) {
    int places[DBL_MANT_DIG];
    int count = 0;
    double rest = fabs(value);
    while (rest > 0) {
        places[count++] = ilogb(rest) + 1074;
        rest -= ldexp(1, ilogb(rest));
    }
    for (int i = 0; i < count; i++) {
        add_bit(moments->sums[value < 0], places[i]);
        for (int k = 0; k < count; k++)
            add_bit(moments->squares, places[i] + places[k]);
    }
    moments->lowest = moments->count == 0 ? value : fmin(moments->lowest, value);
    moments->highest = moments->count++ == 0 ? value : fmax(moments->highest, value);
}

/* Few digits or many, near each other or far apart, and at either end of the range. */
START_TEST(moments_hold_the_exact_sums) {
    static const int scales[] = {-1074, -1060, -30, 0, 900, 971};
    static double values[5000];
    uint64_t random = 8;
    for (int round = 0; round < 300; round++) {
        const size_t count = round % 50 == 0 ? FC_COUNT(values) : 1 + random_below(&random, 40);
        const int scale = random_of(&random, scales);
        const int bits = round % 3 == 2 ? 53 : 24;
        const size_t spread = 1 + random_below(&random, (size_t)(54 - bits));
        fc_moments wanted = {0};
        fc_moments got = {0};
        for (size_t i = 0; i < count; i++) {
            uint64_t digits = round % 100 ? random_bits(&random) : UINT64_MAX;
            values[i] =
                ldexp((double)(digits >> (64 - bits)), scale + (int)random_below(&random, spread)) *
                ((double)random_below(&random, 3) - 1);
            add_by_hand(&wanted, values[i]);
        }
        fc_moments_add(&got, values, count);
        expect(got.count == count && got.lowest == wanted.lowest && got.highest == wanted.highest &&
                   memcmp(got.sums, wanted.sums, sizeof got.sums) == 0 &&
                   memcmp(got.squares, wanted.squares, sizeof got.squares) == 0,
               "round %d", round);
    }
}
END_TEST

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Exact among few distinct values; among many, within 0.1% of the rank. */
START_TEST(quantiles_equal_those_of_the_sorted_values) {
    enum { COUNT = 200000, CUTS = 99 };
    static uint64_t keys[COUNT];
    const size_t distinct = _i == 0 ? FC_EXACT_KEYS : SIZE_MAX;
    const size_t slack = _i == 0 ? 0 : COUNT / 1000;
    uint64_t random = 7;
    uint64_t positions[CUTS];
    uint64_t found[CUTS];
    fc_quantiles summary = {0};
    for (size_t i = 0; i < COUNT; i++)
        keys[i] =
            fc_key_of_number(FC_KIND_FLOAT64, sqrt((double)random_below(&random, distinct)) - 100);
    for (size_t i = 0; i < CUTS; i++)
        positions[i] = (i + 1) * COUNT / (CUTS + 1);
    ck_assert(fc_quantiles_add(&summary, keys, COUNT) &&
              fc_quantiles_find(&summary, positions, CUTS, found));
    qsort(keys, COUNT, sizeof *keys, compare_keys);
    ck_assert(summary.lowest == keys[0] && summary.highest == keys[COUNT - 1]);
    ck_assert((summary.dropped > 0) == (slack > 0));
    for (size_t i = 0; i < CUTS; i++)
        expect(keys[positions[i] - slack] <= found[i] && found[i] <= keys[positions[i] + slack],
               "cut %zu", i);
    fc_quantiles_free(&summary);
}
END_TEST

enum { DRAWS = 20000 };

/* With few ids each has a counter. With many, the frequent ones are read off shared counters. */
START_TEST(frequent_ids_are_found_and_never_undercounted) {
    enum { FREQUENT = 8 };
    static uint64_t ids[DRAWS];
    const uint64_t id_count = (const uint64_t[]){FC_MOST_EXACT_IDS, 1000003, INT64_MAX}[_i];
    uint64_t random = 11;
    uint64_t frequent[FREQUENT];
    for (size_t i = 0; i < FREQUENT; i++)
        frequent[i] = id_count - 1 - i * (id_count / FREQUENT);
    for (size_t i = 0; i < DRAWS; i++)
        ids[i] = i % 2 ? random_of(&random, frequent) : random_bits(&random) % id_count;
    fc_id_counts counts = fc_id_counts_for(id_count, false);
    ck_assert(fc_id_counts_add(&counts, ids, 7) && fc_id_counts_add(&counts, ids + 7, DRAWS - 7));
    uint64_t total = 0;
    for (size_t counter = 0; counter < counts.counter_count; counter++)
        total += fc_counter_total(&counts, counter);
    ck_assert_uint_eq(total, DRAWS);
    for (size_t i = 0; i < FREQUENT; i++) {
        uint64_t tally = 0, leader = 0;
        for (size_t k = 0; k < DRAWS; k++)
            tally += ids[k] == frequent[i];
        ck_assert(fc_leading_id(&counts, fc_counter_of(&counts, frequent[i]), &leader));
        ck_assert_uint_eq(leader, frequent[i]);
        ck_assert_uint_ge(fc_id_count(&counts, leader), tally);
        ck_assert_uint_le(fc_id_count(&counts, leader), tally + (_i == 0 ? 0 : tally / 100));
    }
    fc_id_counts_free(&counts);
}
END_TEST

/* In batches of any size, each a copy, since adding spoils the keys. */
static fc_key_counts count_keys(const uint64_t *keys, uint64_t *random) {
    static uint64_t batch[DRAWS];
    fc_key_counts counts = {0};
    for (size_t done = 0, size; done < DRAWS; done += size) {
        size = random_below(random, FC_MIN(DRAWS - done, 3000) + 1);
        memcpy(batch, keys + done, size * sizeof *keys);
        expect(fc_key_counts_add(&counts, batch, size), "out of memory");
    }
    return counts;
}

START_TEST(cells_hold_the_sorted_keys_in_any_order_of_arrival) {
    static uint64_t keys[DRAWS];
    const int shift = (const int[]){54, 40, 0}[_i]; /* only the first leaves a cell for each key */
    uint64_t random = 13;
    for (size_t i = 0; i < DRAWS; i++)
        keys[i] = (i == 0 ? UINT64_MAX : random_bits(&random)) >> shift;
    fc_key_counts mixed = count_keys(keys, &random);
    qsort(keys, DRAWS, sizeof *keys, compare_keys);
    fc_key_counts sorted = count_keys(keys, &random);
    ck_assert_uint_le(mixed.cells.count, FC_MOST_CELLS);
    ck_assert((mixed.dropped > 0) == (_i > 0) && mixed.dropped == sorted.dropped);
    ck_assert_uint_eq(mixed.cells.count, sorted.cells.count);
    ck_assert_mem_eq(mixed.cells.items, sorted.cells.items, mixed.cells.count * sizeof(fc_bin));
    ck_assert_uint_eq(fc_cell_start(&mixed, 0), keys[0]);
    ck_assert_uint_eq(fc_cell_end(&mixed, mixed.cells.count - 1), keys[DRAWS - 1]);
    for (size_t i = 0; i < DRAWS; i += 7) {
        const size_t cell = fc_cell_at(&mixed, i);
        expect(fc_cell_start(&mixed, cell) <= keys[i] && keys[i] <= fc_cell_end(&mixed, cell),
               "the key at %zu", i);
    }
    fc_key_counts_free(&mixed);
    fc_key_counts_free(&sorted);
}
END_TEST

void add_stats_tests(TCase *tests) {
    tcase_add_loop_test(tests, counts_equal_a_tally_and_are_ranked, 0, 2);
    tcase_add_test(tests, moments_lose_nothing_to_rounding);
    tcase_add_test(tests, moments_do_not_depend_on_order);
    tcase_add_test(tests, moments_hold_the_exact_sums);
    tcase_add_loop_test(tests, quantiles_equal_those_of_the_sorted_values, 0, 2);
    tcase_add_loop_test(tests, frequent_ids_are_found_and_never_undercounted, 0, 3);
    tcase_add_loop_test(tests, cells_hold_the_sorted_keys_in_any_order_of_arrival, 0, 3);
}
