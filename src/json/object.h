/* Typed reading of one JSON object. A fault is reported and reading goes on, so that one pass finds
 * them all: each getter leaves its result as it was, and returns false, if the member is absent or
 * wrong. */
#pragma once

#include "tensor/shape.h"
#include "json/document.h"

typedef struct {
    fc_json_document *document;
    const fc_json *node;
    const char *noun; /* messages begin with `NOUN "NAME": `; either may be NULL */
    const char *name;
    bool failed;     /* a fault has been reported through it, other than an unknown member */
    bool has_strays; /* an unknown member has: what was read may not be what was meant */
} fc_object;

/* Report at `node`, or at the object if that is NULL. The format is as for fc_error_set.
 * fc_object_fault returns false. */
bool fc_object_fault(fc_object *object, const fc_json *node, const char *code, const char *format,
                     ...) FC_PRINTF(4);
void fc_object_warn(fc_object *object, const fc_json *node, const char *code, const char *format,
                    ...) FC_PRINTF(4);
/* Reports a fault at a line of a file that `node` names. */
bool fc_object_fault_in(fc_object *object, const fc_json *node, const char *file, size_t line,
                        const char *code, const char *format, ...) FC_PRINTF(6);

const fc_json *fc_member(const fc_object *object, const char *name);
/* Checks that the node is an object with no members but those listed, in `allowed` or in `more`
 * (which may be NULL). Both end with NULL. Returns whether it is an object. */
bool fc_object_check(fc_object *object, const char *const *allowed, const char *const *more);
/* The same, with a hint of its own for the members in `misplaced`. */
bool fc_object_check_against(fc_object *object, const char *const *allowed, const char *const *more,
                             const char *const *misplaced, const char *hint);
/* Reports the member's absence, unless a misspelling of it has been reported. */
const fc_json *fc_require(fc_object *object, const char *name);
/* Checks that the node is an object, and reads its required member `type`. */
bool fc_object_type(fc_object *object, const char *const *types, int *type);
/* Reports it if both members are present, and returns false. */
bool fc_exclusive(fc_object *object, const char *one, const char *other);

/* These take a node, which may be NULL: a member, or an element of one. */
bool fc_as_bool(fc_object *object, const fc_json *node, bool *value);
bool fc_as_string(fc_object *object, const fc_json *node, const char **value);
bool fc_as_number(fc_object *object, const fc_json *node, double *value);
/* A whole number below 2^53 in size, or any int64 as a string of digits. */
bool fc_as_integer(fc_object *object, const fc_json *node, int64_t low, int64_t high,
                   int64_t *value);
/* The position of a string among `choices`, which ends with NULL. */
bool fc_as_choice(fc_object *object, const fc_json *node, const char *const *choices, int *value);
bool fc_as_array(fc_object *object, const fc_json *node, size_t *count);
/* Positive dimensions; one may be -1 if `allow_unknown`. */
bool fc_as_shape(fc_object *object, const fc_json *node, bool allow_unknown, fc_shape *shape);

/* A string that spells an int64. */
bool fc_string_is_integer(const char *string, int64_t *value);

#define fc_get_string(object, name, value) fc_as_string(object, fc_member(object, name), value)
#define fc_get_number(object, name, value) fc_as_number(object, fc_member(object, name), value)
#define fc_get_integer(object, name, low, high, value)                                             \
    fc_as_integer(object, fc_member(object, name), low, high, value)
