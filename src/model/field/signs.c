#include "model/field/signs.h"

#include "base/hash.h"
#include "model/field/parse.h"

/* With this bit set, a bracket is a brace. */
enum { BRACKET_OR_BRACE = 0x20 };

static bool is_whole_float(fc_text word) {
    word = fc_text_after(word, word.size > 0 && word.data[0] == '-');
    size_t digits = fc_count_digits(word);
    return digits > 0 && fc_text_equal(fc_text_after(word, digits), fc_text_of(".0"));
}

static bool is_quote(char byte) {
    return byte == '\'' || byte == '"';
}

/* One word in brackets, such as [deleted] or a {GUID}, is more likely meant as it is. */
static bool lists_items(fc_text inside) {
    bool is_digits = true;
    for (size_t i = 0; i < inside.size; i++) {
        if (inside.data[i] == ',' || fc_is_space(inside.data[i]))
            return true;
        is_digits &= fc_is_digit(inside.data[i]);
    }
    return is_digits;
}

/* Whether a row's words, from `first` to `last`, are a printed list or a part of one. */
static bool are_printed_list(const fc_text *first, const fc_text *last) {
    if (first->size == 0 || last->size == 0)
        return false;
    const char *end = last->data + last->size - 1;
    const bool opens = first->data[0] == '[' || first->data[0] == '{';
    const bool closes = *end == ']' || *end == '}';
    if ((opens && first->size > 1 && is_quote(first->data[1])) ||
        (closes && last->size > 1 && is_quote(end[-1])))
        return true;
    return opens && closes &&
           (first != last || lists_items((fc_text){first->data + 1, first->size - 2}));
}

static inline bool is_odd_end(char byte, char next, char after_next) {
    const char brace = (char)(byte | BRACKET_OR_BRACE);
    return (brace == '{') | (brace == '}') |
           ((byte == '.') & (next == '0') & !fc_is_digit(after_next));
}

FC_VECTORISED static bool has_odd_end(const char *bytes, size_t count) {
    /* Logs of ids and counts have not even a point, which is quicker to see. */
    uint8_t may = 0;
    for (size_t i = 0; i < count; i++)
        may |= is_odd_end(bytes[i], '0', ' ');
    if (!may)
        return false;
    uint8_t found = 0;
    for (size_t i = 0; i < count; i++)
        found |= is_odd_end(bytes[i], bytes[i + 1], bytes[i + 2]);
    return found;
}

bool fc_lacks_odd_ends(fc_text text) {
    enum { STEP = 4096, LOOKAHEAD = 2 };
    for (; text.size > STEP + LOOKAHEAD; text = fc_text_after(text, STEP))
        if (has_odd_end(text.data, STEP))
            return false;
    char rest[STEP + 2 * LOOKAHEAD] = {0};
    if (text.size > 0)
        memcpy(rest, text.data, text.size);
    return !has_odd_end(rest, text.size);
}

/* Whether each word, but for its case, is the whole of a cell. */
static bool keeps_cells(const fc_field *field, const fc_batch *batch) {
    return !field->is_split && field->map.count == 0 && field->default_count == 0 &&
           (batch->is_ascii || field->normalize == FC_NORMALIZE_NONE);
}

/* Without a branch, since nearly all windows have no such word. */
static bool may_end_oddly(const fc_value *words) {
    enum { POINT_ZERO = '.' | '0' << 8 };
    bool may = false;
    for (size_t i = 0; i < words->count; i++) {
        const fc_text word = words->texts[i];
        uint16_t end;
        memcpy(&end, word.data + FC_MAX(word.size, 2) - 2, sizeof end);
        may |= (end == POINT_ZERO) | ((end >> 8 | BRACKET_OR_BRACE) == '}') |
               ((word.data[0] | BRACKET_OR_BRACE) == '{');
    }
    return may;
}

static void look_at_ends(const fc_field *field, fc_batch *batch, const fc_value *words) {
    for (size_t i = 0; i < words->count; i++)
        if (is_whole_float(words->texts[i]))
            fc_note_sign(&field->node, batch, FC_SIGN_WHOLE_FLOAT);
    for (size_t row = 0; row < batch->rows && !field->is_printed; row++) {
        const fc_text *first = words->texts + fc_value_start(words, row);
        size_t length = fc_value_length(words, row);
        if (length > 0 && are_printed_list(first, first + length - 1))
            fc_note_sign(&field->node, batch, FC_SIGN_PRINTED_LIST);
    }
}

static bool is_ascii(fc_text word) {
    uint64_t bits = 0;
    for (; word.size >= 8; word = fc_text_after(word, 8))
        bits |= fc_load64(word.data);
    bits |= fc_load64(word.data) & ((UINT64_C(1) << 8 * word.size) - 1);
    return (bits & FC_EACH_BYTE(0x80)) == 0;
}

static void look_at_unicode(const fc_field *field, fc_batch *batch, fc_text word) {
    /* No character before U+0300, whose first byte this is, changes under NFC. */
    enum { FIRST_MARK = 0xCC };
    uint8_t highest = 0;
    bool may_have_space = false;
    for (size_t i = 0; i < word.size; i++) {
        uint8_t byte = (uint8_t)word.data[i];
        highest = FC_MAX(highest, byte);
        may_have_space |= (byte == 0xC2) | (byte == 0xE2);
    }
    if (may_have_space &&
        (fc_text_holds(word, FC_NO_BREAK_SPACE) || fc_text_holds(word, FC_NARROW_NO_BREAK_SPACE)))
        fc_note_sign(&field->node, batch, FC_SIGN_NO_BREAK_SPACE);
    if (highest < FIRST_MARK || field->normalize != FC_NORMALIZE_NONE)
        return;
    fc_text normal = fc_normalize(FC_NORMALIZE_NFC, word, batch->arena);
    if (normal.data != NULL && normal.data != word.data && !fc_text_equal(normal, word))
        fc_note_sign(&field->node, batch, FC_SIGN_NOT_NFC);
}

void fc_look_for_signs(const fc_field *field, fc_batch *batch, const fc_value *words) {
    if (fc_field_cuts_bytes(field))
        return;
    if (!(batch->lacks_odd_ends && keeps_cells(field, batch)) && may_end_oddly(words))
        look_at_ends(field, batch, words);
    if (fc_has_only_ascii(field, batch) || field->normalize == FC_NORMALIZE_NFKC)
        return;
    for (size_t i = 0; i < words->count; i++)
        if (!is_ascii(words->texts[i]))
            look_at_unicode(field, batch, words->texts[i]);
}
