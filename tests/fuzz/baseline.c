/* A baseline, against the spec and rows of the stored one. It runs from the top of the tree. */
#include "tool/check/check.h"

#include "fuzz.h"

#define STORED "tests/stored/baseline-1/"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const fc_check_request request = {.specs = {FC_LIST(STORED "spec.json"), 1},
                                      .data = {FC_LIST(STORED "rows.csv"), 1},
                                      .baseline = path_of_text((fc_text){(const char *)data, size}),
                                      .job = {.threads = 1}};
    fc_check_report page = {&FC_HTML_REPORT}, report = {&FC_JSON_REPORT, &page};
    fc_status verdict = FC_OK;
    fc_error error = {0};
    const fc_status status = fc_check(&request, &report, &verdict, &error);
    fuzz_expect(status != FC_SYSTEM && verdict <= FC_BAD_USAGE, error.message);
    fc_check_report_free(&report);
    fc_check_report_free(&page);
    return 0;
}
