#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "base/hash.h"
#include "base/normal.h"
#include "base/quota.h"
#include "base/words.h"
#include "unit.h"

enum { WORD_COUNT = 4000, WORD_BYTES = 80 };

static char bytes[WORD_COUNT * WORD_BYTES + FC_SLACK];
static fc_text texts[WORD_COUNT];

/* Of every size, from few letters so that some repeat, and with zero bytes in and after them. */
static void make_words(uint64_t seed) {
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = "\0a\xFF"[random_below(&seed, 3)];
    for (size_t i = 0; i < WORD_COUNT; i++)
        texts[i] = (fc_text){bytes + i * WORD_BYTES, random_below(&seed, i % 4 ? 28 : WORD_BYTES)};
}

START_TEST(batch_hashes_equal_the_library) {
    static uint64_t hashes[WORD_COUNT];
    make_words(6);
    for (size_t i = 0; i < WORD_COUNT / 2; i++) /* the sizes that are hashed several at a time */
        texts[i].size =
            texts[i].size % 10 == 9 ? 0 : 8 + (i < WORD_COUNT / 4 ? 0 : texts[i].size % 10);
    fc_hash_texts(simd_number(_i), FC_HASH_FARMHASH, texts, WORD_COUNT, hashes);
    for (size_t i = 0; i < WORD_COUNT; i++)
        expect(hashes[i] == fc_farmhash(texts[i].data, texts[i].size), "size %zu", texts[i].size);
}
END_TEST

START_TEST(remainders_equal_division) {
    uint64_t random = 7;
    for (int round = 0; round < 100000; round++) {
        /* Of any size, and on either side of each power of two. */
        uint64_t divisor = round % 4 ? random_bits(&random) >> 1 >> (round % 63)
                                     : (UINT64_C(1) << (round % 63)) + random_below(&random, 3) - 1;
        divisor = FC_MAX(divisor, 1);
        uint64_t multiple = random_bits(&random) / divisor * divisor;
        uint64_t values[] = {UINT64_MAX,
                             0,
                             multiple,
                             multiple - 1,
                             multiple + divisor / 2,
                             UINT64_MAX / divisor * divisor,
                             divisor - 1,
                             random_bits(&random),
                             random_bits(&random)};
        uint64_t ids[FC_COUNT(values)];
        fc_bucket_hashes(simd_number(_i), values, FC_COUNT(values), 1, divisor, ids);
        for (size_t i = 0; i < FC_COUNT(values); i++)
            expect(ids[i] == 1 + values[i] % divisor, "%lu mod %lu", values[i], divisor);
    }
}
END_TEST

/* Also on either side of where a table first grows, and of where it loses its hints. */
static const size_t SET_SIZES[] = {1, 12, 13, 40, 192, 193, WORD_COUNT / 2};

START_TEST(words_are_found_as_a_linear_search_finds_them) {
    static int64_t numbers[WORD_COUNT];
    fc_words words = {0};
    make_words(8);
    for (size_t i = 0; words.count < SET_SIZES[_i]; i++) {
        int64_t number = fc_words_add(&words, texts[i]);
        expect(number >= 0 && fc_text_equal(fc_words_at(&words, (size_t)number), texts[i]),
               "word %zu", i);
    }
    fc_words_find_all(&words, texts, WORD_COUNT, numbers);
    for (size_t i = 0; i < WORD_COUNT; i++) {
        int64_t wanted = -1;
        for (size_t number = 0; number < words.count && wanted < 0; number++)
            wanted = fc_text_equal(fc_words_at(&words, number), texts[i]) ? (int64_t)number : -1;
        expect(numbers[i] == wanted && fc_words_find(&words, texts[i]) == wanted, "word %zu", i);
    }
    fc_words_free(&words);
}
END_TEST

START_TEST(shown_text_is_harmless_and_short) {
    ck_assert_str_eq(FC_NAME("a\"\\\n\x1B[0m\xFF\xC3\xB6\xE2\x80\x8B"),
                     "\"a\\\"\\\\\\n\\x1b[0m\\xff\xC3\xB6\\u200b\"");
    char out[16];
    ck_assert_str_eq(fc_text_show(fc_text_of("abcdefghi\xC3\xB6klmno"), true, out, sizeof out),
                     "\"abcdefghi...\"");
}
END_TEST

START_TEST(file_names_are_safe_and_distinct) {
    char out[FC_FILE_NAME_BYTES];
    char other[FC_FILE_NAME_BYTES];
    ck_assert_str_eq(fc_safe_file_name("user_id-2", out), "user_id-2");
    ck_assert_str_eq(fc_safe_file_name("-../a %", out), "%2D%2E%2E%2Fa%20%25");
    char name[400] = "";
    memset(name, '/', sizeof name - 1);
    fc_safe_file_name(name, other);
    name[sizeof name - 2] = 'x';
    ck_assert_str_ne(fc_safe_file_name(name, out), other);
}
END_TEST

START_TEST(an_arena_refuses_what_is_over_its_limit) {
    fc_arena arena = {.limit = 64};
    ck_assert_ptr_nonnull(fc_arena_alloc(&arena, 8, 8));
    ck_assert_ptr_null(fc_arena_alloc(&arena, 1, 1));
    ck_assert(arena.over_limit && !arena.out_of_memory);
    fc_arena_reset(&arena, 0);
    ck_assert_ptr_null(fc_arena_alloc(&arena, SIZE_MAX / 8 + 2, 8));
    ck_assert_ptr_nonnull(fc_arena_alloc(&arena, 8, 8));
    fc_arena_free(&arena);
}
END_TEST

static const struct {
    const char *script;
    size_t cpus;
} QUOTAS[] = {
    {"true", SIZE_MAX},
    {"echo 0::/ > $P; echo max 100000 > cpu.max", SIZE_MAX},
    {"echo 0::/ > $P; echo 150000 100000 > cpu.max", 2},
    {"echo 0::/a/b > $P; echo 300000 100000 > a/cpu.max; echo 800000 100000 > a/b/cpu.max", 3},
    {"echo 0::/a/b > $P; echo 300000 100000 > a/cpu.max; echo 1000 100000 > a/b/cpu.max", 1},
    {"printf '5:cpuset:/\\n4:cpu,cpuacct:/docker/x\\n' > $P; echo 400000 > cpu/cpu.cfs_quota_us;"
     "echo 100000 > cpu/cpu.cfs_period_us",
     4},
    {"echo 4:cpu:/ > $P; echo -1 > cpu/cpu.cfs_quota_us; echo 100000 > cpu/cpu.cfs_period_us",
     SIZE_MAX},
};

START_TEST(the_cpu_quota_is_the_least_of_the_groups_above) {
    char root[] = "/tmp/featcol-quota-XXXXXX";
    char command[512];
    ck_assert_ptr_nonnull(mkdtemp(root));
    (void)snprintf(command, sizeof command,
                   "set -e; cd %s; P=$PWD/proc/self/cgroup; mkdir -p proc/self sys/fs/cgroup; cd "
                   "sys/fs/cgroup; mkdir -p a/b cpu; %s",
                   root, QUOTAS[_i].script);
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
    size_t cpus = fc_cpu_quota(root);
    (void)snprintf(command, sizeof command, "rm -r %s", root);
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
    ck_assert_uint_eq(cpus, QUOTAS[_i].cpus);
}
END_TEST

static void expect_normal_as_utf8proc(fc_normal_form form, const int32_t *codes, size_t count) {
    uint8_t text[32] = "";
    uint8_t *end = text;
    for (size_t i = 0; i < count; i++)
        end += utf8proc_codepoint_valid(codes[i]) ? utf8proc_encode_char(codes[i], end) : 0;
    fc_arena arena = {0};
    char *wanted = (char *)(form == FC_NORMALIZE_NFC ? utf8proc_NFC : utf8proc_NFKC)(text);
    fc_text got = fc_normalize(form, fc_text_of((const char *)text), &arena);
    expect(fc_text_equal(got, fc_text_of(wanted)), "%zu characters from U+%X", count, codes[0]);
    free(wanted);
    fc_arena_free(&arena);
}

/* Every character, whole and taken apart; then runs of letters and marks that may meet. */
START_TEST(the_quick_check_passes_only_normal_text) {
    static const int32_t starts[] = {0x41,    0xC0,    0x300,   0x320,   0x340,   0x5B0,
                                     0x640,   0x930,   0xB3C,   0xE30,   0xF70,   0x1100,
                                     0x1160,  0x11A0,  0x1E00,  0x3090,  0xAC00,  0xFB1D,
                                     0x11099, 0x11380, 0x113B8, 0x16D60, 0x1D157, 0x2F800};
    const fc_normal_form form = (fc_normal_form)_i;
    for (int32_t code = 1; code < 0x21000; code++) {
        int32_t parts[4];
        expect_normal_as_utf8proc(form, &code, 1);
        ptrdiff_t count = utf8proc_decompose_char(code, parts, 4, UTF8PROC_DECOMPOSE, NULL);
        if (count > 1)
            expect_normal_as_utf8proc(form, parts, (size_t)FC_MIN(count, 4));
    }
    uint64_t random = 11;
    for (int round = 0; round < 200000; round++) {
        int32_t codes[3];
        for (size_t i = 0; i < FC_COUNT(codes); i++)
            codes[i] = random_of(&random, starts) + (int32_t)random_below(&random, 32);
        expect_normal_as_utf8proc(form, codes, 2 + (size_t)round % 2);
    }
}
END_TEST

void add_base_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_quick_check_passes_only_normal_text, 0, FC_NORMALIZE_NONE);
    tcase_add_loop_test(tests, the_cpu_quota_is_the_least_of_the_groups_above, 0, FC_COUNT(QUOTAS));
    tcase_add_loop_test(tests, batch_hashes_equal_the_library, 0, FC_SIMD_COUNT);
    tcase_add_loop_test(tests, remainders_equal_division, 0, FC_SIMD_COUNT);
    tcase_add_loop_test(tests, words_are_found_as_a_linear_search_finds_them, 0,
                        FC_COUNT(SET_SIZES));
    tcase_add_test(tests, shown_text_is_harmless_and_short);
    tcase_add_test(tests, file_names_are_safe_and_distinct);
    tcase_add_test(tests, an_arena_refuses_what_is_over_its_limit);
}
