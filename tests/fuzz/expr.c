/* Expressions, over fields of every kind and shape. */
#include "fuzz.h"
#include "json/writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fc_buffer spec = {0};
    fc_buffer_add(
        &spec,
        "{\"version\": 1, \"fields\": {\"i\": {\"dtype\": \"int64\"},"
        "\"w\": {\"separator\": \"|\"}, \"l\": {\"from\": \"dwell\", \"separator\": \";\"},"
        "\"v\": {\"from\": [\"a\", \"b\"]}, \"t\": {\"dtype\": \"time\"}},"
        "\"columns\": {\"b\": {\"type\": \"bucketized\", \"column\": \"x\", \"boundaries\": [0]},"
        "\"x\": {\"type\": \"numeric\", \"fill\": \"nan\", \"expr\": ");
    fc_json_write_string(&spec, (fc_text){(const char *)data, size});
    fc_buffer_add(&spec, "}}, \"outputs\": {\"o\": {\"type\": \"ragged\", \"columns\": [\"b\"]}}}");
    fuzz_run(fc_buffer_text(&spec), fc_text_of(FUZZ_ROWS), 1);
    fc_buffer_free(&spec);
    return 0;
}
