/* init, whose spec must compile. The input's last byte chooses the options. */
#include "tool/init/init.h"

#include "fuzz.h"

/* That is for files far wider than these. Further on, a message may quote any words of the file. */
static bool blames_draft(const fc_error *error) {
    return fc_text_starts_with(fc_text_of(error->message), fc_text_of("no valid spec"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 1)
        return 0;
    unsigned choice = data[size - 1];
    fc_init_options options = {path_of_text((fc_text){(const char *)data, size - 1}),
                               .label = choice / 9 % 2 == 1 ? "age" : NULL,
                               .overrides.header = FC_LIST("yes", "no")[choice % 3],
                               .words = choice / 18 % 4 == 1 ? "age" : NULL,
                               .numbers = choice / 18 % 4 == 2 ? "city" : NULL,
                               .skips_errors = choice / 72 % 2 == 1,
                               .dates = (fc_date_order)(choice / 3 % 3)};
    fc_draft draft = {0};

    fc_error error = {0};
    fc_status status = fc_init(&options, &draft, &error);
    fuzz_expect(status == FC_OK || status == FC_BAD_DATA || status == FC_BAD_USAGE, error.message);
    fuzz_expect(status == FC_OK || !blames_draft(&error), error.message);

    fc_draft_free(&draft);
    return 0;
}
