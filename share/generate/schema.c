/* The JSON Schema of a spec, from the tables of members that the compiler reads specs with. */
#include "generate.h"
#include "model/column/column.h"
#include "model/input.h"
#include "model/node/learner.h"
#include "json/print.h"

#define TEMPLATE "{'$ref': '#/definitions/template'}"
#define NOTE "'description': {'description': 'A note for people. featcol ignores it.'}"

static const char TOP[] =
    "'$schema': 'http://json-schema.org/draft-07/schema#', 'title': 'featcol spec',"
    "'description': 'How featcol turns CSV into tensors. This schema knows the members and their "
    "types; featcol check knows the rest.',"
    "'type': 'object', 'required': ['version', 'columns', 'outputs'], 'additionalProperties': "
    "false,"
    "'properties': {"
    "'$schema': {'description': 'Where an editor finds this schema. featcol ignores it.'}," NOTE ","
    "'version': {'description': 'The version of the format of specs.', 'const': 1},"
    "'" FC_ROWS_CHECKSUM "': {'description': 'In unfinished.json: of the split and the choice of "
    "rows, which every round of the fit must share.', 'type': 'string'},"
    "'input': {'description': 'How the files are written.', 'allOf': [{'$ref': "
    "'#/definitions/input'}],"
    "'if': {'required': ['header'], 'properties': {'header': {'const': false}}}, 'then': "
    "{'required': ['names']}},"
    "'joins': {'description': 'Tables by name, whose cells become cells of the row.',"
    "'type': 'object', 'propertyNames': {'pattern': '^[^.={}]+$'},"
    "'additionalProperties': {'$ref': '#/definitions/join'}},"
    "'fields': {'description': 'Fields by name. Declaring one is optional: the name of any cell is "
    "a field. "
    "A name may hold one group, such as I{1..13}.',"
    "'type': 'object', 'additionalProperties': {'$ref': '#/definitions/field'}},"
    "'columns': {'description': 'Columns by name. A name may hold one group, such as C{1..26}.',"
    "'type': 'object', 'additionalProperties': {'$ref': '#/definitions/column'}},"
    "'outputs': {'description': 'Outputs by name, which their tensors take.', 'type': 'object', "
    "'minProperties': 1,"
    "'propertyNames': {'pattern': '^[A-Za-z_][A-Za-z0-9_]*$', 'maxLength': 200},"
    "'additionalProperties': {'$ref': '#/definitions/output'}}}";

/* The definitions that the tables' own pieces of schema refer to. */
static const char SHARED[] =
    "'template': {'description': 'In the declaration of a group, {} stands for each member.',"
    "'type': 'string', 'pattern': '\\\\{\\\\}'},"
    "'integer': {'description': 'An integer. From 2^53 in size it is written as a string.',"
    "'anyOf': [{'type': 'integer'}, {'type': 'string', 'pattern': '^-?[0-9]+$'}, " TEMPLATE "]},"
    "'number': {'description': 'A number. An integer from 2^53 in size is written as a string.',"
    "'anyOf': [{'type': 'number'}, {'type': 'string', 'pattern': '^-?[0-9]{16,}$'}, " TEMPLATE "]},"
    "'per_element': {'description': 'One number for all elements, or one for each.',"
    "'anyOf': [{'$ref': '#/definitions/number'}, {" FC_SCHEMA_OF_NUMBERS ", 'minItems': 1}]}";

typedef struct {
    fc_json_builder json;
    fc_arena arena;
    fc_json *definitions;
    bool allows_groups; /* so that any string may hold {} */
} schema;

/* Adds members that are written with ' for ". */
FC_PRINTF(3) static void add_members(schema *self, fc_json *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *members = fc_arena_vformat(&self->arena, format, arguments);
    va_end(arguments);
    char *text = members != NULL ? fc_arena_format(&self->arena, "{%s}", members) : NULL;
    for (char *at = text; at != NULL && (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    fc_json *parsed = NULL;
    self->json.failed |=
        text == NULL || fc_json_parse_plainly(fc_text_of(text), &parsed, &(fc_error){0}) != FC_OK ||
        parsed == NULL;
    const fc_json *member;
    FC_JSON_EACH(member, parsed) {
        fc_json_add_copy(&self->json, to, member->string, member);
    }
    fc_json_free(parsed);
}

/* The member of that name, which is added first if it is absent. */
static fc_json *list_in(schema *self, fc_json *to, const char *name) {
    fc_json *list = fc_json_member(to, name);
    return list != NULL ? list : fc_json_add_array(&self->json, to, name);
}

static void add_choice(schema *self, fc_json *to, const char *word) {
    if (self->allows_groups && fc_json_member(to, "anyOf") == NULL)
        add_members(self, to, "'anyOf': [{}, " TEMPLATE "]");
    fc_json *choices = self->allows_groups ? fc_json_item(fc_json_member(to, "anyOf"), 0) : to;
    fc_json_add_string(&self->json, list_in(self, choices, "enum"), NULL, word);
}

static void add_object(schema *self, fc_json *to, const fc_member_row *rows);

static void add_kind(schema *self, fc_json *to, const fc_member_row *row) {
    /* Bounds and defaults beyond this are those of int64, and say nothing. */
    const int64_t exact = INT64_C(1) << 53;
    if (row->schema != NULL) {
        add_members(self, to, "%s", row->schema);
    } else if (row->kind == FC_INTEGER) {
        add_members(self, to, FC_SCHEMA_OF("integer"));
        if (row->low > -exact)
            fc_json_add_integer(&self->json, to, "minimum", row->low);
        if (row->high < exact)
            fc_json_add_integer(&self->json, to, "maximum", row->high);
    } else if (row->kind == FC_CHOICE) {
        for (const char *const *word = row->choices; *word != NULL; word++)
            add_choice(self, to, *word);
    } else if (row->kind == FC_OBJECT) {
        add_object(self, to, row->members);
    } else {
        add_members(self, to, "'type': '%s'", row->kind == FC_BOOLEAN ? "boolean" : "string");
    }
    if (fc_member_allows(row, row->usual))
        fc_json_add(&self->json, to, "default",
                    row->kind == FC_BOOLEAN  ? fc_json_new_bool(row->usual != 0)
                    : row->kind == FC_CHOICE ? fc_json_new_string(row->choices[row->usual])
                                             : fc_json_integer(row->usual));
}

static void add_rules(schema *self, fc_json *to, const fc_member_row *row) {
    if (row->is_required)
        fc_json_add_string(&self->json, list_in(self, to, "required"), NULL, row->name);
    if (row->is_alternative)
        add_members(self, fc_json_add_object(&self->json, list_in(self, to, "anyOf"), NULL),
                    "'required': ['%s']", row->name);
    for (const char *const *other = row->excludes; other != NULL && *other != NULL; other++)
        add_members(self, fc_json_add_object(&self->json, list_in(self, to, "allOf"), NULL),
                    "'not': {'required': ['%s', '%s']}", row->name, *other);
}

static void add_object(schema *self, fc_json *to, const fc_member_row *rows) {
    add_members(self, to, "'type': 'object', 'additionalProperties': false");
    fc_json *properties = fc_json_add_object(&self->json, to, "properties");
    for (const fc_member_row *row = rows; row->name != NULL; row++) {
        fc_json *member = fc_json_add_object(&self->json, properties, row->name);
        fc_json_add_string(&self->json, member, "description", row->help);
        add_kind(self, member, row);
        add_rules(self, to, row);
    }
}

/* Returns its properties. */
static fc_json *define(schema *self, const char *name, const char *help,
                       const fc_member_row *rows) {
    fc_json *definition = fc_json_add_object(&self->json, self->definitions, name);
    fc_json_add_string(&self->json, definition, "description", help);
    add_object(self, definition, rows);
    return fc_json_member(definition, "properties");
}

/* A column or an output, whose type chooses its members. */
static void define_noun(schema *self, const char *noun, const char *help) {
    add_members(self, self->definitions,
                "'%s': {'description': '%s', 'type': 'object', 'required': ['type'], 'properties': "
                "{'type': {'description': 'The kind of %s.'}}}",
                noun, help, noun);
}

static void define_type(schema *self, const char *noun, const char *type, const char *help,
                        const fc_member_row *rows) {
    fc_json *typed = fc_json_member(self->definitions, noun);
    const char *name = fc_arena_format(&self->arena, "%s_%s", type, noun);
    if (name == NULL)
        return;
    add_choice(self, fc_json_member(fc_json_member(typed, "properties"), "type"), type);
    add_members(self, fc_json_add_object(&self->json, list_in(self, typed, "allOf"), NULL),
                "'if': {'required': ['type'], 'properties': {'type': {'const': '%s'}}}, 'then': "
                "{'$ref': '#/definitions/%s'}",
                type, name);
    fc_json *properties = define(self, name, help, rows);
    add_members(self, properties, "'type': {'const': '%s'}, " NOTE, type);
    fc_json_add_string(&self->json, fc_json_member(properties, "type"), "description", help);
}

void write_schema(fc_buffer *out) {
    schema self = {0};
    fc_json *root = fc_json_new_object();
    add_members(&self, root, "%s", TOP);
    self.definitions = fc_json_add_object(&self.json, root, "definitions");
    define(&self, "input", "How the files are written.", FC_INPUT_MEMBERS);
    add_members(&self, define(&self, "join", FC_JOIN.help, FC_JOIN.members), NOTE);
    self.allows_groups = true;
    add_members(&self, define(&self, "field", FC_FIELD.help, FC_FIELD.members), NOTE);
    define_noun(&self, "column", "Computes a feature from fields or from other columns.");
    for (const fc_node_type *const *type = FC_COLUMN_TYPES; *type != NULL; type++)
        define_type(&self, "column", (*type)->name, (*type)->help, (*type)->members);
    self.allows_groups = false;
    define_noun(&self, "output", "Lays columns out as tensors.");
    for (const fc_output_type *const *type = FC_OUTPUT_TYPES; *type != NULL; type++)
        define_type(&self, "output", (*type)->name, (*type)->help, (*type)->members);
    add_members(&self, self.definitions, "%s", SHARED);
    out->failed |= self.json.failed || self.arena.out_of_memory;
    if (!out->failed)
        fc_json_print(out, root);
    fc_json_free(root);
    fc_arena_free(&self.arena);
}
