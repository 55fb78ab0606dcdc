#include "json/writer.h"

#include <inttypes.h>
#include <math.h>
#include <utf8proc.h>

#include "base/digits.h"

static bool needs_no_escape(int32_t code) {
    return code >= ' ' && code != '"' && code != '\\' && (code < 0x7F || code > 0x9F);
}

void fc_json_write_string(fc_buffer *out, fc_text text) {
    fc_buffer_add(out, "\"");
    size_t copied = 0;
    for (size_t at = 0; at < text.size;) {
        const uint8_t *bytes = (const uint8_t *)text.data + at;
        int32_t code = bytes[0];
        ptrdiff_t size =
            code < 0x80 ? 1 : utf8proc_iterate(bytes, (ptrdiff_t)(text.size - at), &code);
        if (size > 0 && needs_no_escape(code)) {
            at += (size_t)size;
            continue;
        }
        fc_buffer_append(out, text.data + copied, at - copied);
        if (size < 0)
            fc_buffer_format(out, "\\udc%02x", bytes[0]);
        else if (code == '\n' || code == '\r' || code == '\t')
            fc_buffer_add(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
        else
            fc_buffer_format(out, code == '"' || code == '\\' ? "\\%c" : "\\u%04x", code);
        copied = at += size > 0 ? (size_t)size : 1;
    }
    fc_buffer_append(out, text.data + copied, text.size - copied);
    fc_buffer_add(out, "\"");
}

static fc_buffer *begin_item(fc_json_writer *parent, const char *name) {
    fc_buffer *out = parent->out;
    if (parent->count++ > 0)
        fc_buffer_add(out, parent->layout == FC_JSON_INLINE ? ", " : ",");
    if (parent->layout == FC_JSON_LINES)
        fc_buffer_format(out, "\n%*s", parent->indent, "");
    if (name != NULL) {
        fc_json_write_string(out, fc_text_of(name));
        fc_buffer_add(out, parent->layout == FC_JSON_TIGHT ? ":" : ": ");
    }
    return out;
}

enum { INDENT = 2 };

static fc_json_writer open_item(fc_json_writer *parent, const char *name, fc_json_layout layout,
                                const char brackets[2]) {
    fc_buffer_append(begin_item(parent, name), brackets, 1);
    return (fc_json_writer){parent->out, layout,
                            parent->indent + (layout == FC_JSON_LINES ? INDENT : 0), brackets[1]};
}

fc_json_writer fc_json_open_object(fc_json_writer *parent, const char *name,
                                   fc_json_layout layout) {
    return open_item(parent, name, layout, "{}");
}

fc_json_writer fc_json_open_array(fc_json_writer *parent, const char *name, fc_json_layout layout) {
    return open_item(parent, name, layout, "[]");
}

void fc_json_close(fc_json_writer *writer) {
    if (writer->layout == FC_JSON_LINES && writer->count > 0)
        fc_buffer_format(writer->out, "\n%*s", writer->indent - INDENT, "");
    fc_buffer_append(writer->out, &writer->closing, 1);
}

void fc_json_end(fc_json_writer *writer) {
    fc_json_close(writer);
    fc_buffer_add(writer->out, "\n");
}

void fc_json_put_text(fc_json_writer *parent, const char *name, fc_text text) {
    fc_json_write_string(begin_item(parent, name), text);
}

void fc_json_put_string(fc_json_writer *parent, const char *name, const char *string) {
    fc_json_put_text(parent, name, fc_text_of(string));
}

void fc_json_put_literal(fc_json_writer *parent, const char *name, const char *literal) {
    fc_buffer_add(begin_item(parent, name), literal);
}

void fc_json_put_integer(fc_json_writer *parent, const char *name, int64_t value) {
    fc_buffer_format(begin_item(parent, name), "%" PRId64, value);
}

void fc_json_put_count(fc_json_writer *parent, const char *name, uint64_t value) {
    fc_buffer_format(begin_item(parent, name), "%" PRIu64, value);
}

void fc_json_put_place(fc_json_writer *parent, const char *name, uint64_t value) {
    fc_buffer_format(begin_item(parent, name), value > 0 ? "%" PRIu64 : "null", value);
}

void fc_json_put_bool(fc_json_writer *parent, const char *name, bool value) {
    fc_json_put_literal(parent, name, value ? "true" : "false");
}

void fc_json_put_shape(fc_json_writer *parent, const char *name, const fc_shape *shape) {
    fc_json_put_literal(parent, name, FC_SHAPE(shape));
}

void fc_json_put_number(fc_json_writer *parent, const char *name, double value) {
    fc_buffer *out = begin_item(parent, name);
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
