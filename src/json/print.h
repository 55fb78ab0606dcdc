/* Building a cJSON tree, and printing it as a spec that reads and diffs well. */
#ifndef FEATCOL_JSON_PRINT_H
#define FEATCOL_JSON_PRINT_H

#include <cjson/cJSON.h>

#include "base/buffer.h"

/* Appends the tree and a line end. What fits 100 columns stays on one line, but each of the root's
 * members, and each declaration in those, has a line of its own. Numbers read back exactly; one
 * that is not finite, which JSON cannot hold, is null. A failure shows in the buffer. */
void fc_json_print(fc_buffer *out, const cJSON *root);

/* Remembers a failed allocation, so that building a tree needs one check. All zeros is a start. */
typedef struct {
    bool failed;
} fc_json_builder;

/* Appends `item` to an object, or to an array if `name` is NULL, and returns it. The name is
 * copied. If `parent` or `item` is NULL, as after an earlier failure, the item is freed, the
 * builder fails and the result is NULL. */
cJSON *fc_json_add(fc_json_builder *builder, cJSON *parent, const char *name, cJSON *item);
/* The same for an object, but the item takes the place of a member of that name. */
cJSON *fc_json_set(fc_json_builder *builder, cJSON *object, const char *name, cJSON *item);

/* A number, or from 2^53 in size a string of digits, as specs write it. NULL if memory ran out. */
cJSON *fc_json_integer(int64_t value);
/* A string from text without NUL bytes. NULL if memory ran out. */
cJSON *fc_json_text(fc_text text);

#define fc_json_add_object(builder, to, name) fc_json_add(builder, to, name, cJSON_CreateObject())
#define fc_json_add_array(builder, to, name) fc_json_add(builder, to, name, cJSON_CreateArray())
#define fc_json_add_string(builder, to, name, string)                                              \
    fc_json_add(builder, to, name, cJSON_CreateString(string))
#define fc_json_add_text(builder, to, name, text) fc_json_add(builder, to, name, fc_json_text(text))
#define fc_json_add_number(builder, to, name, value)                                               \
    fc_json_add(builder, to, name, cJSON_CreateNumber(value))
#define fc_json_add_integer(builder, to, name, value)                                              \
    fc_json_add(builder, to, name, fc_json_integer(value))
#define fc_json_add_bool(builder, to, name, value)                                                 \
    fc_json_add(builder, to, name, cJSON_CreateBool(value))
#define fc_json_add_copy(builder, to, name, node)                                                  \
    fc_json_add(builder, to, name, cJSON_Duplicate(node, true))

#endif
