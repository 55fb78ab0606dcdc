#include "json/print.h"

#include <math.h>
#include <stdlib.h>

#include "base/digits.h"
#include "json/writer.h"

enum { LINE_WIDTH = 100 };

static fc_json_writer open_node(fc_json_writer *parent, const char *name, const fc_json *node,
                                fc_json_layout layout) {
    return (fc_json_is_object(node) ? fc_json_open_object : fc_json_open_array)(parent, name,
                                                                                layout);
}

static const char *name_in(const fc_json *parent, const fc_json *child) {
    return fc_json_is_object(parent) ? child->string : NULL;
}

/* Writes the node on one line, but gives up once the buffer has passed `limit` bytes. */
static void write_flat(fc_json_writer *parent, const char *name, const fc_json *node,
                       size_t limit) {
    if (fc_json_is_string(node)) {
        fc_json_put_string(parent, name, node->valuestring);
    } else if (fc_json_is_number(node)) {
        fc_json_put_number(parent, name, node->valuedouble);
    } else if (fc_json_is_object(node) || fc_json_is_array(node)) {
        fc_json_writer items = open_node(parent, name, node, FC_JSON_INLINE);
        for (const fc_json *at = node->child; at != NULL && items.out->size <= limit; at = at->next)
            write_flat(&items, name_in(node, at), at, limit);
        fc_json_close(&items);
    } else {
        fc_json_put_literal(parent, name,
                            fc_json_is_true(node)    ? "true"
                            : fc_json_is_false(node) ? "false"
                                                     : "null");
    }
}

/* Adds the node as `layout` says, if it and a comma then fit their line. */
static bool try_flat(fc_json_writer *parent, fc_json_layout layout, const char *name,
                     const fc_json *node) {
    fc_buffer *out = parent->out;
    size_t size_before = out->size;
    fc_json_writer trial = *parent;
    trial.layout = layout;
    write_flat(&trial, name, node, size_before + (size_t)2 * LINE_WIDTH);
    size_t last = FC_MIN(out->size, LINE_WIDTH);
    bool fits = out->failed || memchr(out->data + out->size - last, '\n', last) != NULL;
    out->size = fits ? out->size : size_before;
    parent->count += fits;
    return fits;
}

static bool holds_only_scalars(const fc_json *array) {
    for (const fc_json *child = array->child; child != NULL; child = child->next)
        if (child->child != NULL)
            return false;
    return true;
}

static void write_node(fc_json_writer *parent, const char *name, const fc_json *node, int depth) {
    if (node->child == NULL) {
        write_flat(parent, name, node, SIZE_MAX);
        return;
    }
    bool lists_declarations = depth == 0 || (depth == 1 && fc_json_is_object(node->child));
    if (!lists_declarations && try_flat(parent, FC_JSON_LINES, name, node))
        return;
    bool fills_lines = !fc_json_is_object(node) && holds_only_scalars(node);
    fc_json_writer items = open_node(parent, name, node, FC_JSON_LINES);
    for (const fc_json *child = node->child; child != NULL; child = child->next)
        if (!fills_lines || child == node->child || !try_flat(&items, FC_JSON_INLINE, NULL, child))
            write_node(&items, name_in(node, child), child, depth + 1);
    fc_json_close(&items);
}

void fc_json_print(fc_buffer *out, const fc_json *root) {
    write_node(&(fc_json_writer){out}, NULL, root, 0);
    fc_buffer_add(out, "\n");
}

fc_json *fc_json_add(fc_json_builder *builder, fc_json *parent, const char *name, fc_json *item) {
    if (name != NULL ? cJSON_AddItemToObject(parent, name, item)
                     : cJSON_AddItemToArray(parent, item))
        return item;
    fc_json_free(item);
    builder->failed = true;
    return NULL;
}

static void take_value(fc_json *node, const fc_json *from) {
    node->type = from->type;
    node->child = from->child;
    node->valuestring = from->valuestring;
    node->valuedouble = from->valuedouble;
}

fc_json *fc_json_set(fc_json_builder *builder, fc_json *object, const char *name, fc_json *item) {
    fc_json *earlier = fc_json_member(object, name);
    if (earlier == NULL || item == NULL)
        return fc_json_add(builder, object, name, item);
    /* The two swap values: cJSON's own replacement ignores a failure to copy the name. */
    fc_json kept = *earlier;
    take_value(earlier, item);
    take_value(item, &kept);
    fc_json_free(item);
    return earlier;
}

fc_json *fc_json_integer(int64_t value) {
    if (fabs((double)value) < 0x1p53)
        return fc_json_new_number((double)value);
    char digits[FC_DIGITS_BYTES];
    *fc_print_int64(digits, value) = '\0';
    return fc_json_new_string(digits);
}

fc_json *fc_json_text(fc_text text) {
    char *string = strndup(text.size > 0 ? text.data : "", text.size);
    fc_json *node = string != NULL ? fc_json_new_string(string) : NULL;
    free(string);
    return node;
}
