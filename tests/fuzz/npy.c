/* The .npy reader: the header alone, and then the file as an embedding's table. */
#include "tensor/npy.h"

#include <stdlib.h>

#include "fuzz.h"

static void check_round_trip(const fc_npy_header *header) {
    char written[FC_NPY_HEADER_BYTES];
    fc_npy_header again;
    size_t size = fc_npy_write_header(header->dtype, &header->shape, written);
    if (fc_npy_read_header((fc_text){written, size}, &again) != NULL || again.data_offset != size ||
        again.dtype != header->dtype || !fc_shape_equal(&again.shape, &header->shape))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fc_text file = {(const char *)data, size};
    fc_npy_header header;
    if (fc_npy_read_header(file, &header) != NULL)
        return 0;
    check_round_trip(&header);
    fc_buffer spec = {0};
    fc_buffer_format(
        &spec,
        "{\"version\": 1, \"columns\": {\"s\": {\"type\": \"hash_bucket\", \"hash_bucket_size\": "
        "3},"
        "\"e\": {\"type\": \"embedding\", \"column\": \"s\", \"dimension\": 2, \"max_norm\": 1,"
        "\"weights\": \"%s\"}}, \"outputs\": {\"o\": {\"type\": \"dense\", \"columns\": [\"e\"]}}}",
        path_of_text(file));
    fuzz_run(fc_buffer_text(&spec), fc_text_of(FUZZ_ROWS), 1);
    fc_buffer_free(&spec);
    return 0;
}
