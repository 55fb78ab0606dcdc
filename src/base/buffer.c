#include "base/buffer.h"

#include <stdlib.h>

#include "base/c_locale.h"

char *fc_buffer_reserve(fc_buffer *buffer, size_t extra) {
    if (buffer->data != NULL && extra <= buffer->capacity - buffer->size)
        return buffer->data + buffer->size;
    size_t capacity = FC_MAX(buffer->size + extra, buffer->capacity + buffer->capacity / 2);
    char *data = extra <= SIZE_MAX / 4 ? realloc(buffer->data, capacity + FC_SLACK) : NULL;
    if (data == NULL) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void *fc_buffer_extend(fc_buffer *buffer, size_t extra) {
    char *room = fc_buffer_reserve(buffer, extra);
    if (room != NULL)
        buffer->size += extra;
    return room;
}

void fc_buffer_append(fc_buffer *buffer, const void *bytes, size_t size) {
    char *room = fc_buffer_extend(buffer, size);
    if (room != NULL && size > 0)
        memcpy(room, bytes, size);
}

void fc_buffer_join(fc_buffer *buffer, const fc_buffer *other) {
    fc_buffer_append(buffer, fc_buffer_text(other).data, other->size);
    buffer->failed |= other->failed;
}

void fc_buffer_add(fc_buffer *buffer, const char *string) {
    fc_buffer_append(buffer, string, strlen(string));
}

void fc_buffer_format(fc_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = fc_vformat(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = size >= 0 ? fc_buffer_extend(buffer, (size_t)size) : NULL;
    if (room == NULL) {
        buffer->failed = true;
        return;
    }
    va_start(arguments, format);
    (void)fc_vformat(room, (size_t)size + 1, format, arguments);
    va_end(arguments);
}

const char *fc_buffer_string(fc_buffer *buffer) {
    if (buffer->failed || buffer->data == NULL)
        return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void fc_buffer_drop_front(fc_buffer *buffer, size_t size) {
    if (size == 0)
        return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size);
}

void fc_buffer_free(fc_buffer *buffer) {
    free(buffer->data);
    *buffer = (fc_buffer){0};
}
