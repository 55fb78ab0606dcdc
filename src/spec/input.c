#include "spec/input.h"

#include "csv/grammar.h"
#include "csv/source.h"
#include "json/groups.h"

/* Sets a member that the command line can also give. Returns NULL, or what it must be. */
typedef const char *setter(fc_dialect *dialect, const char *value);

static bool spells(const char *value, const char *word) {
    return fc_text_equal_ignoring_case(fc_text_of(value), fc_text_of(word));
}

static const char *set_delimiter(fc_dialect *dialect, const char *value) {
    if (strcmp(value, "\\t") == 0 || spells(value, "tab"))
        value = "\t";
    if (strlen(value) != 1 || fc_is_line_end(*value) || *value == '"' || (uint8_t)*value > 0x7F)
        return "one ASCII character, and neither a quote nor a line end";
    dialect->syntax.delimiter = *value;
    return NULL;
}

static const char *set_encoding(fc_dialect *dialect, const char *value) {
    dialect->check_utf8 = !spells(value, "bytes");
    dialect->encoding = NULL;
    if (!dialect->check_utf8 || spells(value, "utf-8") || spells(value, "utf8"))
        return NULL;
    dialect->encoding = value;
    return fc_encoding_is_known(value) ? NULL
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
    return (fc_dialect){.syntax = {.quote = true, .trim = true, .comment = {"", 0}},
                        .header = true,
                        .skip_empty_rows = true,
                        .decimal = '.',
                        .thousands = {"", 0},
                        .check_utf8 = true};
}

fc_status fc_override_dialect(fc_dialect *dialect, const fc_overrides *overrides, fc_error *error) {
    const struct {
        const char *option;
        const char *value;
        setter *set;
    } given[] = {{"delimiter", overrides->delimiter, set_delimiter},
                 {"encoding", overrides->encoding, set_encoding},
                 {"decimal", overrides->decimal, set_decimal},
                 {"thousands", overrides->thousands, set_thousands},
                 {"skip-lines", overrides->skip_lines, set_skip_lines}};
    for (size_t i = 0; i < FC_COUNT(given); i++) {
        const char *expected =
            given[i].value != NULL ? given[i].set(dialect, given[i].value) : NULL;
        if (expected != NULL)
            return fc_fail(error, FC_BAD_USAGE, "--%s must be %s, not %s", given[i].option,
                           expected, FC_NAME(given[i].value));
    }
    if ((overrides->decimal != NULL || overrides->thousands != NULL) && marks_collide(dialect))
        return fc_fail(error, FC_BAD_USAGE,
                       "the decimal and thousands marks are both \"%c\"; give --decimal and "
                       "--thousands different ones",
                       dialect->decimal);
    return FC_OK;
}

static void read_setting(fc_object *object, const char *member, setter *set, fc_dialect *dialect) {
    const char *value = "";
    const char *expected = fc_get_string(object, member, &value) ? set(dialect, value) : NULL;
    if (expected != NULL)
        fc_object_fault(object, fc_member(object, member), "bad-value", "\"%s\" must be %s, not %s",
                        member, expected, FC_NAME(value));
}

static void read_names(fc_plan *plan, fc_object *object) {
    const cJSON *node = fc_member(object, "names");
    fc_expansion names = {0};
    if (node == NULL && !plan->dialect.header)
        fc_object_fault(object, NULL, "missing-member",
                        "without a header, the cells have no names; list them in \"names\"");
    if (!fc_expand_names(object, node, &plan->arena, &names))
        return;
    fc_text *texts = fc_arena_alloc(&plan->arena, names.count, sizeof *texts);
    for (size_t i = 0; texts != NULL && i < names.count; i++)
        texts[plan->dialect.name_count++] = fc_text_of(names.items[i].name);
    plan->dialect.names = texts;
}

static void read_members(fc_plan *plan, fc_object *object) {
    fc_dialect *dialect = &plan->dialect;
    fc_get_bool(object, "header", &dialect->header);
    fc_get_bool(object, "quote", &dialect->syntax.quote);
    fc_get_bool(object, "trim", &dialect->syntax.trim);
    fc_get_bool(object, "skip_empty_rows", &dialect->skip_empty_rows);
    read_names(plan, object);
    const char *comment = "";
    if (fc_get_string(object, "comment", &comment) && (!*comment || strpbrk(comment, "\r\n")))
        fc_object_fault(object, fc_member(object, "comment"), "bad-value",
                        "\"comment\" must be some text without a line end");
    dialect->syntax.comment = fc_text_of(comment);
    int64_t skip_lines = 0;
    fc_get_integer(object, "skip_lines", 0, INT64_MAX, &skip_lines);
    dialect->skip_lines = (uint64_t)skip_lines;
    fc_read_word_list(object, fc_member(object, "na_values"), &plan->na_values, &plan->arena);
    read_setting(object, "delimiter", set_delimiter, dialect);
    read_setting(object, "encoding", set_encoding, dialect);
    read_setting(object, "decimal", set_decimal, dialect);
    read_setting(object, "thousands", set_thousands, dialect);
    if (marks_collide(dialect))
        fc_object_fault(object, fc_member(object, "thousands"), "conflict",
                        "\"thousands\" is also the decimal mark; state another \"decimal\"");
}

fc_status fc_read_input(fc_plan *plan, const cJSON *node, const fc_overrides *overrides,
                        fc_error *error) {
    fc_object object = {&plan->document, node, .noun = "input"};
    plan->dialect = fc_default_dialect();
    if (node != NULL && fc_object_check(&object,
                                        FC_LIST("header", "names", "delimiter", "quote", "trim",
                                                "comment", "skip_lines", "skip_empty_rows",
                                                "na_values", "decimal", "thousands", "encoding"),
                                        NULL))
        read_members(plan, &object);
    return overrides != NULL ? fc_override_dialect(&plan->dialect, overrides, error) : FC_OK;
}
