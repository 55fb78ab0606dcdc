#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/text.h"

void fc_error_set(fc_error *error, fc_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fc_vformat(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void fc_error_set_errno(fc_error *error, int code, const char *action, const char *path) {
    fc_error_set(error, code == EPIPE ? FC_PIPE_CLOSED : FC_SYSTEM, "cannot %s %s: %s", action,
                 FC_PATH(path), fc_errno_text(code));
}
