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
    {"delimiter", "One ASCII character. Unset, it is found among comma, tab, semicolon and bar.",
     .schema = "'type': 'string', 'pattern': '^([\\\\x01-\\\\x7f]|\\\\\\\\t|[Tt][Aa][Bb])$'"},
    {"quote", "false makes the double quote an ordinary byte.",
     FC_BOOLEAN_IN(fc_dialect, syntax.quote), .usual = true},
    {"trim", "Drops spaces and tabs around cells and list items. TensorFlow does not.",
     FC_BOOLEAN_IN(fc_dialect, syntax.trim), .usual = true},
    {"comment", "Skips lines that begin with this text.",
     .schema = "'type': 'string', 'minLength': 1"},
    {"skip_lines", "Skips this many lines of each file first.",
     FC_INTEGER_IN(fc_dialect, skip_lines, 0, INT64_MAX)},
    {"skip_empty_rows", "Skips rows such as ,,, that spreadsheets leave.",
     FC_BOOLEAN_IN(fc_dialect, skip_empty_rows), .usual = true},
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

static const char *set_delimiter(fc_dialect *dialect, const char *value) {
    if (strcmp(value, "\\t") == 0 || FC_SPELLS(fc_text_of(value), "tab"))
        value = "\t";
    if (strlen(value) != 1 || fc_is_line_end(*value) || *value == '"' || (uint8_t)*value > 0x7F)
        return "one ASCII character, and neither a quote nor a line end";
    dialect->syntax.delimiter = *value;
    return NULL;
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

fc_dialect fc_default_dialect(void) {
    fc_dialect dialect = {
        .syntax.comment = {"", 0}, .decimal = '.', .thousands = {"", 0}, .check_utf8 = true};
    fc_read_members(&(fc_object){0}, FC_INPUT_MEMBERS, &dialect);
    return dialect;
}

fc_status fc_override_dialect(fc_dialect *dialect, const fc_overrides *overrides, fc_error *error) {
    const struct {
        const char *option;
        const char *value;
        setter *set;
    } given[] = {{FC_SETTINGS.delimiter, overrides->delimiter, set_delimiter},
                 {FC_SETTINGS.encoding, overrides->encoding, set_encoding},
                 {FC_SETTINGS.decimal, overrides->decimal, set_decimal},
                 {FC_SETTINGS.thousands, overrides->thousands, set_thousands},
                 {FC_SETTINGS.skip_lines, overrides->skip_lines, set_skip_lines}};
    dialect->is_typed = overrides->is_typed;
    for (size_t i = 0; i < FC_COUNT(given); i++) {
        const char *expected =
            given[i].value != NULL ? given[i].set(dialect, given[i].value) : NULL;
        if (expected != NULL)
            return fc_fail(error, FC_BAD_USAGE, "%s must be %s, not %s", given[i].option, expected,
                           FC_NAME(given[i].value));
    }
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

static void read_names(fc_model *model, fc_object *object) {
    const fc_json *node = fc_member(object, "names");
    fc_expansion names = {0};
    if (node == NULL && !model->dialect.header)
        fc_object_fault(object, NULL, "missing-member",
                        "without a header, the cells have no names; list them in \"names\"");
    if (!fc_expand_names(object, node, &model->arena, &names))
        return;
    fc_text *texts = fc_arena_alloc(&model->arena, names.count, sizeof *texts);
    for (size_t i = 0; texts != NULL && i < names.count; i++)
        texts[model->dialect.name_count++] = fc_text_of(names.items[i].name);
    model->dialect.names = texts;
}

static void read_members(fc_model *model, fc_object *object) {
    fc_dialect *dialect = &model->dialect;
    fc_read_members(object, FC_INPUT_MEMBERS, dialect);
    read_names(model, object);
    const char *comment = "";
    if (fc_get_string(object, "comment", &comment) && (!*comment || strpbrk(comment, "\r\n")))
        fc_object_fault(object, fc_member(object, "comment"), "bad-value",
                        "\"comment\" must be some text without a line end");
    dialect->syntax.comment = fc_text_of(comment);

    fc_read_word_list(object, fc_member(object, "na_values"), &model->na_values, &model->arena);
    read_setting(object, "delimiter", set_delimiter, dialect);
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
    model->dialect = fc_default_dialect();
    if (node != NULL && fc_object_check(&object, FC_MEMBER_NAMES(FC_INPUT_MEMBERS), NULL))
        read_members(model, &object);
    return fc_override_dialect(&model->dialect, overrides, error);
}
