/* Failures travel as a status plus a message in the caller's buffer, so reporting never allocates.
 */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define FC_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define FC_CHECKED __attribute__((warn_unused_result))
#define FC_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FC_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The first five are also the program's exit statuses. */
typedef enum {
    FC_OK = 0,
    FC_BAD_SPEC = 1,
    FC_BAD_USAGE = 2,
    FC_BAD_DATA = 3,
    FC_SYSTEM = 4,
    FC_PIPE_CLOSED = 5,
} fc_status;

enum { FC_MESSAGE_BYTES = 2048 };

/* Where in the input something lies. What is not known is 0 or NULL. The names are borrowed. */
typedef struct {
    const char *file;
    uint64_t line;
    bool has_offset; /* a shard does not know its lines, but the bytes before the place */
    uint64_t offset;
    uint64_t row;         /* from 1: among the good and bad rows so far, or in a typed source */
    const char *node;     /* the field, column or output */
    uint64_t row_in_file; /* from 1, if the file is one of columns and so has no lines */
} fc_location;

typedef struct {
    fc_status status;
    const char *code; /* for programs: "missing-value", or else one for each status */
    int system_code;  /* an errno value, or 0 */
    fc_location where;
    size_t cause_size;              /* of the message, without the "; " and hint that may follow */
    char message[FC_MESSAGE_BYTES]; /* without the file and line */
} fc_error;

/* "FILE:LINE: " or the like, to stand before a message; empty if there is no place. */
enum { FC_PLACE_BYTES = 832 };
const char *fc_place_text(const fc_location *where, char out[FC_PLACE_BYTES]);
#define FC_PLACE(where) fc_place_text(where, (char[FC_PLACE_BYTES]){0})

/* Makes the place a part of the message, for when the file's name is about to be freed. */
void fc_error_absorb_place(fc_error *error);

/* Returns from the calling function unless `call` gives FC_OK. */
#define FC_TRY(call)                                                                               \
    do {                                                                                           \
        fc_status try_status = (call);                                                             \
        if (try_status != FC_OK)                                                                   \
            return try_status;                                                                     \
    } while (0)

/* A format says what is wrong and then, after its first "; ", how to mend that. The same goes for a
 * reason, which is a fixed text. Neither holds users' text, so nothing in that can move the cut. */
static inline size_t fc_cause_size(const char *reason) {
    const char *cut = strstr(reason, "; ");
    return cut != NULL ? (size_t)(cut - reason) : strlen(reason);
}

static inline const char *fc_hint_after(const char *cause_end) {
    return cause_end + strnlen(cause_end, strlen("; "));
}

/* To end a format with a reason or with another message, and keep their hint a hint. */
#define FC_CAUSE "%.*s; %s"
#define FC_CAUSE_ARGS(message, size) (int)(size), (message), fc_hint_after((message) + (size))
#define FC_REASON_ARGS(reason) FC_CAUSE_ARGS(reason, fc_cause_size(reason))

/* Formats a message, and returns the size of its cause. */
size_t fc_word_message(char *out, size_t capacity, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

void fc_error_set(fc_error *error, fc_status status, const char *format, ...) FC_PRINTF(3);
void fc_error_set_errno(fc_error *error, int code, const char *action, const char *path);

/* Records a failure and evaluates to its status. A macro, so that analysers see which it is. */
#define fc_fail(error, status, ...) (fc_error_set(error, status, __VA_ARGS__), (status))

/* The same with a place, whose line may be 0. */
#define fc_fail_in(error, status, path, line_number, ...)                                          \
    (fc_error_set(error, status, __VA_ARGS__), (error)->where = (fc_location){path, line_number},  \
     (status))

static inline fc_status fc_fail_memory(fc_error *error) {
    fc_error_set(error, FC_SYSTEM, "out of memory");
    error->system_code = ENOMEM;
    return FC_SYSTEM;
}

/* "cannot ACTION PATH: reason", for the errno value `code`. EPIPE gives FC_PIPE_CLOSED. */
static inline fc_status fc_fail_errno(fc_error *error, int code, const char *action,
                                      const char *path) {
    fc_error_set_errno(error, code, action, path);
    return error->status == FC_PIPE_CLOSED ? FC_PIPE_CLOSED : FC_SYSTEM;
}
