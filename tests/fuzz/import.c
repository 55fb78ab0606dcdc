/* import. A spec that it prints may lack only the files and normalizers that its user supplies. */
#include "tool/import/import.h"

#include "fuzz.h"

static bool is_left_to_user(const fc_diagnostic *fault) {
    return strcmp(fault->code, "missing-file") == 0 ||
           (strcmp(fault->code, "bad-expr") == 0 && strstr(fault->message, "TODO") != NULL);
}

static void check_compiles(const fc_draft *draft) {
    fc_diagnostics list = {0};
    fc_error error = {0};
    fc_status status = fc_draft_check(draft, &list, &error);
    fuzz_expect(status == FC_OK || status == FC_BAD_SPEC, error.message);
    for (size_t i = 0; i < list.count; i++)
        fuzz_expect(list.items[i].is_warning || is_left_to_user(&list.items[i]),
                    list.items[i].message);
    fc_diagnostics_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fc_text json = {(const char *)data, size};

    fc_import_options options = {path_of_text(json), .lists = size % 4 == 0 ? "tags" : NULL,
                                 .separator = " "};
    fc_draft draft = {0};
    fc_diagnostics faults = {0};
    fc_error error = {0};
    fc_status status = fc_import(&options, &draft, &faults, &error);
    fuzz_expect(status != FC_SYSTEM, error.message);
    fuzz_expect(status == FC_OK || faults.error_count > 0 || error.message[0] != '\0',
                "a failure has no message");
    if (status == FC_OK)
        check_compiles(&draft);
    fc_diagnostics_free(&faults);
    fc_draft_free(&draft);
    return 0;
}
