#include <stdlib.h>

#include "unit.h"

/* Only against hangs: the tests also run under sanitizers and emulation. */
enum { TIMEOUT_SECONDS = 300 };

static Suite *suite_of(const char *name, void (*add_tests)(TCase *)) {
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    return suite;
}

int main(void) {
    SRunner *runner = srunner_create(suite_of("base", add_base_tests));
    srunner_add_suite(runner, suite_of("engine", add_engine_tests));
    srunner_add_suite(runner, suite_of("numbers", add_numbers_tests));
    srunner_add_suite(runner, suite_of("scan", add_scan_tests));
    srunner_add_suite(runner, suite_of("model", add_model_tests));
    srunner_add_suite(runner, suite_of("library", add_library_tests));
    srunner_add_suite(runner, suite_of("stage", add_stage_tests));
    srunner_add_suite(runner, suite_of("stats", add_stats_tests));
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
