#include "json/write.h"

#include <utf8proc.h>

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
