/* The one writer of JSON. It places every comma, quote and bracket. A failure shows in the buffer.
 * cJSON's own printer drops digits, and passes invalid UTF-8 through. */
#pragma once

#include "base/buffer.h"
#include "tensor/shape.h"

typedef enum {
    FC_JSON_TIGHT,  /* {"a":1,"b":2} */
    FC_JSON_INLINE, /* {"a": 1, "b": 2} */
    FC_JSON_LINES,  /* each item on a line of its own */
} fc_json_layout;

/* An object or array that is open. One with nothing set but `out` is the top, for one value. */
typedef struct {
    fc_buffer *out;
    fc_json_layout layout;
    int indent;
    char closing;
    size_t count;
} fc_json_writer;

/* Each of these adds an item, whose `name` is NULL unless it is a member. An object or array must
 * be closed before its parent gets more. */
fc_json_writer fc_json_open_object(fc_json_writer *parent, const char *name, fc_json_layout layout);
fc_json_writer fc_json_open_array(fc_json_writer *parent, const char *name, fc_json_layout layout);
void fc_json_put_text(fc_json_writer *parent, const char *name, fc_text text);
void fc_json_put_string(fc_json_writer *parent, const char *name, const char *string);
void fc_json_put_integer(fc_json_writer *parent, const char *name, int64_t value);
void fc_json_put_count(fc_json_writer *parent, const char *name, uint64_t value);
/* A line or column, which is null if it is 0. */
void fc_json_put_place(fc_json_writer *parent, const char *name, uint64_t value);
/* It reads back exactly. One that is not finite, which JSON cannot hold, is null. */
void fc_json_put_number(fc_json_writer *parent, const char *name, double value);
void fc_json_put_bool(fc_json_writer *parent, const char *name, bool value);
void fc_json_put_shape(fc_json_writer *parent, const char *name, const fc_shape *shape);
/* For null, and for digits that the caller has chosen. */
void fc_json_put_literal(fc_json_writer *parent, const char *name, const char *literal);

void fc_json_close(fc_json_writer *writer);
/* Closes the outermost one, and ends the line. */
void fc_json_end(fc_json_writer *writer);

/* In quotes. A byte that is not valid UTF-8 becomes \udcXX, which Python's "surrogateescape"
 * turns back into the byte, so nothing is lost. */
void fc_json_write_string(fc_buffer *out, fc_text text);

/* For rows, which are too many for a call a value: the same tight layout, into reserved room. Each
 * value has a comma after it, which the closing bracket replaces. The name needs no escapes. */
static inline char *fc_json_row_name(char *at, const char *name, const char *suffix) {
    *at++ = '"';
    return mempcpy(stpcpy(stpcpy(at, name), suffix), "\":", 2);
}

static inline char *fc_json_row_close(char *at, char bracket) {
    at -= at[-1] == ',';
    at[0] = bracket;
    at[1] = ',';
    return at + 2;
}
