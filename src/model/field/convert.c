/* Typed values that become a field's without passing through its textual steps. */
#include "model/field/parse.h"
#include "model/field/typed.h"

/* The usual values, which need not be printed. */
FC_ALWAYS_INLINE bool convert(const fc_field *field, fc_kind kind, const featcol_value *value,
                              fc_item *item) {
    if (kind == FC_KIND_INT64 && field->is_time && fc_is_time(value)) {
        item->integer = value->as.time.seconds;
        return true;
    }
    if (kind == FC_KIND_INT64)
        return !field->is_time && field->base == 10 && fc_is_whole(value, &item->integer);
    if (value->kind == FEATCOL_IS_INTEGER) {
        item->number = (double)value->as.integer;
        return kind == FC_KIND_FLOAT64 || fabs(item->number) < 0x1p24;
    }
    if (!fc_is_float(value))
        return false;
    item->number = kind == FC_KIND_FLOAT32 ? (float)value->as.number : value->as.number;
    if (kind == FC_KIND_FLOAT32)
        return fc_narrows_as_its_text(value->as.number);
    /* The float32 0.1 is written "0.1", which as a float64 is not the same number. */
    return isfinite(item->number) &&
           (value->kind == FEATCOL_IS_FLOAT64 || fc_is_whole(value, &(int64_t){0}));
}

static bool usual_texts(const featcol_value *values, fc_batch *batch, fc_value *value) {
    const size_t rows = batch->rows;
    size_t bytes = 0;
    for (size_t row = 0; row < rows; row++) {
        if (values[row].kind == FEATCOL_IS_TEXT && values[row].as.text.size <= FC_MAX_RECORD_BYTES)
            bytes += values[row].as.text.size;
        else if (values[row].kind != FEATCOL_IS_NULL)
            return false;
    }
    fc_text *texts = fc_batch_alloc(batch, rows * sizeof *texts + bytes, 1);
    if (texts == NULL)
        return false;
    char *copy = (char *)(texts + rows);
    for (size_t row = 0; row < rows; row++) {
        fc_text text = {values[row].as.text.data,
                        values[row].kind == FEATCOL_IS_TEXT ? values[row].as.text.size : 0};
        texts[row] = (fc_text){copy, text.size};
        /* Blanks are among these bytes, and the others are too rare to matter. */
        if (text.size > 0 && (!fc_copy_is_ascii(copy, text) || text.data[0] <= ' ' ||
                              text.data[text.size - 1] <= ' '))
            return false;
        copy += text.size;
    }
    *value = (fc_value){FC_KIND_TEXT, rows, .texts = texts, .stride = 1};
    return true;
}

FC_ALWAYS_INLINE bool usual_numbers(const fc_field *field, fc_kind kind,
                                    const featcol_value *values, fc_batch *batch, fc_value *value) {
    void *numbers = fc_batch_alloc(batch, batch->rows, fc_kind_size(kind));
    uint8_t *missing = fc_batch_alloc(batch, batch->rows, 1);
    if (numbers == NULL || missing == NULL)
        return false;
    bool has_gaps = false;
    for (size_t row = 0, rows = batch->rows; row < rows; row++) {
        fc_item item = {0};
        if (!convert(field, kind, &values[row], &item)) {
            if (values[row].kind != FEATCOL_IS_NULL && !fc_is_nan(&values[row]))
                return false;
            item = fc_field_fallback(field);
        }
        has_gaps |= missing[row] = item.is_missing;
        fc_store_number(kind, numbers, row, &item);
    }
    *value = (fc_value){kind, batch->rows, .items = numbers, .stride = 1,
                        .missing = has_gaps ? missing : NULL};
    return true;
}

/* Without a branch, since gaps come at random. Returns whether all were usual. */
FC_ALWAYS_INLINE bool store_all(const fc_field *field, fc_kind kind, fc_kind given_kind,
                                const fc_value *given, void *restrict numbers,
                                uint8_t *restrict missing) {
    static const fc_field PLAIN = {.base = 10};
    const fc_item fallback = fc_field_fallback(field);
    const fc_value from = {given_kind, given->count, .items = given->items,
                           .missing = given->missing};
    uint8_t has_others = 0;
    for (size_t i = 0; i < from.count; i++) {
        featcol_value value = {given_kind == FC_KIND_INT64     ? FEATCOL_IS_INTEGER
                               : given_kind == FC_KIND_FLOAT32 ? FEATCOL_IS_FLOAT32
                                                               : FEATCOL_IS_FLOAT64};
        if (given_kind == FC_KIND_INT64)
            value.as.integer = from.integers[i];
        else
            value.as.number = fc_value_number(&from, i);
        fc_item item = {0};
        const uint8_t is_gap = from.missing[i] | fc_is_nan(&value);
        has_others |= !convert(&PLAIN, kind, &value, &item) & !is_gap;
        missing[i] = is_gap & fallback.is_missing;
        if (kind == FC_KIND_INT64)
            item.integer = is_gap ? fallback.integer : item.integer;
        else
            item.number = is_gap ? fallback.number : item.number;
        fc_store_number(kind, numbers, i, &item);
    }
    return !has_others;
}

#define STORE_IF(to, from)                                                                         \
    if (field->node.kind == (to) && given->kind == (from))                                         \
    return store_all(field, to, from, given, numbers, missing)

FC_VECTORISED static bool store_numbers(const fc_field *field, const fc_value *given, void *numbers,
                                        uint8_t *missing) {
    STORE_IF(FC_KIND_INT64, FC_KIND_INT64);
    STORE_IF(FC_KIND_FLOAT32, FC_KIND_INT64);
    STORE_IF(FC_KIND_FLOAT32, FC_KIND_FLOAT32);
    STORE_IF(FC_KIND_FLOAT32, FC_KIND_FLOAT64);
    STORE_IF(FC_KIND_FLOAT64, FC_KIND_INT64);
    STORE_IF(FC_KIND_FLOAT64, FC_KIND_FLOAT64);
    return false;
}

bool fc_value_of_numbers(const fc_field *field, const fc_value *given, fc_batch *batch,
                         fc_value *value) {
    void *numbers = fc_batch_alloc(batch, given->count, fc_kind_size(field->node.kind));
    uint8_t *missing = fc_batch_alloc(batch, given->count, 1);
    if (numbers == NULL || missing == NULL || !store_numbers(field, given, numbers, missing))
        return false;
    *value = fc_value_like(given, field->node.kind, numbers);
    value->missing = memchr(missing, 1, given->count) != NULL ? missing : NULL;
    return true;
}

bool fc_typed_usual_value(const fc_field *field, fc_batch *batch, fc_value *value) {
    if (!fc_takes_values_as_they_are(field))
        return false;
    const featcol_value *values = fc_typed_of(field, 0, batch);
    fc_kind kind = field->node.kind;
    if (kind == FC_KIND_TEXT)
        return usual_texts(values, batch, value);
    return kind == FC_KIND_FLOAT32 ? usual_numbers(field, FC_KIND_FLOAT32, values, batch, value)
                                   : usual_numbers(field, kind, values, batch, value);
}

const char *fc_typed_number(const fc_field *field, const featcol_value *value, fc_batch *batch,
                            fc_item *item) {
    *item = (fc_item){.is_missing = value->kind == FEATCOL_IS_NULL || fc_is_nan(value)};
    int64_t key = field->map.count > 0 && !item->is_missing
                      ? fc_find_by_value(field->map_index, &field->map, value, batch->arena)
                      : -1;
    if (key >= 0)
        *item = field->map_values[key];
    if (key >= 0 || item->is_missing || convert(field, field->node.kind, value, item))
        return NULL;
    if (fc_is_time(value))
        return "is a time; set the field's \"dtype\" to \"time\"";
    if (field->is_time && fc_is_float(value) && !fc_is_exact(value))
        return "is a float too large to be exact; pass an integer, or a float64";
    if (field->node.kind == FC_KIND_INT64 && !field->is_time && fc_is_float(value) &&
        !fc_is_whole(value, &(int64_t){0}))
        return "is a float with a fraction, or too large to be exact; pass an integer, or set "
               "\"dtype\" to \"float64\"";
    fc_field plain = *field;
    plain.dialect = &FC_PLAIN_NUMBERS;
    return fc_parse_counted(&plain, fc_typed_show(value, batch), batch, item);
}
