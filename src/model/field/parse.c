#include "model/field/parse.h"

#include <math.h>
#include <stdlib.h>

#include "base/c_locale.h"
#include "base/digits.h"
#include "model/field/time.h"

static const char NOT_A_NUMBER[] =
    "is not a number; mend the cell, list it in \"na_values\" or \"map\" it (a list "
    "needs a \"separator\", and a date \"dtype\": \"time\")";

const fc_dialect FC_PLAIN_NUMBERS = {.decimal = '.', .thousands = {"", 0}};

const char *fc_find_usual_unit(fc_text text) {
    static const char *const units[] = {"%", "$", "€", "£", "¥", "₹"};
    for (size_t i = 0; i < FC_COUNT(units); i++)
        if (fc_text_holds(text, units[i]))
            return units[i];
    return NULL;
}

/* Takes a sign off the text, and says whether it was a minus. */
static bool take_sign(fc_text *text) {
    bool negative = text->size > 0 && text->data[0] == '-';
    if (negative || (text->size > 0 && text->data[0] == '+'))
        *text = fc_text_after(*text, 1);
    return negative;
}

static bool take_from_either_end(fc_text *text, const char *part) {
    fc_text taken = fc_text_of(part);
    bool leads = fc_text_starts_with(*text, taken);
    if (!leads && !fc_text_ends_with(*text, taken))
        return false;
    *text = (fc_text){text->data + (leads ? taken.size : 0), text->size - taken.size};
    return true;
}

/* Takes the unit and the sign, in either order, off the text, and says whether that was a minus. An
 * accountant's parentheses are one. */
static bool take_unit_and_sign(const char *unit, fc_text *text) {
    bool negative = false;
    bool has_unit = false;
    bool has_sign = false;
    for (size_t before = SIZE_MAX; text->size < before;) {
        before = text->size;
        *text = fc_text_trim(*text);
        if (take_from_either_end(text, FC_NO_BREAK_SPACE) ||
            take_from_either_end(text, FC_NARROW_NO_BREAK_SPACE) ||
            (!has_unit && (has_unit = take_from_either_end(text, unit))) || has_sign)
            continue;
        size_t with_sign = text->size;
        negative = text->size > 2 && text->data[0] == '(' && text->data[text->size - 1] == ')';
        if (negative)
            *text = (fc_text){text->data + 1, text->size - 2};
        else
            negative = take_sign(text);
        has_sign = text->size < with_sign;
    }
    return negative;
}

static bool take_all_but_digits(const fc_field *field, fc_text *text) {
    return field->unit != NULL ? take_unit_and_sign(field->unit, text) : take_sign(text);
}

/* Rewrites an unsigned number with a point and no thousands marks. The marks must part the digits
 * as marks do (1.234.567, or the Indian 12,34,567): else "1.5" would silently be 15. */
static bool rewrite_plainly(const fc_dialect *dialect, fc_text *text, fc_arena *arena) {
    char *plain = fc_arena_alloc(arena, text->size, 1);
    if (plain == NULL)
        return false;
    fc_text rest = *text;
    char *end = plain;
    for (bool first = true;; first = false) {
        size_t digits = fc_count_digits(rest);
        end = mempcpy(end, rest.data, digits);
        rest = fc_text_after(rest, digits);
        bool marked = dialect->thousands.size > 0 && fc_text_starts_with(rest, dialect->thousands);
        if (marked ? digits > 3 || digits < (first ? 1 : 2) || plain[0] == '0'
                   : !first && digits != 3)
            return false;
        if (!marked)
            break;
        rest = fc_text_after(rest, dialect->thousands.size);
    }
    for (size_t i = 0; i < rest.size; i++) {
        if (rest.data[i] == '.' && dialect->decimal != '.')
            return false;
        *end++ = (char)(rest.data[i] == dialect->decimal ? '.' : rest.data[i]);
    }
    *text = (fc_text){plain, (size_t)(end - plain)};
    return true;
}

static const char *parse_float(fc_kind kind, fc_text text, fc_arena *arena, double *value) {
    if (text.size == 0 || !(fc_is_digit(text.data[0]) || text.data[0] == '.'))
        return FC_SPELLS(text, "inf", "infinity")
                   ? "is not finite; list it in \"na_values\", or \"map\" it to a number"
                   : NOT_A_NUMBER;
    float narrow = 0;
    fc_digits_result result = kind == FC_KIND_FLOAT32
                                  ? fc_read_float32(text.data, text.size, &narrow)
                                  : fc_read_float64(text.data, text.size, value);
    if (result == FC_DIGITS_MALFORMED)
        return NOT_A_NUMBER;
    if (result == FC_DIGITS_OK) {
        *value = kind == FC_KIND_FLOAT32 ? narrow : *value;
        return NULL;
    }
    /* Only the C library tells too small, which rounds to zero, from too large. */
    const char *copy = fc_arena_copy(arena, text);
    *value = copy == NULL              ? 0
             : kind == FC_KIND_FLOAT32 ? strtof_l(copy, NULL, fc_c_locale())
                                       : strtod_l(copy, NULL, fc_c_locale());
    return isfinite(*value)          ? NULL
           : kind == FC_KIND_FLOAT32 ? "does not fit float32; set \"dtype\" to \"float64\""
                                     : "does not fit float64";
}

static const char *parse_integer(fc_text text, int base, bool negative, int64_t *value) {
    if (base == 16 && text.size > 2 && text.data[0] == '0' && fc_lower(text.data[1]) == 'x')
        text = fc_text_after(text, 2);
    uint64_t size = 0;
    bool overflows = false;
    size_t at = 0;
    for (; at < text.size && fc_hex_value(text.data[at]) < base; at++)
        overflows |= __builtin_mul_overflow(size, (unsigned)base, &size) ||
                     __builtin_add_overflow(size, (unsigned)fc_hex_value(text.data[at]), &size);
    bool has_digits = at > 0;
    if (base == 10 && at < text.size && text.data[at] == '.')
        for (at++; at < text.size && text.data[at] == '0';)
            at++;
    if (base == 16 && (!has_digits || at < text.size))
        return "is not a hexadecimal integer";
    if (!has_digits || at < text.size)
        return fc_read_float64(text.data, text.size, &(double){0}) == FC_DIGITS_MALFORMED
                   ? "is not an integer"
                   : "is not written as an integer, and a spreadsheet may have rounded it; export "
                     "all its digits, or set \"dtype\" to \"float64\"";
    if (overflows || size > (uint64_t)INT64_MAX + negative)
        return "does not fit int64; if it is an id, set \"dtype\" to \"string\"";
    *value = (int64_t)(negative ? 0 - size : size);
    return NULL;
}

static const char *parse_number(const fc_field *field, fc_text text, fc_arena *arena,
                                fc_item *item) {
    const fc_dialect *dialect = field->dialect;
    bool negative = take_all_but_digits(field, &text);
    if (field->base == 10 && (dialect->decimal != '.' || dialect->thousands.size > 0) &&
        !rewrite_plainly(dialect, &text, arena))
        return "is not a number as \"decimal\" and \"thousands\" say they are written";
    if (field->node.kind == FC_KIND_INT64)
        return parse_integer(text, (int)field->base, negative, &item->integer);
    const char *fault = parse_float(field->node.kind, text, arena, &item->number);
    item->number = negative ? -item->number : item->number;
    return fault;
}

/* Whether the text has only digits and the marks that some country writes numbers with. */
static bool looks_localised(fc_text text) {
    size_t digits = 0;
    size_t points = 0;
    size_t others = 0;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        digits += fc_is_digit(byte);
        points += byte == '.';
        others += byte == ',' || byte == '\'' || byte == ' ' || (uint8_t)byte > 0x7F;
    }
    return digits > 0 && digits + points + others == text.size && (others > 0 || points > 1);
}

const char *fc_parse_item(const fc_field *field, fc_text text, fc_arena *arena, fc_item *item) {
    *item = (fc_item){0};
    text = fc_text_trim(text);
    const char *fault = field->is_time ? fc_parse_time(field->time_format, text, &item->integer)
                                       : parse_number(field, text, arena, item);
    if (fault == NULL)
        return NULL;
    *item = (fc_item){.is_missing = text.size == 0 || fc_is_missing_marker(text)};
    if (item->is_missing)
        return NULL;
    if (field->is_time)
        return fault;
    if (FC_SPELLS(text, "true", "false")) {
        if (field->node.kind == FC_KIND_INT64)
            item->integer = FC_SPELLS(text, "true");
        else
            item->number = FC_SPELLS(text, "true");
        return NULL;
    }
    if (field->unit == NULL && fc_find_usual_unit(text) != NULL)
        return "is not a number; if its sign is a unit, state that as the field's \"unit\"";
    if (!field->is_printed && (text.data[0] == '[' || text.data[0] == '{'))
        return "is not a number; if it is a list, give the field \"list\": true";
    if (fc_text_equal(text, fc_text_of("\\N")))
        return "is not a number; if it stands for a missing one, list it in \"na_values\" or set "
               "\"escape\" in \"input\"";
    (void)take_all_but_digits(field, &text);
    if (looks_localised(text))
        return "is not a number; if the file writes numbers so, state \"decimal\" and "
               "\"thousands\" in \"input\" (for a list, the field's \"separator\")";
    return fault;
}

static bool rounds_whole_number(const fc_field *field, fc_text text, double rounded,
                                fc_arena *arena) {
    text = fc_text_trim(text);
    (void)take_all_but_digits(field, &text);
    if (field->dialect->thousands.size > 0 || field->dialect->decimal != '.')
        (void)rewrite_plainly(field->dialect, &text, arena);
    double exact = rounded;
    if (memchr(text.data, 'e', text.size) == NULL && memchr(text.data, 'E', text.size) == NULL)
        (void)fc_read_float64(text.data, text.size, &exact);
    return exact != rounded && exact == floor(exact);
}

const char *fc_parse_counted(const fc_field *field, fc_text text, fc_batch *batch, fc_item *item) {
    const char *fault = fc_parse_item(field, text, batch->arena, item);
    if (fault == NULL && field->node.kind == FC_KIND_FLOAT32 && fabs(item->number) >= 0x1p24)
        fc_tally_of(&field->node, batch)->rounded +=
            rounds_whole_number(field, text, fabs(item->number), batch->arena);
    return fault;
}
