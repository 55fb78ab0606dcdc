#include "tensor/value.h"

#include "base/digits.h"

const char *const FC_KIND_NAMES[] = {"string", "int64", "float32", "float64", NULL};

size_t fc_value_count_missing(const fc_value *value) {
    size_t count = 0;
    for (size_t i = 0; i < value->count; i++)
        count += fc_value_is_missing(value, i);
    return count;
}

size_t fc_value_count_empty_lists(const fc_value *value, size_t rows) {
    size_t count = 0;
    for (size_t row = 0; value->offsets != NULL && row < rows; row++)
        count += fc_value_length(value, row) == 0;
    return count;
}

size_t fc_value_row_of(const fc_value *value, size_t rows, size_t item) {
    if (value->offsets == NULL)
        return item / value->stride;
    size_t low = 0;
    size_t high = rows;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (value->offsets[middle] <= item)
            low = middle;
        else
            high = middle;
    }
    return low;
}

char *fc_value_show(const fc_value *value, size_t item, char out[96]) {
    if (value->kind == FC_KIND_TEXT)
        return fc_text_show(value->texts[item], true, out, 96);
    char *end = value->kind == FC_KIND_INT64     ? fc_print_int64(out, value->integers[item])
                : value->kind == FC_KIND_FLOAT32 ? fc_print_float32(out, value->floats[item])
                                                 : fc_print_float64(out, value->doubles[item]);
    *end = '\0';
    return out;
}
