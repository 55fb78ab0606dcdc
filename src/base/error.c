#include "base/error.h"

#include <errno.h>

#include "base/c_locale.h"
#include "base/text.h"

size_t fc_word_message(char *out, size_t capacity, const char *format, va_list arguments) {
    char cause[FC_MESSAGE_BYTES];
    *(char *)mempcpy(cause, format, FC_MIN(fc_cause_size(format), sizeof cause - 1)) = '\0';
    va_list again;
    va_copy(again, arguments);
    (void)fc_vformat(out, capacity, cause, again);
    va_end(again);
    size_t size = strlen(out);
    (void)fc_vformat(out, capacity, format, arguments);
    if (*fc_hint_after(out + size) == '\0')
        out[size] = '\0';
    return size;
}

void fc_error_set(fc_error *error, fc_status status, const char *format, ...) {
    static const char *const CODES[] = {"",         "bad-spec", "bad-usage",
                                        "bad-data", "system",   "pipe-closed"};
    va_list arguments;
    va_start(arguments, format);
    error->cause_size = fc_word_message(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    error->code = CODES[status];
    error->where = (fc_location){0};
}

void fc_error_set_errno(fc_error *error, int code, const char *action, const char *path) {
    fc_error_set(error, code == EPIPE ? FC_PIPE_CLOSED : FC_SYSTEM, "cannot %s %s: %s", action,
                 FC_PATH(path), fc_errno_text(code));
}
