/* Borrowed stretches of bytes, and safe ways to show them to a person. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define FC_BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define FC_NO_BREAK_SPACE "\xC2\xA0"
#define FC_NARROW_NO_BREAK_SPACE "\xE2\x80\xAF"

typedef struct {
    const char *data;
    size_t size;
} fc_text;

/* For printf's "%.*s". */
#define FC_TEXT_ARGS(text) (int)(text).size, (text).data

static inline fc_text fc_text_of(const char *string) {
    return (fc_text){string, strlen(string)};
}

static inline bool fc_text_equal(fc_text a, fc_text b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static inline bool fc_text_starts_with(fc_text text, fc_text prefix) {
    return text.size >= prefix.size && memcmp(text.data, prefix.data, prefix.size) == 0;
}

static inline fc_text fc_text_after(fc_text text, size_t count) {
    return (fc_text){text.data + count, text.size - count};
}

static inline bool fc_text_ends_with(fc_text text, fc_text ending) {
    return text.size >= ending.size &&
           fc_text_equal(fc_text_after(text, text.size - ending.size), ending);
}

/* Whether the string is a part of the text. */
bool fc_text_holds(fc_text text, const char *part);

static inline bool fc_is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

static inline bool fc_is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool fc_is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

static inline const char *fc_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static inline bool fc_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline char fc_lower(char byte) {
    return (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
}

static inline bool fc_is_letter(char byte) {
    return fc_lower(byte) >= 'a' && fc_lower(byte) <= 'z';
}

/* 16 if it is no digit. */
static inline int fc_hex_value(char byte) {
    char letter = fc_lower(byte);
    return fc_is_digit(byte) ? byte - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 16;
}

static inline fc_text fc_text_past_spaces(fc_text text) {
    while (text.size > 0 && fc_is_space(text.data[0]))
        text = fc_text_after(text, 1);
    return text;
}

/* Without the spaces and tabs at either end. */
static inline fc_text fc_text_trim(fc_text text) {
    while (text.size > 0 && fc_is_blank(text.data[0]))
        text = fc_text_after(text, 1);
    while (text.size > 0 && fc_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Takes the text up to `separator`, and that too, off the front. */
static inline fc_text fc_take_until(fc_text *rest, char separator) {
    const char *end = memchr(rest->data, separator, rest->size);
    fc_text taken = {rest->data, end != NULL ? (size_t)(end - rest->data) : rest->size};
    *rest = fc_text_after(*rest, taken.size + (end != NULL));
    return taken;
}

/* Copies the text without reading past its end, and says whether it is all ASCII. */
static inline bool fc_copy_is_ascii(char *restrict out, fc_text text) {
    uint64_t bits = 0;
    if (text.size < sizeof bits) {
        for (size_t at = 0; at < text.size; at++)
            bits |= (uint8_t)(out[at] = text.data[at]);
        return bits < 0x80;
    }
    size_t last = text.size - sizeof bits;
    memcpy(out + last, memcpy(&bits, text.data + last, sizeof bits), sizeof bits);
    for (size_t at = 0; at < last; at += sizeof bits) {
        uint64_t word;
        memcpy(out + at, memcpy(&word, text.data + at, sizeof word), sizeof word);
        bits |= word;
    }
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

#define FC_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Whether the text is in such a list, ignoring ASCII case. */
bool fc_is_one_of(fc_text text, const char *const *list);
#define FC_SPELLS(text, ...) fc_is_one_of(text, FC_LIST(__VA_ARGS__))
bool fc_text_equal_ignoring_case(fc_text a, fc_text b);
/* Bytewise order, as memcmp gives it; a prefix comes first. */
int fc_text_compare(fc_text a, fc_text b);
bool fc_text_is_utf8(fc_text text);
/* Whether it has no ASCII capital. */
bool fc_text_is_lower(fc_text text);
bool fc_text_is_identifier(fc_text text);
bool fc_ends_with(const char *string, const char *ending);
fc_text fc_text_without_mark(fc_text text);

/* Writes `text` into `out` (at least 16 bytes) with control characters and invalid UTF-8 escaped,
 * cut with "..." if it does not fit, in double quotes if `quoted`. Returns `out`. */
char *fc_text_show(fc_text text, bool quoted, char *out, size_t capacity);

/* For messages. The results live until the end of the enclosing block. */
#define FC_QUOTE(text) fc_text_show(text, true, (char[96]){0}, 96)
#define FC_NAME(string) fc_text_show(fc_text_of(string), true, (char[160]){0}, 160)
#define FC_PATH(string) fc_text_show(fc_text_of(string), false, (char[768]){0}, 768)

/* A file name that stands for `name` alone, whatever that holds: bytes other than letters, digits,
 * "_" and "-" become %XX, and a long name is cut and given its hash. Returns `out`. */
enum { FC_FILE_NAME_BYTES = 160 };
char *fc_safe_file_name(const char *name, char out[FC_FILE_NAME_BYTES]);

/* Finds the valid name nearest to a misspelt one: start it with `wanted`, then offer each. */
enum { FC_LISTED_NAMES = 12, FC_SUGGESTION_BYTES = 100 * (FC_LISTED_NAMES + 1) };
typedef struct {
    fc_text wanted;
    fc_text best; /* data is NULL until a name has been offered */
    size_t distance;
    size_t count;
    fc_text first[FC_LISTED_NAMES];
} fc_nearest;

void fc_nearest_offer(fc_nearest *nearest, fc_text candidate);
/* Whether the best name is near enough to be a likely slip of the hand. */
bool fc_nearest_is_close(const fc_nearest *nearest);
/* A hint that names the best if it is close, and else lists the choices. Returns `out`. */
char *fc_suggest(const fc_nearest *nearest, char out[FC_SUGGESTION_BYTES]);
#define FC_SUGGEST(nearest) fc_suggest(nearest, (char[FC_SUGGESTION_BYTES]){0})
