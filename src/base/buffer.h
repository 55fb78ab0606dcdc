/* Bytes that grow. A buffer remembers a failed allocation, so a run of appends needs one check. */
#pragma once

#include "base/arena.h"

/* All zeros is an empty buffer. FC_SLACK bytes may be touched past the capacity. */
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} fc_buffer;

/* Makes room for `extra` more bytes and returns where they go, or NULL. The size is unchanged. */
char *fc_buffer_reserve(fc_buffer *buffer, size_t extra) FC_CHECKED;
/* The same, and counts them as added. */
void *fc_buffer_extend(fc_buffer *buffer, size_t extra) FC_CHECKED;
void fc_buffer_append(fc_buffer *buffer, const void *bytes, size_t size);
void fc_buffer_add(fc_buffer *buffer, const char *string);
/* Appends another's contents, and takes on its failure. */
void fc_buffer_join(fc_buffer *buffer, const fc_buffer *other);
void fc_buffer_format(fc_buffer *buffer, const char *format, ...) FC_PRINTF(2);
/* The contents with a NUL byte after them; "" if the buffer has failed. */
const char *fc_buffer_string(fc_buffer *buffer);
void fc_buffer_drop_front(fc_buffer *buffer, size_t size);
void fc_buffer_free(fc_buffer *buffer);

static inline fc_text fc_buffer_text(const fc_buffer *buffer) {
    return (fc_text){buffer->data != NULL ? buffer->data : "", buffer->size};
}

static inline fc_status fc_buffer_status(const fc_buffer *buffer, fc_error *error) {
    return buffer->failed ? fc_fail_memory(error) : FC_OK;
}
