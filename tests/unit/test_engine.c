/* Whatever the threads, chunks and scanner, the same rows, rejects, counts and failure come out. */
#include "common/digest.h"
#include "common/memory.h"
#include "unit.h"

static const char SPEC[] =
    "{\"version\": 1, \"input\": {\"comment\": \"#\"}, \"fields\": {\"tags\": {\"separator\": "
    "\"|\"}},"
    " \"columns\": {\"x\": {\"type\": \"numeric\"},"
    "  \"tags\": {\"type\": \"vocabulary\", \"vocabulary_list\": [\"a\", \"b\"]},"
    "  \"pairs\": {\"type\": \"crossed\", \"keys\": [\"tags\", \"tags\"], \"hash_bucket_size\": "
    "999}},"
    " \"outputs\": {\"x\": {\"type\": \"dense\", \"columns\": [\"x\"], \"dtype\": \"int8\"},"
    "  \"bag\": {\"type\": \"sparse\", \"columns\": [\"tags\", \"pairs\"]}}}";

typedef struct {
    fc_buffer text;
    uint64_t good;
    uint64_t bad;
} sample;

static sample make_sample(uint64_t *random) {
    static const char *const good[] = {"a|b\n", "\r\n", "\"z|\na\"\n", "12\" b\n", " b | b \n"};
    static const char *const bad[] = {"x,a\n", "300,a\n", "1\n", "1,a,b\n", ",a\n", "1,\"a\"b\n"};
    static const char *const idle[] = {"\n", ",\n", "# \"\n", "x,tags\n"};
    sample made = {0};
    fc_buffer_add(&made.text, "title\nx,tags\n");
    for (size_t count = random_below(random, 1500); count > 0; count--) {
        size_t kind = random_below(random, 100);
        if (kind < 4) {
            fc_buffer_add(&made.text, kind == 0 ? random_of(random, bad) : random_of(random, idle));
            made.bad += kind == 0;
            continue;
        }
        fc_buffer_format(&made.text, "%zu,", kind);
        /* Now and then so many pairs that the window has to shrink. */
        bool is_heavy = random_below(random, 1500) == 0;
        for (int i = 0; is_heavy && i < 250; i++)
            fc_buffer_add(&made.text, "c|");
        fc_buffer_add(&made.text, is_heavy ? "\n" : random_of(random, good));
        made.good++;
    }
    return made;
}

START_TEST(results_do_not_depend_on_how_the_work_is_cut) {
    static const double ends[] = {0.5, 0.6, 1};
    static const size_t chunk_sizes[] = {7, 100, 3000, 9000};
    uint64_t random = 9;
    fc_model model;
    fc_program program;
    compile_from_memory(&model, SPEC, NULL);
    select_outputs(&program, &model, FC_TO_RUN, (fc_names){0});
    for (int round = 0; round < 48; round++) {
        sample input = make_sample(&random);
        run_settings settings = {1,
                                 FC_SIMD_SCALAR,
                                 0,
                                 round & 1 ? random_below(&random, 1500) : FC_UNLIMITED,
                                 round & 2 ? random_below(&random, 12) : FC_UNLIMITED,
                                 {round & 4 ? FC_COUNT(ends) : 0, ends, round & 8 ? 0 : SIZE_MAX}};
        run_outcome wanted = run_on_text(&program, fc_buffer_text(&input.text), settings);
        if (settings.max_errors == FC_UNLIMITED)
            ck_assert_uint_eq(wanted.rows, FC_MIN(input.good, settings.limit));
        if (settings.limit == FC_UNLIMITED) {
            ck_assert_uint_eq(wanted.skipped, FC_MIN(input.bad, settings.max_errors));
            ck_assert_int_eq(wanted.status, input.bad > settings.max_errors ? FC_BAD_DATA : FC_OK);
        }
        for (size_t i = 0; i < FC_COUNT(chunk_sizes); i++) {
            settings.threads = 1 + random_below(&random, 4);
            settings.simd = fc_simd_best();
            settings.chunk_bytes = chunk_sizes[i];
            run_outcome got = run_on_text(&program, fc_buffer_text(&input.text), settings);
            expect(got.status == wanted.status && got.rows == wanted.rows &&
                       got.digest == wanted.digest,
                   "round %d, chunks of %zu", round, settings.chunk_bytes);
        }
        fc_buffer_free(&input.text);
    }
    fc_program_free(&program);
    fc_model_free(&model);
}
END_TEST

static fc_status ignore_rows(void *self, void *local, size_t share, const fc_rows *rows,
                             size_t *waiting, fc_error *error) {
    (void)self, (void)local, (void)share, (void)rows, (void)error;
    *waiting = 0;
    return FC_OK;
}

START_TEST(an_error_has_a_code_a_place_and_a_message) {
    fc_model model;
    fc_program program;
    compile_from_memory(&model, SPEC, NULL);
    select_outputs(&program, &model, FC_TO_RUN, (fc_names){0});
    const char *path = path_of_text(fc_text_of("title\nx,tags\n1,a\n\nbad,a\n2,b\na; b,a\n3,a\n"));
    fc_job job = {&program, &FC_CSV_SOURCE, {&path, 1, 1}, .limit = FC_UNLIMITED, .max_errors = 1};
    fc_report report;
    fc_error error;
    ck_assert_int_eq(fc_engine_run(&job, &(fc_consumer){.take = ignore_rows}, &report, &error),
                     FC_BAD_DATA);
    ck_assert_str_eq(error.code, "bad-cell");
    ck_assert_str_eq(error.where.file, path);
    ck_assert_uint_eq(error.where.line, 7);
    ck_assert_uint_eq(error.where.row, 4);
    ck_assert_str_eq(error.where.node, "x");
    error.message[error.cause_size] = '\0';
    ck_assert_str_eq(error.message, "field \"x\": \"a; b\" is not a number");
    ck_assert_uint_eq(report.first_skipped.where.row, 2);
    fc_report_free(&report);
    fc_program_free(&program);
    fc_model_free(&model);
}
END_TEST

void add_engine_tests(TCase *tests) {
    tcase_add_test(tests, an_error_has_a_code_a_place_and_a_message);
    tcase_add_test(tests, results_do_not_depend_on_how_the_work_is_cut);
}
