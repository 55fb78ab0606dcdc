#include "base/normal.h"

#include <pthread.h>
#include <utf8proc.h>

#include "base/limits.h"

enum { LONGEST_DECOMPOSITION = 18, FEW_CODES = 256 };

static utf8proc_option_t options_of(fc_normal_form form) {
    return UTF8PROC_STABLE | UTF8PROC_COMPOSE | (form == FC_NORMALIZE_NFKC ? UTF8PROC_COMPAT : 0);
}

static bool is_ascii(fc_text text) {
    uint8_t bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= (uint8_t)text.data[i];
    return bits < 0x80;
}

/* Unicode's quick check, for the first two planes. utf8proc has no such property, so it is worked
 * out when first needed: a character's combining class, or UNSURE if it could change or join the
 * one before it. */
enum { CHECKED_CODES = 0x20000, UNSURE = UINT8_MAX };
static uint8_t classes[FC_NORMALIZE_NONE][CHECKED_CODES];

static bool changes(fc_normal_form form, int32_t code) {
    int32_t parts[LONGEST_DECOMPOSITION];
    ptrdiff_t count =
        utf8proc_decompose_char(code, parts, LONGEST_DECOMPOSITION, options_of(form), NULL);
    return count < 1 || count > LONGEST_DECOMPOSITION ||
           utf8proc_normalize_utf32(parts, count, options_of(form)) != 1 || parts[0] != code;
}

/* Returns how many parts it has stored. */
static ptrdiff_t canonical_parts(int32_t code, int32_t parts[LONGEST_DECOMPOSITION]) {
    ptrdiff_t count = utf8proc_decompose_char(code, parts, LONGEST_DECOMPOSITION,
                                              options_of(FC_NORMALIZE_NFC), NULL);
    return FC_MIN(count, LONGEST_DECOMPOSITION);
}

static void find_classes(fc_normal_form form) {
    /* Older versions of utf8proc take this vowel for an empty end of a Hangul syllable. */
    enum { BEFORE_TRAILING_JAMO = 0x11A7 };
    int32_t parts[LONGEST_DECOMPOSITION];
    classes[form][BEFORE_TRAILING_JAMO] = UNSURE;
    for (int32_t code = 0; code < CHECKED_CODES; code++)
        for (ptrdiff_t i = canonical_parts(code, parts) - 1; i > 0; i--)
            if (parts[i] < CHECKED_CODES)
                classes[form][parts[i]] = UNSURE;
    for (int32_t code = 0; code < CHECKED_CODES; code++) {
        /* From Unicode 16 on, a character's first part may be one that joins the one before. */
        bool is_unsure = classes[form][code] == UNSURE || canonical_parts(code, parts) < 1 ||
                         parts[0] >= CHECKED_CODES || classes[form][parts[0]] == UNSURE ||
                         ((parts[0] != code || form == FC_NORMALIZE_NFKC) && changes(form, code));
        classes[form][code] =
            is_unsure ? UNSURE : (uint8_t)utf8proc_get_property(code)->combining_class;
    }
}

static void find_nfc_classes(void) {
    find_classes(FC_NORMALIZE_NFC);
}

static void find_nfkc_classes(void) {
    find_classes(FC_NORMALIZE_NFKC);
}

bool fc_is_surely_normal(fc_normal_form form, fc_text text) {
    if (is_ascii(text))
        return true;
    static pthread_once_t found[] = {PTHREAD_ONCE_INIT, PTHREAD_ONCE_INIT};
    pthread_once(&found[form], form == FC_NORMALIZE_NFC ? find_nfc_classes : find_nfkc_classes);
    for (uint8_t last = 0; text.size > 0;) {
        int32_t code = 0;
        ptrdiff_t size = utf8proc_iterate((const uint8_t *)text.data, (ptrdiff_t)text.size, &code);
        uint8_t class = size > 0 && code < CHECKED_CODES ? classes[form][code] : UNSURE;
        if (class == UNSURE || (class > 0 && class < last))
            return false;
        last = class;
        text = fc_text_after(text, (size_t)size);
    }
    return true;
}

bool fc_can_normalize(fc_normal_form form, fc_text text) {
    if (text.size <= FC_MAX_COMBINING_MARKS || is_ascii(text))
        return true;
    /* No character holds more marks than it has bytes. */
    for (size_t run = 0; run + text.size > FC_MAX_COMBINING_MARKS;) {
        int32_t code = 0;
        int32_t parts[LONGEST_DECOMPOSITION];
        ptrdiff_t size = utf8proc_iterate((const uint8_t *)text.data, (ptrdiff_t)text.size, &code);
        if (size <= 0)
            return true;
        ptrdiff_t count =
            utf8proc_decompose_char(code, parts, LONGEST_DECOMPOSITION, options_of(form), NULL);
        for (ptrdiff_t i = 0; i < FC_MIN(count, LONGEST_DECOMPOSITION); i++)
            if ((run = utf8proc_get_property(parts[i])->combining_class > 0 ? run + 1 : 0) >
                FC_MAX_COMBINING_MARKS)
                return false;
        text = fc_text_after(text, (size_t)size);
    }
    return true;
}

fc_text fc_normalize(fc_normal_form form, fc_text text, fc_arena *arena) {
    if (fc_is_surely_normal(form, text) || !fc_can_normalize(form, text))
        return text;
    /* utf8proc_map would do these steps, but allocates for each text. */
    const uint8_t *bytes = (const uint8_t *)text.data;
    int32_t few[FEW_CODES + 1];
    int32_t *codes = few;
    ptrdiff_t count =
        utf8proc_decompose(bytes, (ptrdiff_t)text.size, codes, FEW_CODES, options_of(form));
    if (count > FEW_CODES) {
        if ((codes = fc_arena_alloc(arena, (size_t)count + 1, sizeof *codes)) == NULL)
            return (fc_text){NULL, 0};
        count = utf8proc_decompose(bytes, (ptrdiff_t)text.size, codes, count, options_of(form));
    }
    ptrdiff_t size = count >= 0 ? utf8proc_reencode(codes, count, options_of(form)) : count;
    if (size < 0)
        return text;
    fc_text normal = {(const char *)codes, (size_t)size};
    return (fc_text){codes == few ? fc_arena_copy(arena, normal) : normal.data, normal.size};
}
