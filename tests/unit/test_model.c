/* The compiler and the evaluator with nothing around them: no files, and no CSV. */
#include <pthread.h>

#include "common/memory.h"
#include "unit.h"

static const char SPEC[] =
    "{'version': 1, 'columns': {"
    "'age': {'type': 'numeric', 'center': 30, 'scale': 10},"
    "'band': {'type': 'bucketized', 'column': 'age', 'boundaries': [0, 1]},"
    "'city': {'type': 'vocabulary', 'vocabulary_file': 'cities', 'num_oov_buckets': 1},"
    "'level': {'type': 'identity', 'num_buckets': 3},"
    "'vector': {'type': 'embedding', 'column': 'city', 'dimension': 2, 'initializer': {'uniform': "
    "[5, 5]}}},"
    "'outputs': {'deep': {'type': 'dense', 'columns': ['age', 'vector']},"
    "'ids': {'type': 'ids', 'columns': ['band', 'city', 'level']}}}";

enum { ROWS = 5 };
static const char *const *const NAMES = FC_LIST("level", "city", "age");
static const char *const *const COLUMNS[] = {FC_LIST("0", "1", "7", "2", "9"),
                                             FC_LIST("Rome", "Oslo", "Oslo", "Bonn", "Rome"),
                                             FC_LIST("20", "", "35", "45", "x")};

static fc_model model;

static void compile_model(void) {
    compile_from_memory(&model, SPEC, FC_LIST("cities", "Oslo\nRome\n"));
}

static void free_model(void) {
    fc_model_free(&model);
}

typedef struct {
    fc_program program;
    memory_rows rows;
    fc_frame frame;
    fc_window window;
} evaluation;

/* `output` is NULL for all. */
static void start(evaluation *self, const char *output) {
    fc_text name = fc_text_of(output != NULL ? output : "");
    select_outputs(&self->program, &model, FC_TO_RUN, (fc_names){&name, output != NULL});
    self->rows = (memory_rows){&self->program, NAMES, COLUMNS};
    self->frame = frame_of(&self->rows, ROWS);
    self->window = (fc_window){&self->program};
}

static bool evaluate(evaluation *self, uint64_t rows, uint64_t errors) {
    return fc_evaluate(&self->window, &self->frame, 0, (fc_budget){rows, errors}, &(fc_error){0}) ==
           FC_OK;
}

static bool holds(const evaluation *self, size_t output, const void *wanted, size_t bytes) {
    const fc_block *block = &self->window.shares->blocks[output];
    return block->count * fc_dtype_size(self->program.outputs[output]->dtype) == bytes &&
           memcmp(block->values, wanted, bytes) == 0;
}

static void end(evaluation *self) {
    fc_window_free(&self->window);
    fc_program_free(&self->program);
}

static const float DEEP_OF_ALL[] = {-1, 5, 5, 1.5F, 5, 5};
static const int64_t IDS[] = {0, 1, 0, 2, 2, 2};
/* Without `level`, the third row is good too. */
static const float DEEP_ALONE[] = {-1, 5, 5, 0.5F, 5, 5, 1.5F, 5, 5};

START_TEST(every_tensor_leaves_out_the_bad_rows) {
    evaluation run;
    start(&run, NULL);
    ck_assert(evaluate(&run, FC_UNLIMITED, FC_UNLIMITED));
    ck_assert(holds(&run, 0, DEEP_OF_ALL, sizeof DEEP_OF_ALL) && holds(&run, 1, IDS, sizeof IDS));
    const fc_entry *entries = run.window.entries;
    ck_assert(run.window.count == ROWS && entries[0].fault == NULL && entries[3].fault == NULL);
    ck_assert_str_eq(entries[1].fault->code, "missing-value");
    ck_assert_str_eq(entries[1].fault->node, "age");
    ck_assert_str_eq(entries[2].fault->code, "out-of-range");
    ck_assert_str_eq(entries[2].fault->node, "level");
    ck_assert_uint_eq(fc_tally_of(fc_model_column(&model, "city"), &run.window.shares->batch)->oov,
                      1);
    end(&run);
}
END_TEST

START_TEST(a_window_ends_with_its_budget) {
    evaluation run;
    start(&run, NULL);
    ck_assert(evaluate(&run, 1, 0));
    ck_assert(run.window.end == 1 && holds(&run, 1, IDS, sizeof IDS / 2));
    ck_assert(evaluate(&run, FC_UNLIMITED, 1));
    ck_assert(run.window.count == 3 && holds(&run, 1, IDS, sizeof IDS / 2));
    end(&run);
}
END_TEST

/* Returns NULL if a result is wrong. */
static void *select_and_evaluate(void *output) {
    bool is_right = true;
    for (int round = 0; round < 200; round++) {
        evaluation run;
        start(&run, output);
        is_right &= evaluate(&run, FC_UNLIMITED, FC_UNLIMITED) &&
                    (strcmp(output, "ids") == 0 ? holds(&run, 0, IDS, sizeof IDS)
                                                : holds(&run, 0, DEEP_ALONE, sizeof DEEP_ALONE));
        end(&run);
    }
    return is_right ? output : NULL;
}

/* ThreadSanitizer would also see any write to the model. */
START_TEST(one_model_serves_many_programs_and_threads) {
    static char outputs[][8] = {"deep", "ids", "deep", "ids"};
    pthread_t threads[FC_COUNT(outputs)];
    for (size_t i = 0; i < FC_COUNT(outputs); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, select_and_evaluate, outputs[i]), 0);
    for (size_t i = 0; i < FC_COUNT(outputs); i++) {
        void *result = NULL;
        ck_assert_int_eq(pthread_join(threads[i], &result), 0);
        ck_assert_ptr_nonnull(result);
    }
}
END_TEST

START_TEST(a_trace_finds_every_fault_and_holds_back_what_depends_on_one) {
    evaluation run;
    fc_rows rows;
    fc_outcome *outcomes = NULL;
    start(&run, "ids");
    ck_assert_int_eq(fc_trace(&run.window, &run.frame, 4, &rows, &outcomes, &(fc_error){0}), FC_OK);
    const fc_node *age = fc_model_field(&model, "age");
    ck_assert_str_eq(outcomes[fc_slot_of(&run.program, age)].fault->code, "bad-cell");
    ck_assert_ptr_eq(outcomes[fc_slot_of(&run.program, fc_model_column(&model, "band"))].waits_on,
                     age);
    ck_assert_ptr_nonnull(
        outcomes[fc_slot_of(&run.program, fc_model_column(&model, "level"))].fault);
    ck_assert_int_eq(fc_value_of(fc_model_column(&model, "city"), &rows.batch)->integers[0], 1);
    ck_assert_ptr_eq(outcomes[run.program.step_count].waits_on, age);
    end(&run);
}
END_TEST

START_TEST(only_a_fit_takes_what_awaits_one) {
    fc_model_free(&model);
    compile_from_memory(&model,
                        "{'version': 1, 'columns': {'age': {'type': 'numeric', 'fit': {'fill': "
                        "'mean'}}, 'city': {'type': 'vocabulary', 'oov': 'error', 'fit': {}}}, "
                        "'outputs': {'x': {'type': 'sparse', 'columns': ['age', 'city']}}}",
                        NULL);
    evaluation run = {.rows = {&run.program, NAMES, COLUMNS}, .window = {&run.program}};
    fc_error error;
    ck_assert_int_eq(fc_program_start(&run.program, &model, FC_TO_RUN, &error), FC_OK);
    ck_assert_int_eq(fc_program_add_outputs(&run.program, (fc_names){0}, &error), FC_BAD_SPEC);
    fc_program_free(&run.program);
    select_outputs(&run.program, &model, FC_TO_FIT, (fc_names){0});
    run.frame = frame_of(&run.rows, ROWS);
    ck_assert(evaluate(&run, FC_UNLIMITED, FC_UNLIMITED));
    /* The missing age will be filled and the words known, but "x" will never be a number. */
    ck_assert(run.window.shares->batch.rows == ROWS - 1 && run.window.entries[4].fault != NULL);
    end(&run);
}
END_TEST

void add_model_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, compile_model, free_model);
    tcase_add_test(tests, every_tensor_leaves_out_the_bad_rows);
    tcase_add_test(tests, a_window_ends_with_its_budget);
    tcase_add_test(tests, one_model_serves_many_programs_and_threads);
    tcase_add_test(tests, a_trace_finds_every_fault_and_holds_back_what_depends_on_one);
    tcase_add_test(tests, only_a_fit_takes_what_awaits_one);
}
