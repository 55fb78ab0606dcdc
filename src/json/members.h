/* A table of an object's members. Reading a spec, comparing two, and the JSON Schema all follow it.
 */
#pragma once

#include "json/object.h"

typedef enum {
    FC_OWN, /* whoever has the table reads and compares it */
    FC_BOOLEAN,
    FC_STRING,
    FC_INTEGER,
    FC_CHOICE,
    FC_OBJECT, /* its members go into the same struct */
} fc_member_kind;

/* A row of zeros ends a table. */
typedef struct fc_member_row {
    const char *name;
    const char *help;
    fc_member_kind kind;
    size_t offset; /* of its bool, const char *, int64_t or enum in the struct that is read into */
    int64_t low, high;
    const char *const *choices;
    const struct fc_member_row *members;
    int64_t usual; /* its value if it is absent; one out of range stands for none */
    /* What the JSON Schema says, with ' for ". By default that follows from the kind, and an FC_OWN
     * member is a string. */
    const char *schema;
    const char *const *excludes;
    const char *file_ending; /* it names a file, which ends so in a fitted folder */
    bool is_required;
    bool is_alternative; /* one of those so marked is required */
    bool is_learnt;      /* a fit fills it in, or makes it void */
    bool is_read_late;   /* by whoever has the table, since its range depends on another member */
    bool is_unstated;    /* by itself, a change in it changes no value */
} fc_member_row;

#define FC_BOOLEAN_IN(Type, member) FC_BOOLEAN, offsetof(Type, member)
#define FC_STRING_IN(Type, member) FC_STRING, offsetof(Type, member)
#define FC_INTEGER_IN(Type, member, low, high) FC_INTEGER, offsetof(Type, member), low, high
#define FC_CHOICE_IN(Type, member, ...)                                                            \
    FC_CHOICE, offsetof(Type, member), .choices = FC_LIST(__VA_ARGS__)

#define FC_SCHEMA_OF(definition) "'allOf': [{'$ref': '#/definitions/" definition "'}]"
#define FC_SCHEMA_OF_STRINGS "'type': 'array', 'items': {'type': 'string'}"
#define FC_SCHEMA_OF_NAME_OR_NAMES                                                                 \
    "'anyOf': [{'type': 'string'}, {" FC_SCHEMA_OF_STRINGS ", 'minItems': 1}]"
#define FC_SCHEMA_OF_NUMBERS "'type': 'array', 'items': {'$ref': '#/definitions/number'}"
#define FC_SCHEMA_OF_SHAPE(least)                                                                  \
    "'type': 'array', 'maxItems': 16, 'items': {'minimum': " #least ", " FC_SCHEMA_OF("integer") "}"

/* The members' names, and NULL after them. Returns `names`. */
enum { FC_MOST_MEMBERS = 24 };
const char *const *fc_member_names(const fc_member_row *rows, const char *names[FC_MOST_MEMBERS]);
#define FC_MEMBER_NAMES(rows) fc_member_names(rows, (const char *[FC_MOST_MEMBERS]){0})

/* Gives each member its value or, if it is absent or wrong, its usual one. The object may have no
 * node. Unknown members are for fc_object_check to find. */
void fc_read_members(fc_object *object, const fc_member_row *rows, void *target);

/* For the kinds that have a `usual`: what was read, and whether a value is one and not none. */
int64_t fc_member_value(const fc_member_row *row, const void *target);
bool fc_member_allows(const fc_member_row *row, int64_t value);
