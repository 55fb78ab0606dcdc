/* The spec compiler, and whatever models come out of it. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_run((fc_text){(const char *)data, size}, fc_text_of(FUZZ_ROWS), 1);
    return 0;
}
