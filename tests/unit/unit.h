#ifndef FEATCOL_TESTS_UNIT_H
#define FEATCOL_TESTS_UNIT_H

#include <check.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"

void add_base_tests(TCase *tests);
void add_engine_tests(TCase *tests);
void add_library_tests(TCase *tests);
void add_model_tests(TCase *tests);
void add_numbers_tests(TCase *tests);
void add_scan_tests(TCase *tests);
void add_stage_tests(TCase *tests);
void add_stats_tests(TCase *tests);

/* ck_assert_msg reports every pass to the parent process, which is too slow for a property test. */
#define expect(holds, ...)                                                                         \
    do {                                                                                           \
        if (!(holds))                                                                              \
            ck_abort_msg(__VA_ARGS__);                                                             \
    } while (0)

/* Xorshift*: the same numbers on every machine. The state must not be 0. */
static inline uint64_t random_bits(uint64_t *state) {
    *state ^= *state >> 12;
    *state ^= *state << 25;
    *state ^= *state >> 27;
    return *state * UINT64_C(0x2545F4914F6CDD1D);
}

static inline size_t random_below(uint64_t *state, size_t limit) {
    return (size_t)(random_bits(state) >> 16) % limit;
}

/* For a test that loops up to FC_SIMD_COUNT: each instruction set, or the portable twin in place of
 * one that this CPU lacks. */
static inline fc_simd simd_number(int number) {
    return fc_simd_runs((fc_simd)number) ? (fc_simd)number : FC_SIMD_SCALAR;
}

#define random_of(state, choices)                                                                  \
    (choices)[random_below(state, sizeof(choices) / sizeof((choices)[0]))]

#endif
