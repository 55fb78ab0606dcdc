#include "json/object.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((format(printf, 4, 0))) static void report(fc_object *object, const fc_json *node,
                                                         fc_diagnostic diagnostic,
                                                         const char *format, va_list arguments) {
    char message[FC_MESSAGE_BYTES];
    int size = object->noun == NULL ? 0
               : object->name == NULL
                   ? sprintf(message, "%s: ", object->noun)
                   : sprintf(message, "%s %s: ", object->noun, FC_NAME(object->name));
    char *end = message + size +
                fc_word_message(message + size, sizeof message - (size_t)size, format, arguments);
    diagnostic.hint = *end != '\0' ? fc_hint_after(end) : NULL;
    *end = '\0';
    diagnostic.message = message;
    object->failed |= !diagnostic.is_warning;
    fc_json_report(object->document, node != NULL ? node : object->node, diagnostic);
}

bool fc_object_fault(fc_object *object, const fc_json *node, const char *code, const char *format,
                     ...) {
    va_list arguments;
    va_start(arguments, format);
    report(object, node, (fc_diagnostic){.code = code}, format, arguments);
    va_end(arguments);
    return false;
}

void fc_object_warn(fc_object *object, const fc_json *node, const char *code, const char *format,
                    ...) {
    va_list arguments;
    va_start(arguments, format);
    report(object, node, (fc_diagnostic){.is_warning = true, .code = code}, format, arguments);
    va_end(arguments);
}

bool fc_object_fault_in(fc_object *object, const fc_json *node, const char *file, size_t line,
                        const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(object, node, (fc_diagnostic){.code = code, .file = file, .line = line, .column = 1},
           format, arguments);
    va_end(arguments);
    return false;
}

const fc_json *fc_member(const fc_object *object, const char *name) {
    return fc_json_is_object(object->node) ? fc_json_member(object->node, name) : NULL;
}

static int position_in(const char *const *list, const char *name) {
    for (int i = 0; list != NULL && list[i] != NULL; i++)
        if (strcmp(list[i], name) == 0)
            return i;
    return -1;
}

static bool is_listed(const char *const *list, const char *name) {
    return position_in(list, name) >= 0;
}

static void offer_all(fc_nearest *nearest, const char *const *list) {
    for (; list != NULL && *list != NULL; list++)
        fc_nearest_offer(nearest, fc_text_of(*list));
}

static bool is_object(fc_object *object) {
    return fc_json_is_object(object->node) ||
           fc_object_fault(object, NULL, "wrong-type", "this must be an object: {...}");
}

bool fc_object_type(fc_object *object, const char *const *types, int *type) {
    return is_object(object) && fc_as_choice(object, fc_require(object, "type"), types, type);
}

bool fc_object_check_against(fc_object *object, const char *const *allowed, const char *const *more,
                             const char *const *misplaced, const char *hint) {
    if (!is_object(object))
        return false;
    bool had_failed = object->failed;
    for (const fc_json *member = object->node->child; member != NULL; member = member->next) {
        const char *name = member->string;
        fc_nearest nearest = {.wanted = fc_text_of(name)};
        if (is_listed(allowed, name) || is_listed(more, name))
            continue;
        object->has_strays = true;
        offer_all(&nearest, allowed);
        offer_all(&nearest, more);
        if (is_listed(misplaced, name))
            fc_object_fault(object, member, "unknown-member", "unknown member %s; %s",
                            FC_NAME(name), hint);
        else if (fc_nearest_is_close(&nearest))
            fc_object_fault(object, member, "unknown-member", "unknown member %s; did you mean %s?",
                            FC_NAME(name), FC_QUOTE(nearest.best));
        else
            fc_object_fault(object, member, "unknown-member", "unknown member %s; %s",
                            FC_NAME(name), FC_SUGGEST(&nearest));
    }
    object->failed = had_failed;
    return true;
}

bool fc_object_check(fc_object *object, const char *const *allowed, const char *const *more) {
    return fc_object_check_against(object, allowed, more, NULL, NULL);
}

const fc_json *fc_require(fc_object *object, const char *name) {
    const fc_json *found = fc_member(object, name);
    if (found != NULL || !fc_json_is_object(object->node))
        return found;
    fc_nearest nearest = {.wanted = fc_text_of(name)};
    for (const fc_json *member = object->node->child; member != NULL; member = member->next)
        fc_nearest_offer(&nearest, fc_text_of(member->string));
    if (!object->has_strays || nearest.best.data == NULL || nearest.distance > 2)
        fc_object_fault(object, NULL, "missing-member", "a member is missing; add \"%s\"", name);
    object->failed = true;
    return NULL;
}

bool fc_exclusive(fc_object *object, const char *one, const char *other) {
    return fc_member(object, one) == NULL || fc_member(object, other) == NULL ||
           fc_object_fault(object, fc_member(object, other), "conflict",
                           "\"%s\" and \"%s\" exclude each other; remove one", one, other);
}

/* The member that is, or holds, the node. */
static const char *member_name(const fc_object *object, const fc_json *node) {
    const char *name = node->string != NULL ? node->string : "";
    for (const fc_json *member = object->node->child; member != NULL; member = member->next)
        if (member->string != NULL && member->valueint <= node->valueint)
            name = member->string;
    return name;
}

static bool wrong(fc_object *object, const fc_json *node, const char *code, const char *expected) {
    const char *name = member_name(object, node);
    bool is_member = fc_member(object, name) == node;
    return fc_object_fault(object, node, code, "%s%s must be %s", is_member ? "" : "each item of ",
                           FC_NAME(name), expected);
}

bool fc_as_bool(fc_object *object, const fc_json *node, bool *value) {
    if (!fc_json_is_bool(node))
        return node != NULL && wrong(object, node, "wrong-type", "true or false");
    *value = fc_json_is_true(node);
    return true;
}

bool fc_as_string(fc_object *object, const fc_json *node, const char **value) {
    if (node == NULL || !fc_json_is_string(node))
        return node != NULL && wrong(object, node, "wrong-type", "a string");
    *value = node->valuestring;
    return true;
}

bool fc_string_is_integer(const char *string, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(string, &end, 10);
    return fc_is_digit(string[string[0] == '-']) && *end == '\0' && errno == 0;
}

static bool fail_large_integer(fc_object *object, const fc_json *node) {
    return fc_object_fault(object, node, "large-integer",
                           "%s has an integer of 2^53 or more, which JSON readers round; write it "
                           "as a string, in quotes",
                           FC_NAME(member_name(object, node)));
}

bool fc_as_number(fc_object *object, const fc_json *node, double *value) {
    int64_t integer;
    if (node == NULL)
        return false;
    if (fc_json_is_string(node) && fc_string_is_integer(node->valuestring, &integer) &&
        fabs((double)integer) >= 0x1p53) {
        *value = (double)integer;
        return true;
    }
    if (!fc_json_is_number(node) || !isfinite(node->valuedouble))
        return wrong(object, node, "wrong-type", "a finite number");
    if (fc_json_rounded_digits(object->document, node).size > 0)
        return fail_large_integer(object, node);
    *value = node->valuedouble;
    return true;
}

bool fc_as_integer(fc_object *object, const fc_json *node, int64_t low, int64_t high,
                   int64_t *value) {
    int64_t integer = 0;
    if (node == NULL)
        return false;
    if (fc_json_is_number(node) && fabs(node->valuedouble) >= 0x1p53)
        return fail_large_integer(object, node);
    if (fc_json_is_number(node) && node->valuedouble == floor(node->valuedouble))
        integer = (int64_t)node->valuedouble;
    else if (!fc_json_is_string(node) || !fc_string_is_integer(node->valuestring, &integer))
        return wrong(object, node, "wrong-type", "an integer");
    if (integer < low || integer > high) {
        char range[64];
        if (high == INT64_MAX)
            (void)sprintf(range, "at least %" PRId64, low);
        else
            (void)sprintf(range, "from %" PRId64 " to %" PRId64, low, high);
        return wrong(object, node, "bad-value", range);
    }
    *value = integer;
    return true;
}

bool fc_as_choice(fc_object *object, const fc_json *node, const char *const *choices, int *value) {
    const char *string = "";
    if (!fc_as_string(object, node, &string))
        return false;
    fc_nearest nearest = {.wanted = fc_text_of(string)};
    int position = position_in(choices, string);
    if (position >= 0) {
        *value = position;
        return true;
    }
    offer_all(&nearest, choices);
    char listed[512] = "";
    for (size_t i = 0, size = 0; choices[i] != NULL && size < sizeof listed; i++)
        size += (size_t)snprintf(listed + size, sizeof listed - size, "%s\"%s\"", i > 0 ? ", " : "",
                                 choices[i]);
    if (fc_nearest_is_close(&nearest))
        return fc_object_fault(object, node, "bad-value", "%s cannot be %s; did you mean %s?",
                               FC_NAME(member_name(object, node)), FC_NAME(string),
                               FC_QUOTE(nearest.best));
    return fc_object_fault(object, node, "bad-value", "%s cannot be %s; choose from %s",
                           FC_NAME(member_name(object, node)), FC_NAME(string), listed);
}

bool fc_as_array(fc_object *object, const fc_json *node, size_t *count) {
    if (!fc_json_is_array(node))
        return node != NULL && wrong(object, node, "wrong-type", "an array: [...]");
    *count = (size_t)fc_json_count(node);
    return true;
}

bool fc_as_shape(fc_object *object, const fc_json *node, bool allow_unknown, fc_shape *shape) {
    size_t rank = 0;
    if (node == NULL || !fc_as_array(object, node, &rank))
        return false;
    if (rank > FC_MAX_RANK)
        return wrong(object, node, "limit", "no longer than the limit of 16 dimensions");
    fc_shape read = {0};
    for (const fc_json *item = node->child; item != NULL; item = item->next) {
        int64_t *size = &read.dims[read.rank++];
        if (!fc_as_integer(object, item, allow_unknown ? -1 : 1, INT64_MAX, size))
            return false;
        if (*size == 0)
            return wrong(object, item, "bad-value", "positive, or -1 just once");
        allow_unknown &= *size != -1;
    }
    *shape = read;
    return true;
}
