#include "model/input.h"

#include <iconv.h>

#include "base/settings.h"
#include "json/groups.h"

const fc_member_row FC_INPUT_MEMBERS[] = {
    {"header", "Each file has a header, and fields bind to it by name.",
     FC_BOOLEAN_IN(fc_dialect, header), .usual = true},
    {"names",
     "The names of all cells, in order. Required without a header; with one, it replaces it.",
     .schema = FC_SCHEMA_OF_STRINGS ", 'minItems': 1"},
    {"delimiter",
     "What parts the cells, or whitespace for runs of blanks. Unset, it is found among comma, tab, "
     "semicolon and bar.",
     .schema = "'type': 'string', 'minLength': 1"},
    {"quote", "The character around cells. true is the double quote, and false is none.",
     .schema = "'type': ['boolean', 'string'], 'default': true"},
    {"escape",
     "The character that protects the next one, such as a backslash. With it, \\N is missing.",
     .schema = "'type': ['boolean', 'string'], 'default': false"},
    {"trim", "Drops spaces and tabs around cells and list items. TensorFlow does not.",
     FC_BOOLEAN_IN(fc_dialect, syntax.trim), .usual = true},
    {"comment", "Skips lines that begin with this text.",
     .schema = "'type': 'string', 'minLength': 1"},
    {"skip_lines", "Skips this many lines of each file first.",
     FC_INTEGER_IN(fc_dialect, skip_lines, 0, INT64_MAX)},
    {"skip_empty_rows", "Skips rows such as ,,, that spreadsheets leave.",
     FC_BOOLEAN_IN(fc_dialect, skip_empty_rows), .usual = true},
    {"pad_rows", "A short row's absent cells are missing.", FC_BOOLEAN_IN(fc_dialect, pad_rows)},
    {"na_values", "Cells that count as missing, besides the empty one.",
     .schema = FC_SCHEMA_OF_STRINGS},
    {"decimal", "The decimal mark.", .schema = "'enum': ['.', ','], 'default': '.'"},
    {"thousands", "The mark between groups of digits.",
     .schema = "'type': 'string', 'maxLength': 1"},
    {"encoding", "Any name that iconv knows, or bytes to check nothing.",
     .schema = "'type': 'string', 'default': 'utf-8'"},
    {0},
};

/* Sets a member that an override can also give. Returns NULL, or what it must be. */
typedef const char *setter(fc_dialect *dialect, const char *value);

static bool is_letter_or_digit(char byte) {
    return fc_is_digit(byte) || fc_is_letter(byte);
}

static const char *set_delimiter(fc_dialect *dialect, const char *value) {
    enum { LONGEST = 16 };
    fc_syntax *syntax = &dialect->syntax;
    syntax->is_spaced = FC_SPELLS(fc_text_of(value), FC_WHITESPACE);
    if (syntax->is_spaced)
        value = " ";
    else if (strcmp(value, "\\t") == 0 || FC_SPELLS(fc_text_of(value), "tab"))
        value = "\t";
    fc_text text = fc_text_of(value);
    /* "comma" is a slip, but <SEP> is a delimiter. */
    bool is_word = text.size > 1;
    for (size_t i = 0; i < text.size; i++)
        is_word &= is_letter_or_digit(value[i]);
    if (text.size == 0 || text.size > LONGEST || is_word || strpbrk(value, "\r\n\"") != NULL ||
        !fc_text_is_utf8(text))
        return "tab, " FC_WHITESPACE ", or the delimiter itself: up to 16 bytes, with no double "
               "quote and no line end";
    syntax->delimiter = *value;
    syntax->delimiter_tail = fc_text_after(text, 1);
    return NULL;
}

const char *fc_spell_delimiter(const fc_syntax *syntax, fc_arena *arena) {
    fc_text tail = syntax->delimiter_tail;
    return syntax->is_spaced ? FC_WHITESPACE
                             : fc_arena_format(arena, "%c%.*s", syntax->delimiter, (int)tail.size,
                                               tail.size > 0 ? tail.data : "");
}

static const char *set_mark(char *mark, char usual, const char *value) {
    bool is_usual = FC_SPELLS(fc_text_of(value), "true");
    bool is_none = FC_SPELLS(fc_text_of(value), "false", "none");
    *mark = (char)(is_usual ? usual : is_none ? '\0' : *value);
    bool is_sign =
        strlen(value) == 1 && *value > ' ' && *value <= '~' && !is_letter_or_digit(*value);
    return is_usual || is_none || is_sign ? NULL : "one ASCII punctuation mark, or false for none";
}

static const char *set_quote(fc_dialect *dialect, const char *value) {
    return set_mark(&dialect->syntax.quote, '"', value);
}

static const char *set_escape(fc_dialect *dialect, const char *value) {
    return set_mark(&dialect->syntax.escape, '\\', value);
}

/* It is a flag, so its value means nothing. */
static const char *set_pad_rows(fc_dialect *dialect, const char *value) {
    (void)value;
    dialect->pad_rows = true;
    return NULL;
}

static const char *set_header(fc_dialect *dialect, const char *value) {
    dialect->header = FC_SPELLS(fc_text_of(value), "yes", "true");
    dialect->header_is_overridden = true;
    return dialect->header || FC_SPELLS(fc_text_of(value), "no", "false") ? NULL : "yes or no";
}

static bool is_known_encoding(const char *name) {
    /* An empty name means the locale's, and "//IGNORE" would drop bytes silently. */
    if (*name == '\0' || strchr(name, '/') != NULL)
        return false;
    iconv_t converter = iconv_open("UTF-8", name);
    return (intptr_t)converter != -1 && iconv_close(converter) == 0;
}

static const char *set_encoding(fc_dialect *dialect, const char *value) {
    dialect->check_utf8 = !FC_SPELLS(fc_text_of(value), "bytes");
    dialect->encoding = NULL;
    if (!dialect->check_utf8 || FC_SPELLS(fc_text_of(value), "utf-8", "utf8"))
        return NULL;
    dialect->encoding = value;
    return is_known_encoding(value) ? NULL
                                    : "\"bytes\" or a name that iconv -l lists, such as "
                                      "\"utf-8\", \"latin1\" or \"utf-16\"";
}

static const char *set_decimal(fc_dialect *dialect, const char *value) {
    dialect->decimal = *value;
    return strcmp(value, ".") == 0 || strcmp(value, ",") == 0 ? NULL : "\".\" or \",\"";
}

static const char *set_thousands(fc_dialect *dialect, const char *value) {
    size_t characters = 0;
    for (const char *at = value; *at != '\0'; at++)
        characters += (*at & 0xC0) != 0x80;
    dialect->thousands = fc_text_of(value);
    return characters <= 1 && strpbrk(value, "0123456789+-eE") == NULL
               ? NULL
               : "one character that is no part of a number";
}

static const char *set_skip_lines(fc_dialect *dialect, const char *value) {
    int64_t count = 0;
    bool ok = fc_string_is_integer(value, &count) && count >= 0;
    dialect->skip_lines = (uint64_t)count;
    return ok ? NULL : "a whole number, 0 or more";
}

static bool marks_collide(const fc_dialect *dialect) {
    return dialect->thousands.size == 1 && dialect->thousands.data[0] == dialect->decimal;
}

static bool cuts_at(const fc_dialect *dialect, char mark) {
    const fc_syntax *syntax = &dialect->syntax;
    fc_text tail = syntax->delimiter_tail;
    if (mark == '\0' || syntax->delimiter == '\0')
        return mark != '\0' && strchr(FC_FOUND_DELIMITERS, mark) != NULL;
    return mark == syntax->delimiter || (tail.size > 0 && memchr(tail.data, mark, tail.size));
}

static bool syntax_collides(const fc_dialect *dialect) {
    return cuts_at(dialect, dialect->syntax.quote) || cuts_at(dialect, dialect->syntax.escape);
}

fc_dialect fc_default_dialect(void) {
    fc_dialect dialect = {.syntax = {.quote = '"', .comment = {"", 0}},
                          .decimal = '.',
                          .thousands = {"", 0},
                          .check_utf8 = true};
    fc_read_members(&(fc_object){0}, FC_INPUT_MEMBERS, &dialect);
    return dialect;
}

static bool take_names(fc_dialect *dialect, fc_expansion names, fc_arena *arena) {
    fc_text *texts = fc_arena_alloc(arena, names.count, sizeof *texts);
    dialect->names = texts;
    dialect->name_count = texts != NULL ? names.count : 0;
    for (size_t i = 0; i < dialect->name_count; i++)
        texts[i] = fc_text_of(names.items[i].name);
    return texts != NULL;
}

static fc_status apply_overrides(fc_dialect *dialect, const fc_overrides *overrides,
                                 fc_arena *arena, fc_error *error) {
#define GIVEN(member)                                                                              \
    { FC_SETTINGS.member, overrides->member, set_##member }
    const struct {
        const char *option;
        const char *value;
        setter *set;
    } given[] = {GIVEN(delimiter), GIVEN(quote),     GIVEN(escape),
                 GIVEN(pad_rows),  GIVEN(header),    GIVEN(encoding),
                 GIVEN(decimal),   GIVEN(thousands), GIVEN(skip_lines)};
    for (size_t i = 0; i < FC_COUNT(given); i++) {
        if (given[i].value == NULL)
            continue;
        const char *value = fc_arena_copy(arena, fc_text_of(given[i].value));
        if (value == NULL)
            return fc_fail_memory(error);
        const char *expected = given[i].set(dialect, value);
        if (expected != NULL)
            return fc_fail(error, FC_BAD_USAGE, "%s must be %s, not %s", given[i].option, expected,
                           FC_NAME(value));
    }
    if (overrides->names == NULL)
        return FC_OK;
    fc_expansion names = {0};
    dialect->names_are_overridden = true;
    FC_TRY(fc_expand_setting(FC_SETTINGS.names, overrides->names, arena, &names, error));
    return take_names(dialect, names, arena) ? FC_OK : fc_fail_memory(error);
}

void fc_settle_dialect(fc_dialect *dialect) {
    if (dialect->syntax.escape == dialect->syntax.quote) /* as Spark asks for doubled quotes */
        dialect->syntax.escape = '\0';
}

fc_status fc_override_dialect(fc_dialect *dialect, const fc_overrides *overrides, fc_arena *arena,
                              fc_error *error) {
    const bool has_collided = syntax_collides(dialect); /* that is the spec's fault */
    dialect->is_typed = overrides->is_typed;
    FC_TRY(apply_overrides(dialect, overrides, arena, error));
    fc_settle_dialect(dialect);
    if (!has_collided && syntax_collides(dialect))
        return fc_fail(error, FC_BAD_USAGE,
                       "the quote or the escape is part of a delimiter; give %s, %s and %s "
                       "different characters",
                       FC_SETTINGS.delimiter, FC_SETTINGS.quote, FC_SETTINGS.escape);
    if ((overrides->decimal != NULL || overrides->thousands != NULL) && marks_collide(dialect))
        return fc_fail(error, FC_BAD_USAGE,
                       "the decimal and thousands marks are both \"%c\"; give %s and "
                       "%s different ones",
                       dialect->decimal, FC_SETTINGS.decimal, FC_SETTINGS.thousands);
    return FC_OK;
}

static void read_setting(fc_object *object, const char *member, setter *set, fc_dialect *dialect) {
    const char *value = "";
    const char *expected = fc_get_string(object, member, &value) ? set(dialect, value) : NULL;
    if (expected != NULL)
        fc_object_fault(object, fc_member(object, member), "bad-value", "\"%s\" must be %s, not %s",
                        member, expected, FC_NAME(value));
}

static void read_mark(fc_object *object, const char *member, setter *set, fc_dialect *dialect) {
    const fc_json *node = fc_member(object, member);
    if (node != NULL && fc_json_is_bool(node))
        (void)set(dialect, fc_json_is_true(node) ? "true" : "false");
    else
        read_setting(object, member, set, dialect);
}

static void read_names(fc_dialect *dialect, fc_object *object, fc_arena *arena) {
    const fc_json *node = fc_member(object, "names");
    fc_expansion names = {0};
    if (node == NULL && !dialect->header)
        fc_object_fault(object, NULL, "missing-member",
                        "without a header, the cells have no names; list them in \"names\"");
    if (fc_expand_names(object, node, arena, &names))
        (void)take_names(dialect, names, arena);
}

void fc_read_dialect(fc_object *object, fc_dialect *dialect, fc_words *na_values, fc_arena *arena) {
    *dialect = fc_default_dialect();
    if (object->node == NULL || !fc_object_check(object, FC_MEMBER_NAMES(FC_INPUT_MEMBERS), NULL))
        return;
    fc_read_members(object, FC_INPUT_MEMBERS, dialect);
    read_names(dialect, object, arena);
    const char *comment = "";
    if (fc_get_string(object, "comment", &comment) && (!*comment || strpbrk(comment, "\r\n")))
        fc_object_fault(object, fc_member(object, "comment"), "bad-value",
                        "\"comment\" must be some text without a line end");
    dialect->syntax.comment = fc_text_of(comment);

    fc_read_word_list(object, fc_member(object, "na_values"), na_values, arena);
    read_setting(object, "delimiter", set_delimiter, dialect);
    read_mark(object, "quote", set_quote, dialect);
    read_mark(object, "escape", set_escape, dialect);
    if (!object->failed && syntax_collides(dialect))
        fc_object_fault(
            object, NULL, "conflict",
            "\"quote\" or \"escape\" is part of a delimiter; state another \"delimiter\"");
    read_setting(object, "encoding", set_encoding, dialect);
    read_setting(object, "decimal", set_decimal, dialect);
    read_setting(object, "thousands", set_thousands, dialect);
    if (marks_collide(dialect))
        fc_object_fault(object, fc_member(object, "thousands"), "conflict",
                        "\"thousands\" is also the decimal mark; state another \"decimal\"");
}

fc_status fc_read_input(fc_model *model, const fc_json *node, const fc_overrides *overrides,
                        fc_error *error) {
    fc_object object = {&model->document, node, .noun = "input"};
    fc_read_dialect(&object, &model->dialect, &model->na_values, &model->arena);
    FC_TRY(fc_override_dialect(&model->dialect, overrides, &model->arena, error));
    if (overrides->header != NULL && !model->dialect.header && model->dialect.name_count == 0)
        return fc_fail(error, FC_BAD_USAGE,
                       "without a header, the cells have no names; list them in %s",
                       FC_SETTINGS.names);
    return FC_OK;
}
