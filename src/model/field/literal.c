#include "model/field/literal.h"

#include <utf8proc.h>

bool fc_begins_literal(fc_text text) {
    text = fc_text_after(text, text.size > 0 && text.data[0] == 'u');
    return text.size > 0 && (text.data[0] == '"' || text.data[0] == '\'');
}

/* -1 if there are not so many digits, or they are beyond Unicode. */
static int32_t take_hex(fc_text *rest, size_t digits) {
    uint32_t code = 0;
    for (size_t i = 0; i < digits; i++) {
        if (i >= rest->size || fc_hex_value(rest->data[i]) > 15)
            return -1;
        code = 16 * code + (uint32_t)fc_hex_value(rest->data[i]);
    }
    *rest = fc_text_after(*rest, digits);
    return code <= 0x10FFFF ? (int32_t)code : -1;
}

/* JSON writes a character beyond the first plane as two surrogates. */
static int32_t take_code(char letter, fc_text *rest) {
    int32_t code = take_hex(rest, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
    if (code < 0xD800 || code > 0xDBFF || !fc_text_starts_with(*rest, fc_text_of("\\u")))
        return code;
    *rest = fc_text_after(*rest, 2);
    int32_t low = take_hex(rest, 4);
    return low >= 0xDC00 && low <= 0xDFFF ? 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00) : -1;
}

/* Writes what the escape after a backslash stands for, which is never longer. NULL if wrong. */
static char *put_escape(fc_text *rest, char *out) {
    static const char letters[] = "abfnrtv\\'\"/";
    static const char bytes[] = "\a\b\f\n\r\t\v\\'\"/";
    const char letter = rest->data[0];
    const char *known = letter != '\0' ? strchr(letters, letter) : NULL;
    *rest = fc_text_after(*rest, 1);
    if (letter == 'x' || letter == 'u' || letter == 'U') {
        int32_t code = take_code(letter, rest);
        return utf8proc_codepoint_valid(code) ? out + utf8proc_encode_char(code, (uint8_t *)out)
                                              : NULL;
    }
    if (known == NULL) /* as Python does */
        *out++ = '\\';
    *out++ = (char)(known != NULL ? bytes[known - letters] : letter);
    return out;
}

static const char *unescape(fc_text *content, bool has_codes, fc_arena *arena) {
    fc_text rest = *content;
    char *start = fc_arena_alloc(arena, rest.size, 1);
    char *out = start;
    if (start == NULL)
        return NULL;
    while (rest.size > 0 && out != NULL) {
        bool is_escape = rest.data[0] == '\\';
        rest = fc_text_after(rest, is_escape);
        if (is_escape && has_codes) {
            out = put_escape(&rest, out);
        } else {
            *out++ = rest.data[0];
            rest = fc_text_after(rest, 1);
        }
    }
    if (out == NULL)
        return "has an escape that is no character; write a backslash within quotes twice";
    *content = (fc_text){start, (size_t)(out - start)};
    return NULL;
}

const char *fc_take_literal(fc_text *rest, bool has_codes, fc_arena *arena, fc_text *content) {
    fc_text text = fc_text_after(*rest, rest->data[0] == 'u');
    bool has_escapes = false;
    size_t end = 1;
    for (; end < text.size && text.data[end] != text.data[0]; end++) {
        has_escapes |= text.data[end] == '\\';
        end += text.data[end] == '\\';
    }
    if (end >= text.size)
        return "has an item whose quote is never closed; mend the cell";
    *content = (fc_text){text.data + 1, end - 1};
    *rest = fc_text_after(text, end + 1);
    return has_escapes ? unescape(content, has_codes, arena) : NULL;
}
