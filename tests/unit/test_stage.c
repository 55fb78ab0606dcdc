/* Results appear whole or not at all. Each test works in a folder of its own. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/listing.h"
#include "sink/stage/stage.h"
#include "unit.h"

static char folder[32];
static fc_stage stage;
static fc_error error;

static void enter_folder(void) {
    stage = (fc_stage)FC_STAGE_INIT;
    stpcpy(folder, "/tmp/featcol-stage-XXXXXX");
    ck_assert(mkdtemp(folder) != NULL && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void leave_folder(void) {
    fc_stage_close(&stage);
    ck_assert(chdir("/") == 0 && nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}

static void complete(fc_file *file, const char *contents) {
    ck_assert(fc_file_write(file, contents, strlen(contents), &error) == FC_OK &&
              fc_file_close(file, &error) == FC_OK);
}

static void stage_file(const char *path, const char *contents) {
    fc_file file = {0};
    ck_assert_int_eq(fc_stage_file(&stage, path, &file, &error), FC_OK);
    complete(&file, contents);
}

static fc_status unless_precious(const char *path, fc_error *why) {
    char precious[PATH_MAX];
    bool is_free = fc_join_path(precious, path, "precious") == 0 && access(precious, F_OK) != 0;
    return is_free ? FC_OK : fc_fail(why, FC_BAD_USAGE, "it is precious");
}

static void stage_folder(const char *member, const char *contents) {
    fc_folder *staged = NULL;
    fc_file file = {0};
    ck_assert_int_eq(fc_stage_folder(&stage, "out", unless_precious, &staged, &error), FC_OK);
    ck_assert_int_eq(fc_stage_member(&stage, staged, member, &file, &error), FC_OK);
    complete(&file, contents);
}

static void start_again(void) {
    fc_stage_close(&stage);
    stage = (fc_stage)FC_STAGE_INIT;
}

static void publish(void) {
    ck_assert_int_eq(fc_stage_publish(&stage, &error), FC_OK);
    start_again();
}

static bool reads(const char *path, const char *wanted) {
    fc_buffer contents = {0};
    bool is_same =
        fc_read_file(path, 100, &contents) == 0 && strcmp(fc_buffer_string(&contents), wanted) == 0;
    fc_buffer_free(&contents);
    return is_same;
}

static size_t count_entries(const char *path) {
    size_t count = 0;
    fc_listing entry;
    for (fc_listing_open(&entry, path); fc_listing_next(&entry);)
        count++;
    ck_assert_int_eq(fc_listing_close(&entry), 0);
    return count;
}

START_TEST(results_appear_together_when_they_are_published) {
    stage_file("file", "old");
    stage_folder("share/a", "old");
    ck_assert(access("file", F_OK) != 0 && access("out", F_OK) != 0);
    publish();
    stage_file("file", "new");
    stage_folder("b", "new");
    ck_assert(reads("file", "old") && reads("out/share/a", "old"));
    publish();
    ck_assert(reads("file", "new") && reads("out/b", "new"));
    ck_assert(count_entries(".") == 2 && count_entries("out") == 1);
}
END_TEST

START_TEST(what_is_not_published_leaves_no_trace) {
    stage_file("file", "old");
    publish();
    stage_file("file", "new");
    stage_folder("a", "new");
    start_again();
    ck_assert(reads("file", "old") && count_entries(".") == 1);
}
END_TEST

START_TEST(an_input_is_not_replaced_under_any_name) {
    stage_file("input", "rows");
    publish();
    ck_assert(symlink("input", "link") == 0 && fc_stage_protect(&stage, "input", &error) == FC_OK);
    for (const char *const *path = (const char *[]){"input", "./input", "link", NULL}; *path;
         path++)
        ck_assert_int_eq(fc_stage_file(&stage, *path, &(fc_file){0}, &error), FC_BAD_USAGE);
}
END_TEST

START_TEST(a_folder_that_has_become_precious_stops_every_result) {
    stage_folder("a", "old");
    publish();
    stage_file("file", "new");
    stage_folder("a", "new");
    ck_assert_int_eq(rename("out/a", "out/precious"), 0);
    ck_assert_int_eq(fc_stage_publish(&stage, &error), FC_BAD_USAGE);
    start_again();
    ck_assert(reads("out/precious", "old") && count_entries(".") == 1);
}
END_TEST

void add_stage_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_test(tests, results_appear_together_when_they_are_published);
    tcase_add_test(tests, what_is_not_published_leaves_no_trace);
    tcase_add_test(tests, an_input_is_not_replaced_under_any_name);
    tcase_add_test(tests, a_folder_that_has_become_precious_stops_every_result);
}
