/* The reader, from bytes to tensors. The input's last two bytes choose a dialect and a chunk size.
 */
#include "fuzz.h"

static const char *const INPUTS[] = {
    "",
    "\"trim\": false, \"skip_empty_rows\": false",
    "\"quote\": false, \"comment\": \"#\", \"na_values\": [\"?\"]",
    "\"header\": false, \"names\": [\"age\", \"city\", \"price\"], \"comment\": \"//\"",
    "\"names\": [\"age\", \"city\", \"price\"], \"skip_lines\": 1",
    "\"decimal\": \",\", \"thousands\": \".\"",
    "\"encoding\": \"utf-16le\"",
    "\"encoding\": \"bytes\", \"delimiter\": \" \"",
    "\"delimiter\": \"whitespace\", \"escape\": \"\\\\\", \"pad_rows\": true",
    "\"delimiter\": \",,\", \"quote\": \"'\", \"pad_rows\": true",
    "\"escape\": \"\\\\\"",
};

static const char *const FIELDS[] = {
    "",
    "\"city\": {\"separator\": \"|\", \"lower\": true, \"normalize\": \"nfkc\"}, \"age\": "
    "{\"base\": 16}",
    "\"city\": {\"separator\": \"\"}, \"price\": {\"dtype\": \"time\"}, \"age\": {\"dtype\": "
    "\"int64\"}",
    "\"city\": {\"separator\": \" \", \"shape\": [2]}, \"price\": {\"format\": \"%y%m%d %S.%f\"}",
    "\"city\": {\"list\": true, \"default\": [\"a\", \"b\"]}, \"price\": {\"unit\": \"$\"}",
    "\"city\": {\"list\": true, \"shape\": [2, 2]}, \"price\": {\"list\": true, \"shape\": [2]}",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    size_t choice = data[size - 1];
    fc_buffer spec = {0};
    fc_buffer_format(&spec,
                     "{\"version\": 1, \"input\": {%s}, \"fields\": {%s}, \"columns\": {"
                     "\"{age,price}\": {\"type\": \"numeric\", \"fill\": \"nan\"},"
                     "\"city\": {\"type\": \"hash_bucket\", \"hash_bucket_size\": 100003}},"
                     "\"outputs\": {\"x\": {\"type\": \"sparse\", \"columns\": [\"age\", "
                     "\"price\", \"city\"]}}}",
                     INPUTS[choice % FC_COUNT(INPUTS)],
                     FIELDS[choice / FC_COUNT(INPUTS) % FC_COUNT(FIELDS)]);
    fuzz_run(fc_buffer_text(&spec), (fc_text){(const char *)data, size - 2},
             1 + (size_t)data[size - 2]);
    fc_buffer_free(&spec);
    return 0;
}
