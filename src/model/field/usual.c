#include "model/field/usual.h"

#include "model/field/parse.h"
#include "model/field/short_decimals.h"
#include "model/field/short_integers.h"

/* So many items tell which way is worth trying. */
enum { SAMPLED_ITEMS = 8 };

/* Returns whether all were short integers, or empty. */
FC_ALWAYS_INLINE bool store_integers_as(fc_kind kind, const fc_item fallback,
                                        const int32_t *restrict read, const fc_numbers *made) {
    /* Above this, the slow way is taken so that rounding is noticed. */
    const int32_t largest = kind == FC_KIND_FLOAT32 ? 1 << 24 : INT32_MAX;
    const int64_t integer = fallback.integer;
    const double number = fallback.number;
    const bool lacks_default = fallback.is_missing;
    void *restrict numbers = made->numbers;
    uint8_t *restrict missing = made->missing;
    int32_t others = 0;
    for (size_t i = 0, count = made->count; i < count; i++) {
        bool is_empty = read[i] == FC_SHORT_EMPTY;
        others |= (read[i] == FC_SHORT_OTHER) | (read[i] > largest);
        missing[i] = is_empty & lacks_default;
        if (kind == FC_KIND_INT64)
            ((int64_t *)numbers)[i] = is_empty ? integer : read[i];
        else if (kind == FC_KIND_FLOAT32)
            ((float *)numbers)[i] = is_empty ? (float)number : (float)read[i];
        else
            ((double *)numbers)[i] = is_empty ? number : read[i];
    }
    return others == 0;
}

FC_VECTORISED static bool store_integers(const fc_field *field, const int32_t *read,
                                         const fc_numbers *made) {
    const fc_kind kind = field->node.kind;
    const fc_item fallback = fc_field_fallback(field);
    return kind == FC_KIND_INT64     ? store_integers_as(FC_KIND_INT64, fallback, read, made)
           : kind == FC_KIND_FLOAT32 ? store_integers_as(FC_KIND_FLOAT32, fallback, read, made)
                                     : store_integers_as(FC_KIND_FLOAT64, fallback, read, made);
}

static bool parse_integers(const fc_field *field, fc_simd simd, const fc_numbers *made) {
    int32_t read[FC_USUAL_ITEMS];
    const size_t sampled = FC_MIN(made->count, SAMPLED_ITEMS);
    bool has_others = false;
    fc_parse_short_integers(simd, made->texts, sampled, read);
    for (size_t i = 0; i < sampled; i++)
        has_others |= read[i] == FC_SHORT_OTHER;
    if (has_others)
        return false;
    fc_parse_short_integers(simd, made->texts + sampled, made->count - sampled, read + sampled);
    return store_integers(field, read, made);
}

/* Marks with OTHER, for now, the items that it leaves. Returns whether there are any. */
enum { OTHER = 2 };

FC_ALWAYS_INLINE bool store_floats_as(fc_kind kind, const fc_item fallback,
                                      const double *restrict read, const fc_numbers *made) {
    const double filler = fallback.number;
    const int64_t lacks_default = fallback.is_missing;
    void *restrict numbers = made->numbers;
    uint8_t *restrict missing = made->missing;
    int64_t marks = 0;
    for (size_t i = 0, count = made->count; i < count; i++) {
        bool is_read = kind == FC_KIND_FLOAT32 ? fc_narrows_as_its_text(read[i]) : !isnan(read[i]);
        int64_t mark = read[i] == FC_EMPTY_DECIMAL ? lacks_default : is_read ? 0 : OTHER;
        double number = fabs(read[i]) < INFINITY ? read[i] : filler;
        marks |= mark;
        missing[i] = (uint8_t)mark;
        if (kind == FC_KIND_FLOAT32)
            ((float *)numbers)[i] = (float)number;
        else
            ((double *)numbers)[i] = number;
    }
    return marks & OTHER;
}

FC_VECTORISED static bool store_floats(const fc_field *field, const double *read,
                                       const fc_numbers *made) {
    return field->node.kind == FC_KIND_FLOAT32
               ? store_floats_as(FC_KIND_FLOAT32, fc_field_fallback(field), read, made)
               : store_floats_as(FC_KIND_FLOAT64, fc_field_fallback(field), read, made);
}

/* "12.0" is an integer, but ".0" is not. With so few digits, no fraction is lost in a double. */
static bool store_wholes(const fc_field *field, const double *read, const fc_numbers *made) {
    const fc_item fallback = fc_field_fallback(field);
    bool has_others = false;
    for (size_t i = 0; i < made->count; i++) {
        const char *text = made->texts[i].data;
        int64_t whole = fabs(read[i]) < INFINITY ? (int64_t)read[i] : fallback.integer;
        bool is_read = (double)whole == read[i] && fc_is_digit(text[text[0] == '-']);
        ((int64_t *)made->numbers)[i] = whole;
        made->missing[i] = read[i] == FC_EMPTY_DECIMAL ? fallback.is_missing : is_read ? 0 : OTHER;
        has_others |= made->missing[i] == OTHER;
    }
    return has_others;
}

/* Lists them without a branch, since gaps come at random. A marker such as NA has its default
 * already. */
static size_t list_others(const fc_field *field, const fc_numbers *made,
                          uint32_t *restrict others) {
    size_t count = 0;
    for (size_t i = 0; i < made->count; i++) {
        others[count] = (uint32_t)i;
        count += made->missing[i] == OTHER;
    }
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (fc_is_missing_marker(made->texts[others[i]]))
            made->missing[others[i]] = field->default_count == 0;
        else
            others[left++] = others[i];
    }
    return left;
}

static bool starts_long(const fc_numbers *made) {
    bool is_long = false;
    for (size_t i = 0; i < FC_MIN(made->count, SAMPLED_ITEMS); i++)
        is_long |= made->texts[i].size > FC_SHORT_BYTES;
    return is_long;
}

size_t fc_parse_usual(const fc_field *field, fc_simd simd, const fc_numbers *made,
                      uint32_t others[FC_USUAL_ITEMS]) {
    if (parse_integers(field, simd, made))
        return 0;
    double read[FC_USUAL_ITEMS];
    bool drops_places = field->node.kind == FC_KIND_FLOAT32 && starts_long(made);
    (drops_places ? fc_parse_long_decimals : fc_parse_short_decimals)(
        simd, field->dialect->decimal, made->texts, made->count, read);
    bool has_others =
        (field->node.kind == FC_KIND_INT64 ? store_wholes : store_floats)(field, read, made);
    return has_others ? list_others(field, made, others) : 0;
}
