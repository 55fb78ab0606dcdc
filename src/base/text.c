#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <utf8proc.h>

#include "base/error.h"
#include "base/hash.h"

bool fc_text_equal_ignoring_case(fc_text a, fc_text b) {
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (fc_lower(a.data[i]) != fc_lower(b.data[i]))
            return false;
    return true;
}

bool fc_is_one_of(fc_text text, const char *const *list) {
    while (*list != NULL && !fc_text_equal_ignoring_case(text, fc_text_of(*list)))
        list++;
    return *list != NULL;
}

int fc_text_compare(fc_text a, fc_text b) {
    int order = memcmp(a.data, b.data, FC_MIN(a.size, b.size));
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

/* The size of the first character, or a negative number if it is not valid UTF-8. */
static ptrdiff_t first_character(fc_text text, int32_t *code) {
    return utf8proc_iterate((const uint8_t *)text.data, (ptrdiff_t)text.size, code);
}

bool fc_text_is_utf8(fc_text text) {
    while (text.size > 0) {
        int32_t code;
        ptrdiff_t size = (uint8_t)text.data[0] < 0x80 ? 1 : first_character(text, &code);
        if (size < 0)
            return false;
        text = fc_text_after(text, (size_t)size);
    }
    return true;
}

bool fc_text_is_lower(fc_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (fc_lower(text.data[i]) != text.data[i])
            return false;
    return true;
}

bool fc_text_is_identifier(fc_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '_' && !fc_is_letter(text.data[i]) &&
            !(i > 0 && fc_is_digit(text.data[i])))
            return false;
    return text.size > 0;
}

bool fc_ends_with(const char *string, const char *ending) {
    return fc_text_ends_with(fc_text_of(string), fc_text_of(ending));
}

fc_text fc_text_without_mark(fc_text text) {
    fc_text mark = fc_text_of(FC_BYTE_ORDER_MARK);
    return fc_text_starts_with(text, mark) ? fc_text_after(text, mark.size) : text;
}

/* Characters that move the cursor, reorder the line or cannot be seen. */
static bool is_hidden(int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP ||
           (category == UTF8PROC_CATEGORY_ZS && code != ' ');
}

enum { SHOWN_CHARACTER_BYTES = 12 };

/* Spells the first character of `text` and returns how many of its bytes that took. */
static size_t show_character(fc_text text, bool quoted, char out[SHOWN_CHARACTER_BYTES]) {
    int32_t code = 0;
    ptrdiff_t size = first_character(text, &code);
    if (code == '\n' || code == '\r' || code == '\t')
        (void)sprintf(out, "\\%c", code == '\n' ? 'n' : code == '\r' ? 'r' : 't');
    else if (size < 0 || (size == 1 && is_hidden(code)))
        (void)sprintf(out, "\\x%02x", (uint8_t)text.data[0]);
    else if (is_hidden(code))
        (void)sprintf(out, "\\u%04x", (unsigned)code);
    else if (quoted && (code == '"' || code == '\\'))
        (void)sprintf(out, "\\%c", code);
    else
        (void)snprintf(out, SHOWN_CHARACTER_BYTES, "%.*s", (int)size, text.data);
    return size < 0 ? 1 : (size_t)size;
}

char *fc_text_show(fc_text text, bool quoted, char *out, size_t capacity) {
    const char *quote = quoted ? "\"" : "";
    const char *limit = out + capacity - sizeof "...\"";
    char *end = stpcpy(out, quote);
    while (text.size > 0) {
        char shown[SHOWN_CHARACTER_BYTES];
        size_t size = show_character(text, quoted, shown);
        if (strlen(shown) > (size_t)(limit - end)) {
            end = stpcpy(end, "...");
            break;
        }
        end = stpcpy(end, shown);
        text = fc_text_after(text, size);
    }
    stpcpy(end, quote);
    return out;
}

char *fc_safe_file_name(const char *name, char out[FC_FILE_NAME_BYTES]) {
    char *end = out;
    const char *at = name;
    for (; *at != '\0' && end < out + FC_FILE_NAME_BYTES - 24; at++) {
        bool plain = fc_text_is_identifier((fc_text){at, 1}) || fc_is_digit(*at) ||
                     (*at == '-' && at > name);
        end += sprintf(end, plain ? "%c" : "%%%02X", (uint8_t)*at);
    }
    if (*at != '\0' || at == name)
        (void)sprintf(end, "~%016" PRIx64, fc_xxh3(name, strlen(name), 0));
    return out;
}

bool fc_text_holds(fc_text text, const char *part) {
    return memmem(text.data, text.size, part, strlen(part)) != NULL;
}

enum { COMPARED_BYTES = 64 };

/* Levenshtein's distance, ignoring case, between the texts' beginnings. */
static size_t edit_distance(fc_text a, fc_text b) {
    size_t row[COMPARED_BYTES + 1];
    size_t width = FC_MIN(b.size, COMPARED_BYTES);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < FC_MIN(a.size, COMPARED_BYTES); i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replace = diagonal + (fc_lower(a.data[i]) != fc_lower(b.data[j - 1]));
            size_t add_or_drop = FC_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = FC_MIN(replace, add_or_drop);
        }
    }
    return row[width];
}

void fc_nearest_offer(fc_nearest *nearest, fc_text candidate) {
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (nearest->count++ < FC_LISTED_NAMES)
        nearest->first[nearest->count - 1] = candidate;
    if (nearest->best.data == NULL || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

bool fc_nearest_is_close(const fc_nearest *nearest) {
    return nearest->best.data != NULL && nearest->distance <= nearest->wanted.size / 3 + 1 &&
           nearest->distance < nearest->wanted.size;
}

char *fc_suggest(const fc_nearest *nearest, char out[FC_SUGGESTION_BYTES]) {
    if (fc_nearest_is_close(nearest)) {
        (void)sprintf(out, "the nearest is %s", FC_QUOTE(nearest->best));
        return out;
    }
    char *end = stpcpy(out, nearest->count > 0 ? "choose from " : "there is none");
    for (size_t i = 0; i < FC_MIN(nearest->count, FC_LISTED_NAMES); i++)
        end += sprintf(end, "%s%s", i > 0 ? ", " : "", FC_QUOTE(nearest->first[i]));
    if (nearest->count > FC_LISTED_NAMES)
        (void)sprintf(end, " and %zu more", nearest->count - FC_LISTED_NAMES);
    return out;
}
