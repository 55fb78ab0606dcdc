/* The spec compiler, and whatever plans come out of it. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fc_text spec = {(const char *)data, size};
    if (!fuzz_may_hold_slash(spec))
        fuzz_run(spec, fc_text_of(FUZZ_ROWS), 1);
    return 0;
}
