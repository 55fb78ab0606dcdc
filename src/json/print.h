/* Building a cJSON tree, and printing it as a spec that reads and diffs well. */
#pragma once

#include "json/tree.h"

#include "base/buffer.h"

/* Appends the tree and a line end. What fits 100 columns stays on one line, but each of the root's
 * members, and each declaration in those, has a line of its own. Numbers read back exactly; one
 * that is not finite, which JSON cannot hold, is null. A failure shows in the buffer. */
void fc_json_print(fc_buffer *out, const fc_json *root);

/* Remembers a failed allocation, so that building a tree needs one check. All zeros is a start. */
typedef struct {
    bool failed;
} fc_json_builder;

/* Appends `item` to an object, or to an array if `name` is NULL, and returns it. The name is
 * copied. If `parent` or `item` is NULL, as after an earlier failure, the item is freed, the
 * builder fails and the result is NULL. */
fc_json *fc_json_add(fc_json_builder *builder, fc_json *parent, const char *name, fc_json *item);
/* The same for an object, but the item takes the place of a member of that name. */
fc_json *fc_json_set(fc_json_builder *builder, fc_json *object, const char *name, fc_json *item);

/* A number, or from 2^53 in size a string of digits, as specs write it. NULL if memory ran out. */
fc_json *fc_json_integer(int64_t value);
/* A string from text without NUL bytes. NULL if memory ran out. */
fc_json *fc_json_text(fc_text text);

#define fc_json_add_object(builder, to, name) fc_json_add(builder, to, name, fc_json_new_object())
#define fc_json_add_array(builder, to, name) fc_json_add(builder, to, name, fc_json_new_array())
#define fc_json_add_string(builder, to, name, string)                                              \
    fc_json_add(builder, to, name, fc_json_new_string(string))
#define fc_json_add_text(builder, to, name, text) fc_json_add(builder, to, name, fc_json_text(text))
#define fc_json_add_number(builder, to, name, value)                                               \
    fc_json_add(builder, to, name, fc_json_new_number(value))
#define fc_json_add_integer(builder, to, name, value)                                              \
    fc_json_add(builder, to, name, fc_json_integer(value))
#define fc_json_add_bool(builder, to, name, value)                                                 \
    fc_json_add(builder, to, name, fc_json_new_bool(value))
#define fc_json_add_copy(builder, to, name, node) fc_json_add(builder, to, name, fc_json_copy(node))
