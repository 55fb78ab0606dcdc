/* The spec compiler, and whatever plans come out of it. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Without a slash, a spec cannot name a file outside its own folder, which does not exist. */
    if (memchr(data, '/', size) == NULL && memmem(data, size, "u002", 4) == NULL)
        fuzz_run((fc_text){(const char *)data, size}, fc_text_of(FUZZ_ROWS), 1);
    return 0;
}
