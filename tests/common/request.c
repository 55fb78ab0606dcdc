#include "common/request.h"

#include <string.h>

static const char SPEC[] =
    "{\"version\": 1, \"fields\": {\"city\": {\"normalize\": \"nfc\", \"lower\": true},"
    "\"age\": {\"na_values\": [\"-999\"], \"default\": 30}, \"tags\": {\"separator\": \"|\"},"
    "\"seen\": {\"dtype\": \"time\"}}, \"columns\": {"
    "\"user\": {\"type\": \"vocabulary\", \"vocabulary_list\": [\"5\", \"7\"]},"
    "\"city\": {\"type\": \"vocabulary\", \"vocabulary_file\": \"words/cities\"},"
    "\"age\": {\"type\": \"numeric\"},"
    "\"hour\": {\"type\": \"numeric\", \"key\": \"seen\", \"expr\": \"hour(x)\"},"
    "\"tags\": {\"type\": \"identity\", \"num_buckets\": 10}}, \"outputs\": {"
    "\"ids\": {\"type\": \"ids\", \"columns\": [\"user\", \"city\"]},"
    "\"dense\": {\"type\": \"dense\", \"columns\": [\"age\", \"hour\"]},"
    "\"tags\": {\"type\": \"ragged\", \"columns\": [\"tags\"], \"dtype\": \"int32\"}}}";
static const char CITIES[] = "oslo\nk\xC3\xB6ln\n";

static const double AGES[] = {41, -999, 20, 0.5};
static const int16_t TAGS[] = {1, 2, 3, 99, 4};
static const int64_t SEEN[] = {7200000000, -1, 0, 3600000000};

const char *const REQUEST_NAMES[] = {"user", "City", "age", "tags", "seen"};
const featcol_column REQUEST[] = {
    {FEATCOL_VALUE, 1, &(const featcol_value){FEATCOL_IS_FLOAT64, .as.number = 7}},
    {FEATCOL_STRING, REQUEST_ROWS, (const char *[]){"Oslo", "Ko\xCC\x88ln", "Oslo", "oslo"}},
    {FEATCOL_FLOAT64, REQUEST_ROWS, AGES},
    {FEATCOL_INT16, REQUEST_ROWS, TAGS, .offsets = (const size_t[]){0, 2, 2, 4, 5}},
    {FEATCOL_MICROSECONDS, REQUEST_ROWS, SEEN},
};

featcol_status open_request_model(featcol_model **model, featcol_error *error) {
    return featcol_model_from_memory((featcol_text){SPEC, sizeof SPEC - 1},
                                     &(featcol_file){"words/cities", {CITIES, sizeof CITIES - 1}},
                                     1, model, error);
}

static bool holds(const featcol_result *result, const char *name, const void *data, size_t size) {
    const featcol_tensor *tensor = featcol_result_tensor(result, name);
    return tensor != NULL && tensor->size == size && memcmp(tensor->data, data, size) == 0;
}

#define HOLDS(name, Type, ...)                                                                     \
    holds(result, name, (const Type[]){__VA_ARGS__}, sizeof((const Type[]){__VA_ARGS__}))

bool answers_request(const featcol_result *result) {
    return result->row_count == REQUEST_ROWS && result->bad_count == 1 &&
           result->rows[2].status == FEATCOL_BAD_DATA &&
           strstr(result->rows[2].reason, "99") != NULL && result->rows[3].status == FEATCOL_OK &&
           result->rows[3].place == 2 && result->tensor_count == 4 &&
           HOLDS("ids", int64_t, 1, 0, 1, 1, 1, 0) &&
           HOLDS("dense", float, 41, 2, 30, 23, 0.5F, 1) &&
           HOLDS("tags.offsets", int64_t, 0, 2, 2, 3) && HOLDS("tags.values", int32_t, 1, 2, 4);
}

static void keep_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void keep_array(struct ArrowArray *array) {
    array->release = NULL;
}

void request_as_arrow(struct ArrowSchema *schema, struct ArrowArray *batch) {
    static const int32_t CITY_ENDS[] = {0, 4, 10, 14, 18}, TAG_ENDS[] = {0, 2, 2, 4, 5};
    static const uint8_t USERS[] = {9, 7, 7, 7, 7};
    static const void *buffers[][3] = {{NULL, USERS}, {NULL, CITY_ENDS, "OsloKo\xCC\x88lnOslooslo"},
                                       {NULL, AGES},  {NULL, TAG_ENDS},
                                       {NULL, SEEN},  {NULL, TAGS}};
    static struct ArrowSchema item_type = {"s"}, *item_types[] = {&item_type};
    static struct ArrowSchema types[] = {{"C", "user"},
                                         {"u", "City"},
                                         {"g", "age"},
                                         {"+l", "tags", .n_children = 1, .children = item_types},
                                         {"tsu:Asia/Tokyo", "seen"}};
    static struct ArrowArray items = {5, 0, 0, 2, 0, buffers[5]}, *item_arrays[] = {&items};
    static struct ArrowArray arrays[] = {{4, 0, 1, 2, 0, buffers[0]},
                                         {4, 0, 0, 3, 0, buffers[1]},
                                         {4, 0, 0, 2, 0, buffers[2]},
                                         {4, 0, 0, 2, 1, buffers[3], item_arrays},
                                         {4, 0, 0, 2, 0, buffers[4]}};
    static struct ArrowSchema *type_list[] = {types, types + 1, types + 2, types + 3, types + 4};
    static struct ArrowArray *array_list[] = {arrays, arrays + 1, arrays + 2, arrays + 3,
                                              arrays + 4};
    *schema = (struct ArrowSchema){"+s", .n_children = REQUEST_NAME_COUNT, .children = type_list,
                                   .release = keep_schema};
    *batch = (struct ArrowArray){REQUEST_ROWS, .n_children = REQUEST_NAME_COUNT,
                                 .children = array_list, .release = keep_array};
}
