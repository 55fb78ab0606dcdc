/* Typed columns and Arrow arrays of any type and content, each in a buffer of its exact size. A row
 * must give the same alone as among others. */
#include <stdlib.h>

#include "fuzz.h"
#include "public/featcol.h"

static const char SPEC[] =
    "{'version': 1, 'input': {'decimal': ',', 'na_values': ['-1', 'True', '2,5', '1970-01-01']}, "
    "'fields': {"
    "'w': {'from': 'a', 'normalize': 'nfkc', 'lower': true, 'map': {'1': 'one', 'false': null}},"
    "'f': {'from': 'a', 'map': {'3': 4}}, 'd': {'from': 'a', 'dtype': 'float64', 'default': 1},"
    "'h': {'from': 'a', 'base': 16}, 't': {'from': 'a', 'format': '%Y%m%d'},"
    "'l': {'from': 'a', 'separator': '', 'default': ['x', 'y']},"
    "'n': {'from': 'a', 'separator': ' ', 'dtype': 'int64'}, 'm': {'from': 'a', 'shape': [2, 2]},"
    "'o': {'from': 'a', 'shape': [1]}, 'v': {'from': ['a', 'a']}},"
    "'columns': {'{w,h,l,n}': {'type': 'hash_bucket', 'hash_bucket_size': 99},"
    "'{f,d,t,m,o,v}': {'type': 'numeric', 'fill': 0}}, 'outputs': {"
    "'w': {'type': 'ragged', 'columns': ['w']}, 'h': {'type': 'ragged', 'columns': ['h']},"
    "'l': {'type': 'ragged', 'columns': ['l']}, 'n': {'type': 'sparse', 'columns': ['n']},"
    "'f': {'type': 'dense', 'columns': ['f', 'v']}, 'd': {'type': 'dense', 'columns': ['d', 'o']},"
    "'t': {'type': 'dense', 'columns': ['t']}, 'm': {'type': 'dense', 'columns': ['m']}}}";
static const char *const OUTPUTS[] = {"w", "h", "l", "n", "f", "d", "t", "m"};

enum { MOST_ROWS = 7, MOST_BLOCKS = 4096 };

static fc_text input;
static void *blocks[MOST_BLOCKS];
static size_t block_count;

static size_t take(size_t limit) {
    if (input.size == 0)
        return 0;
    input = fc_text_after(input, 1);
    return (uint8_t)input.data[-1] % limit;
}

static void *block(size_t size) {
    fuzz_expect(block_count < MOST_BLOCKS, "too many blocks");
    return blocks[block_count++] = calloc(size > 0 ? size : 1, 1);
}

static void *take_bytes(size_t size) {
    size_t taken = FC_MIN(size, input.size);
    void *bytes = memcpy(block(size), input.data, taken);
    input = fc_text_after(input, taken);
    return bytes;
}

static featcol_value take_value(int depth) {
    featcol_value value = {(featcol_kind)take(FEATCOL_IS_UNREADABLE + 2)};
    size_t size = take(20);
    if (value.kind == FEATCOL_IS_LIST) {
        featcol_value *items = block((size = depth < 3 ? size % 5 : 0) * sizeof *items);
        for (size_t i = 0; i < size; i++)
            items[i] = take_value(depth + 1);
        value.as.list.items = items;
        value.as.list.count = size;
    } else if (value.kind == FEATCOL_IS_TEXT || value.kind == FEATCOL_IS_DECIMAL ||
               value.kind == FEATCOL_IS_UNREADABLE) {
        value.as.text = (featcol_text){take_bytes(size), size};
    } else {
        memcpy(&value.as, take_bytes(sizeof value.as.time), sizeof value.as.time);
    }
    return value;
}

/* They may run in any direction, but the last is true. */
static int64_t *take_offsets(size_t rows, size_t count) {
    int64_t *offsets = block((rows + 1) * sizeof *offsets);
    for (size_t i = 0; i <= rows; i++)
        offsets[i] = i < rows ? (int64_t)take(count + 3) - 1 : (int64_t)count;
    return offsets;
}

static void take_array(size_t rows, int depth, struct ArrowSchema *schema,
                       struct ArrowArray *array);

static void take_child(int depth, struct ArrowSchema **schema, struct ArrowArray **array) {
    take_array(take(2 * MOST_ROWS), depth + 1, *schema = block(sizeof **schema),
               *array = block(sizeof **array));
}

static void take_array(size_t rows, int depth, struct ArrowSchema *schema,
                       struct ArrowArray *array) {
    static const struct {
        const char *format;
        size_t width;
    } TYPES[] = {{"c", 1},         {"L", 8},
                 {"e", 2},         {"f", 4},
                 {"g", 8},         {"b", 1},
                 {"n", 0},         {"tdD", 4},
                 {"tdm", 8},       {"tsn:", 8},
                 {"tss:UTC", 8},   {"d:38,3", 16},
                 {"d:9,-2,32", 4}, {"d:76,80,256", 32},
                 {"w:3", 3},       {"vu", 16},
                 {"+m", 0},        {"U", 0},
                 {"+L", 0},        {"+w:2", 0}};
    size_t type = take(FC_COUNT(TYPES) - (depth < 3 ? 0 : 2));
    size_t offset = take(3);
    const char *format = TYPES[type].format;
    const void **buffers = block(4 * sizeof *buffers);
    *schema = (struct ArrowSchema){format, "a"};
    *array = (struct ArrowArray){(int64_t)rows, -(int64_t)take(2), (int64_t)offset, 2, 0, buffers};
    buffers[0] = take_bytes((offset + rows + 7) / 8);
    buffers[1] = take_bytes((offset + rows) * TYPES[type].width);
    if (*format == 'U' || *format == 'v') {
        size_t size = take(40);
        buffers[1] = *format == 'U' ? take_offsets(offset + rows, size) : buffers[1];
        buffers[2] = take_bytes(size);
        buffers[3] = memcpy(block(sizeof size), &size, sizeof size);
        array->n_buffers = *format == 'U' ? 3 : 4;
    } else if (*format == '+') {
        schema->n_children = array->n_children = 1;
        take_child(depth, schema->children = block(sizeof(void *)),
                   array->children = block(sizeof(void *)));
        buffers[1] = take_offsets(offset + rows, take(2 * MOST_ROWS));
    } else if (depth < 3 && take(4) == 1) {
        take_child(depth, &schema->dictionary, &array->dictionary);
    }
}

static void keep_schema(struct ArrowSchema *schema) {
    (void)schema;
}

static void keep_array(struct ArrowArray *array) {
    (void)array;
}

/* Appends each row's status to `statuses`, and the tensors' values to `values`. */
static void transform(featcol_session *session, const featcol_value *typed,
                      struct ArrowSchema *type, struct ArrowArray *array, size_t first, size_t rows,
                      fc_buffer *statuses, fc_buffer *values) {
    const featcol_result *result = NULL;
    featcol_status status =
        typed != NULL
            ? featcol_transform(session, &(featcol_column){FEATCOL_VALUE, rows, typed + first},
                                &result, NULL)
            : featcol_transform_arrow(
                  session,
                  &(struct ArrowSchema){"+s", .n_children = 1, .children = &type,
                                        .release = keep_schema},
                  &(struct ArrowArray){(int64_t)rows, 0, (int64_t)first, 0, 1, .children = &array,
                                       .release = keep_array},
                  &result, NULL);
    fuzz_expect(status == FEATCOL_OK || (typed == NULL && status == FEATCOL_BAD_DATA),
                "the call failed");
    for (size_t i = 0; result != NULL && i < result->row_count; i++)
        fc_buffer_add(statuses, result->rows[i].status == FEATCOL_OK ? "+" : "-");
    for (size_t i = 0; result != NULL && i < result->tensor_count; i++) {
        const featcol_tensor *tensor = &result->tensors[i];
        if (strchr(tensor->name, '.') == NULL || strstr(tensor->name, ".values") != NULL ||
            strstr(tensor->name, ".indices") != NULL)
            fc_buffer_append(values, tensor->data, tensor->size);
    }
}

static featcol_session *session_for(size_t output) {
    static featcol_model *model;
    static featcol_session *sessions[FC_COUNT(OUTPUTS)];
    char spec[sizeof SPEC];
    featcol_error error = {0};
    for (size_t i = 0; model == NULL && i < sizeof SPEC; i++)
        spec[i] = (char)(SPEC[i] == '\'' ? '"' : SPEC[i]);
    if (model == NULL)
        fuzz_expect(!featcol_model_from_memory((featcol_text){spec, sizeof SPEC - 1}, NULL, 0,
                                               &model, &error),
                    error.message);
    if (sessions[output] == NULL)
        fuzz_expect(!featcol_session_open(model, &OUTPUTS[output], 1, &sessions[output], &error),
                    error.message);
    fuzz_expect(!featcol_session_bind(sessions[output], FC_LIST("a"), 1, &error), error.message);
    return sessions[output];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = (fc_text){size > 0 ? (const char *)data : "", size};
    featcol_session *session = session_for(take(FC_COUNT(OUTPUTS)));
    size_t rows = take(MOST_ROWS + 1);
    featcol_value *typed = take(2) ? block(rows * sizeof *typed) : NULL;
    struct ArrowSchema type = {0};
    struct ArrowArray array = {0};
    for (size_t i = 0; typed != NULL && i < rows; i++)
        typed[i] = take_value(0);
    if (typed == NULL)
        take_array(rows, 0, &type, &array);
    fc_buffer seen[4] = {0};
    transform(session, typed, &type, &array, 0, rows, &seen[0], &seen[1]);
    for (size_t i = 0; i < rows; i++)
        transform(session, typed, &type, &array, i, 1, &seen[2], &seen[3]);
    for (size_t i = 0; i < 2; i++) {
        fuzz_expect(fc_text_equal(fc_buffer_text(&seen[i]), fc_buffer_text(&seen[i + 2])),
                    "a row depends on the others");
        fc_buffer_free(&seen[i]);
        fc_buffer_free(&seen[i + 2]);
    }
    while (block_count > 0)
        free(blocks[--block_count]);
    return 0;
}
