#include "json/print.h"

#include <math.h>
#include <stdlib.h>

#include "base/digits.h"
#include "json/write.h"

enum { LINE_WIDTH = 100, INDENT = 2 };

typedef struct {
    fc_buffer *out;
    size_t line_start;
} printer;

static void write_number(fc_buffer *out, double value) {
    if (!isfinite(value)) {
        fc_buffer_add(out, "null");
    } else if (value == trunc(value) && fabs(value) < 0x1p53) {
        fc_buffer_format(out, value == 0 && signbit(value) ? "%.1f" : "%.0f", value);
    } else {
        /* Bare digits this large would be refused, as an integer that may have been rounded. */
        const char *digits = FC_NUMBER(value);
        fc_buffer_format(out, "%s%s", digits, strpbrk(digits, ".e") == NULL ? ".0" : "");
    }
}

static void write_name(fc_buffer *out, const cJSON *parent, const cJSON *child) {
    if (!cJSON_IsObject(parent))
        return;
    fc_json_write_string(out, fc_text_of(child->string));
    fc_buffer_add(out, ": ");
}

/* Writes the node on one line, but gives up once the buffer has passed `limit` bytes. */
static void write_flat(fc_buffer *out, const cJSON *node, size_t limit) {
    if (cJSON_IsString(node)) {
        fc_json_write_string(out, fc_text_of(node->valuestring));
    } else if (cJSON_IsNumber(node)) {
        write_number(out, node->valuedouble);
    } else if (cJSON_IsObject(node) || cJSON_IsArray(node)) {
        fc_buffer_add(out, cJSON_IsObject(node) ? "{" : "[");
        for (const cJSON *child = node->child; child != NULL && out->size <= limit;
             child = child->next) {
            write_name(out, node, child);
            write_flat(out, child, limit);
            fc_buffer_add(out, child->next != NULL ? ", " : "");
        }
        fc_buffer_add(out, cJSON_IsObject(node) ? "}" : "]");
    } else {
        fc_buffer_add(out, cJSON_IsTrue(node) ? "true" : cJSON_IsFalse(node) ? "false" : "null");
    }
}

/* Adds `prefix` and the node to the line, if they and a comma fit. */
static bool try_flat(printer *self, const char *prefix, const cJSON *node) {
    size_t size_before = self->out->size;
    size_t limit = self->line_start + LINE_WIDTH - 1;
    fc_buffer_add(self->out, prefix);
    write_flat(self->out, node, limit);
    if (self->out->size <= limit)
        return true;
    self->out->size = size_before;
    return false;
}

static void start_line(printer *self, int depth) {
    self->line_start = self->out->size + 1;
    fc_buffer_format(self->out, "\n%*s", depth * INDENT, "");
}

static bool holds_only_scalars(const cJSON *array) {
    for (const cJSON *child = array->child; child != NULL; child = child->next)
        if (child->child != NULL)
            return false;
    return true;
}

static void write_node(printer *self, const cJSON *node, int depth) {
    if (node->child == NULL) {
        write_flat(self->out, node, SIZE_MAX);
        return;
    }
    bool is_object = cJSON_IsObject(node);
    bool lists_declarations = depth == 0 || (depth == 1 && cJSON_IsObject(node->child));
    if (!lists_declarations && try_flat(self, "", node))
        return;
    bool fills_lines = !is_object && holds_only_scalars(node);
    fc_buffer_add(self->out, is_object ? "{" : "[");
    for (const cJSON *child = node->child; child != NULL; child = child->next) {
        if (!fills_lines || child == node->child || !try_flat(self, " ", child)) {
            start_line(self, depth + 1);
            write_name(self->out, node, child);
            write_node(self, child, depth + 1);
        }
        fc_buffer_add(self->out, child->next != NULL ? "," : "");
    }
    start_line(self, depth);
    fc_buffer_add(self->out, is_object ? "}" : "]");
}

void fc_json_print(fc_buffer *out, const cJSON *root) {
    write_node(&(printer){out, out->size}, root, 0);
    fc_buffer_add(out, "\n");
}

cJSON *fc_json_add(fc_json_builder *builder, cJSON *parent, const char *name, cJSON *item) {
    if (name != NULL ? cJSON_AddItemToObject(parent, name, item)
                     : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    builder->failed = true;
    return NULL;
}

static void take_value(cJSON *node, const cJSON *from) {
    node->type = from->type;
    node->child = from->child;
    node->valuestring = from->valuestring;
    node->valuedouble = from->valuedouble;
}

cJSON *fc_json_set(fc_json_builder *builder, cJSON *object, const char *name, cJSON *item) {
    cJSON *earlier = cJSON_GetObjectItemCaseSensitive(object, name);
    if (earlier == NULL || item == NULL)
        return fc_json_add(builder, object, name, item);
    /* The two swap values: cJSON's own replacement ignores a failure to copy the name. */
    cJSON kept = *earlier;
    take_value(earlier, item);
    take_value(item, &kept);
    cJSON_Delete(item);
    return earlier;
}

cJSON *fc_json_integer(int64_t value) {
    if (fabs((double)value) < 0x1p53)
        return cJSON_CreateNumber((double)value);
    char digits[FC_DIGITS_BYTES];
    *fc_print_int64(digits, value) = '\0';
    return cJSON_CreateString(digits);
}

cJSON *fc_json_text(fc_text text) {
    char *string = strndup(text.size > 0 ? text.data : "", text.size);
    cJSON *node = string != NULL ? cJSON_CreateString(string) : NULL;
    free(string);
    return node;
}
