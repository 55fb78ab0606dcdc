/* Failures travel as a status plus a message in the caller's buffer, so reporting never allocates.
 */
#ifndef FEATCOL_BASE_ERROR_H
#define FEATCOL_BASE_ERROR_H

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

typedef struct {
    fc_status status;
    char message[FC_MESSAGE_BYTES];
} fc_error;

/* Returns from the calling function unless `call` gives FC_OK. */
#define FC_TRY(call)                                                                               \
    do {                                                                                           \
        fc_status try_status = (call);                                                             \
        if (try_status != FC_OK)                                                                   \
            return try_status;                                                                     \
    } while (0)

void fc_error_set(fc_error *error, fc_status status, const char *format, ...) FC_PRINTF(3);
void fc_error_set_errno(fc_error *error, int code, const char *action, const char *path);

/* Records a failure and evaluates to its status. A macro, so that analysers see which it is. */
#define fc_fail(error, status, ...) (fc_error_set(error, status, __VA_ARGS__), (status))

static inline fc_status fc_fail_memory(fc_error *error) {
    return fc_fail(error, FC_SYSTEM, "out of memory");
}

/* "cannot ACTION PATH: reason", for the errno value `code`. EPIPE gives FC_PIPE_CLOSED. */
static inline fc_status fc_fail_errno(fc_error *error, int code, const char *action,
                                      const char *path) {
    fc_error_set_errno(error, code, action, path);
    return error->status == FC_PIPE_CLOSED ? FC_PIPE_CLOSED : FC_SYSTEM;
}

#endif
