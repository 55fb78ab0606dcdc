/* featcol.h, as a server uses it. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/request.h"
#include "unit.h"

static featcol_model *model;
static featcol_session *session;
static const featcol_result *result;
static featcol_error error;

static void open_session(void) {
    ck_assert_int_eq(open_request_model(&model, &error), FEATCOL_OK);
    ck_assert_int_eq(featcol_session_open(model, NULL, 0, &session, &error), FEATCOL_OK);
    ck_assert_int_eq(featcol_session_bind(session, REQUEST_NAMES, REQUEST_NAME_COUNT, &error),
                     FEATCOL_OK);
}

static void close_session(void) {
    featcol_session_close(session);
    featcol_model_close(model);
}

static void expect_failure(featcol_status status, featcol_status wanted, const char *mention) {
    ck_assert_int_eq(status, wanted);
    ck_assert_int_eq(error.status, wanted);
    ck_assert_msg(strstr(error.message, mention) != NULL, "%s", error.message);
}

/* REQUEST with another column in one place. */
static featcol_status transform_with(size_t place, featcol_column column) {
    featcol_column columns[REQUEST_NAME_COUNT];
    memcpy(columns, REQUEST, sizeof columns);
    columns[place] = column;
    return featcol_transform(session, columns, &result, &error);
}

START_TEST(a_bad_candidate_does_not_fail_the_others) {
    ck_assert_int_eq(featcol_transform(session, REQUEST, &result, &error), FEATCOL_OK);
    ck_assert(answers_request(result));
    ck_assert_str_eq(result->rows[2].code, "out-of-range");
    ck_assert_str_eq(result->rows[0].reason, "");
    ck_assert_str_eq(result->warnings, "");
}
END_TEST

START_TEST(shapes_and_inputs_are_known_before_any_row) {
    const featcol_tensor *dense = featcol_result_tensor(featcol_session_result(session), "dense");
    ck_assert(dense->type == FEATCOL_FLOAT32 && dense->rank == 2);
    ck_assert(dense->shape[0] == 0 && dense->shape[1] == 2);
    size_t count = 0;
    const featcol_input *inputs = featcol_model_inputs(model, &count);
    ck_assert_uint_eq(count, REQUEST_NAME_COUNT);
    for (size_t i = 0; i < count; i++)
        ck_assert(inputs[i].is_list == (strcmp(inputs[i].name, "tags") == 0));
}
END_TEST

START_TEST(a_session_needs_only_what_its_outputs_read) {
    featcol_session_close(session);
    ck_assert_int_eq(featcol_session_open(model, (const char *[]){"ids"}, 1, &session, NULL),
                     FEATCOL_OK);
    expect_failure(featcol_transform(session, REQUEST, &result, &error), FEATCOL_BAD_USAGE,
                   "featcol_session_bind");
    expect_failure(featcol_session_bind(session, REQUEST_NAMES, 1, &error), FEATCOL_BAD_DATA,
                   "no name \"city\"");
    ck_assert_int_eq(featcol_session_bind(session, REQUEST_NAMES, 3, &error), FEATCOL_OK);
    ck_assert(featcol_session_reads(session, 1) && !featcol_session_reads(session, 2));
    ck_assert_int_eq(transform_with(2, (featcol_column){.length = REQUEST_ROWS}), FEATCOL_OK);
    ck_assert(result->tensor_count == 1 && result->bad_count == 0 &&
              result->tensors->shape[0] == REQUEST_ROWS);
}
END_TEST

START_TEST(wrong_columns_fail_the_call_and_leave_the_session_usable) {
    expect_failure(transform_with(2, (featcol_column){FEATCOL_NOTHING, 3}), FEATCOL_BAD_DATA,
                   "\"age\" has 3");
    ck_assert_ptr_null(result);
    expect_failure(transform_with(2, (featcol_column){FEATCOL_INT8, 4}), FEATCOL_BAD_USAGE, "NULL");
    expect_failure(transform_with(2, (featcol_column){(featcol_type)31, 4}), FEATCOL_BAD_USAGE,
                   "type 31");
    ck_assert_int_eq(transform_with(3, (featcol_column){FEATCOL_INT8, 4, "\1\2",
                                                        .offsets = (size_t[]){0, 9, 1, 1, 2}}),
                     FEATCOL_OK);
    ck_assert(result->bad_count == 2 && strstr(result->rows[0].reason, "offsets") != NULL);
    ck_assert_int_eq(featcol_transform(session, REQUEST, &result, &error), FEATCOL_OK);
    ck_assert(answers_request(result));
}
END_TEST

START_TEST(what_cannot_be_opened_says_why) {
    featcol_model *other = model;
    expect_failure(featcol_model_open("no/such/folder", &other, &error), FEATCOL_SYSTEM,
                   "no/such/folder");
    ck_assert(other == NULL && error.system_code == ENOENT);
    const char spec[] =
        "{\"version\": 1,\n\"columns\": {\"a\": {\"type\": \"nmeric\"}}, \"outputs\": {}}";
    expect_failure(
        featcol_model_from_memory((featcol_text){spec, sizeof spec - 1}, NULL, 0, &other, &error),
        FEATCOL_BAD_SPEC, "<spec>:2:");
    ck_assert(strstr(error.message, "nmeric") != NULL &&
              strstr(error.message, "\"outputs\" is empty") != NULL);
    featcol_session *none = session;
    expect_failure(featcol_session_open(model, (const char *[]){"idz"}, 1, &none, &error),
                   FEATCOL_BAD_USAGE, "\"ids\"");
    ck_assert_ptr_null(none);
}
END_TEST

START_TEST(a_word_with_blanks_is_warned_of_once) {
    featcol_column padded = {FEATCOL_STRING, 1, (const char *[]){"7 "}};
    featcol_session_close(session);
    featcol_model_close(model);
    const char spec[] = "{\"version\": 1, \"columns\": {\"a\": {\"type\": \"hash_bucket\", "
                        "\"hash_bucket_size\": 9}},"
                        "\"outputs\": {\"x\": {\"type\": \"ids\", \"columns\": [\"a\"]}}}";
    ck_assert(
        !featcol_model_from_memory((featcol_text){spec, sizeof spec - 1}, NULL, 0, &model, NULL));
    ck_assert(!featcol_session_open(model, NULL, 0, &session, NULL));
    ck_assert(!featcol_session_bind(session, (const char *[]){"a"}, 1, NULL));
    for (int call = 0; call < 2; call++) {
        ck_assert(!featcol_transform(session, &padded, &result, NULL));
        ck_assert((strstr(result->warnings, "blanks") != NULL) == (call == 0));
    }
}
END_TEST

/* A copy that ends where memory that cannot be read begins. */
static const void *before_a_gap(const void *bytes, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return memcpy(pages + page - size, bytes, size);
}

START_TEST(nothing_is_read_past_a_buffer) {
    static const char DIGITS[] = "7777777777777777777777777777777777777777";
    for (size_t size = 0; size < sizeof DIGITS; size++) {
        featcol_text text = {before_a_gap(DIGITS, size), size};
        featcol_value item = {FEATCOL_IS_TEXT, .as.text = text};
        for (size_t place = 0; place < REQUEST_NAME_COUNT; place++) {
            ck_assert(!transform_with(
                place, (featcol_column){FEATCOL_TEXT, 1, before_a_gap(&text, sizeof text)}));
            ck_assert(!transform_with(place, (featcol_column){FEATCOL_VALUE, 1,
                                                              before_a_gap(&item, sizeof item),
                                                              .offsets = (size_t[]){0, 1}}));
        }
    }
    ck_assert(
        !transform_with(0, (featcol_column){FEATCOL_INT64, 1, before_a_gap(&(int64_t){7}, 8)}));
    ck_assert(answers_request(result));
}
END_TEST

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    (void)stream;
    request_as_arrow(schema, &(struct ArrowArray){0});
    return 0;
}

/* Two batches, the end, and then a failure. */
static int give_batch(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    int call = (*(int *)stream->private_data)++;
    request_as_arrow(&(struct ArrowSchema){0}, batch);
    batch->release = call < 2 ? batch->release : NULL;
    return call < 3 ? 0 : EIO;
}

static const char *give_reason(struct ArrowArrayStream *stream) {
    (void)stream;
    return "the bucket is gone";
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream->release = NULL;
}

START_TEST(arrow_gives_what_columns_give) {
    struct ArrowArrayStream stream = {give_schema, give_batch, give_reason, release_stream,
                                      &(int){0}};
    for (int call = 0; call < 3; call++) {
        ck_assert_int_eq(featcol_transform_next(session, &stream, &result, &error), FEATCOL_OK);
        ck_assert(call < 2 ? answers_request(result) : result == NULL);
    }
    expect_failure(featcol_transform_next(session, &stream, &result, &error), FEATCOL_SYSTEM,
                   "the bucket is gone");
    struct ArrowSchema schema;
    struct ArrowArray batch;
    request_as_arrow(&schema, &batch);
    batch.length++;
    expect_failure(featcol_transform_arrow(session, &schema, &batch, &result, &error),
                   FEATCOL_BAD_DATA, "shorter");
    batch.release(&batch);
    expect_failure(featcol_transform_arrow(session, &schema, &batch, &result, &error),
                   FEATCOL_BAD_USAGE, "released");
}
END_TEST

static void *serve(void *shared) {
    featcol_session *own = NULL;
    const featcol_result *answer = NULL;
    bool ok = !featcol_session_open(shared, NULL, 0, &own, NULL) &&
              !featcol_session_bind(own, REQUEST_NAMES, REQUEST_NAME_COUNT, NULL);
    for (int call = 0; ok && call < 300; call++)
        ok = !featcol_transform(own, REQUEST, &answer, NULL) && answers_request(answer);
    featcol_session_close(own);
    return ok ? shared : NULL;
}

START_TEST(a_request_is_joined_to_a_table_from_memory) {
    const char spec[] =
        "{\"version\": 1, \"joins\": {\"m\": {\"file\": \"m.csv\", \"key\": \"id\"}},"
        "\"columns\": {\"y\": {\"type\": \"numeric\", \"key\": \"m.year\", \"fill\": -1}},"
        "\"outputs\": {\"x\": {\"type\": \"dense\", \"columns\": [\"y\"]}}}";
    const char rows[] = "id,year\n10,1990\n20,2001\n";
    const featcol_file table = {"m.csv", {rows, sizeof rows - 1}};
    close_session();
    ck_assert_int_eq(
        featcol_model_from_memory((featcol_text){spec, sizeof spec - 1}, &table, 1, &model, &error),
        FEATCOL_OK);
    ck_assert_int_eq(featcol_session_open(model, NULL, 0, &session, &error), FEATCOL_OK);
    ck_assert_int_eq(featcol_session_bind(session, (const char *[]){"id"}, 1, &error), FEATCOL_OK);
    const featcol_column ids = {FEATCOL_INT64, 3, (int64_t[]){20, 99, 10}};
    ck_assert_int_eq(featcol_transform(session, &ids, &result, &error), FEATCOL_OK);
    const float *years = result->tensors->data;
    ck_assert(years[0] == 2001 && years[1] == -1 && years[2] == 1990);
}
END_TEST

START_TEST(many_threads_share_a_model) {
    pthread_t threads[16];
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, serve, model), 0);
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++) {
        void *served = NULL;
        ck_assert(pthread_join(threads[i], &served) == 0 && served == model);
    }
}
END_TEST

void add_library_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_session, close_session);
    tcase_add_test(tests, a_bad_candidate_does_not_fail_the_others);
    tcase_add_test(tests, shapes_and_inputs_are_known_before_any_row);
    tcase_add_test(tests, a_session_needs_only_what_its_outputs_read);
    tcase_add_test(tests, wrong_columns_fail_the_call_and_leave_the_session_usable);
    tcase_add_test(tests, what_cannot_be_opened_says_why);
    tcase_add_test(tests, a_word_with_blanks_is_warned_of_once);
    tcase_add_test(tests, nothing_is_read_past_a_buffer);
    tcase_add_test(tests, arrow_gives_what_columns_give);
    tcase_add_test(tests, a_request_is_joined_to_a_table_from_memory);
    tcase_add_test(tests, many_threads_share_a_model);
}
