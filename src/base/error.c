#include "base/error.h"

#include <inttypes.h>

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
    error->system_code = 0;
    error->where = (fc_location){0};
}

void fc_error_set_errno(fc_error *error, int code, const char *action, const char *path) {
    fc_error_set(error, code == EPIPE ? FC_PIPE_CLOSED : FC_SYSTEM, "cannot %s %s: %s", action,
                 FC_PATH(path), fc_errno_text(code));
    error->system_code = code;
}

const char *fc_place_text(const fc_location *where, char out[FC_PLACE_BYTES]) {
    const char *format = where->has_offset        ? "%s: byte %" PRIu64 ": "
                         : where->row_in_file > 0 ? "%s: row %" PRIu64 ": "
                         : where->line > 0        ? "%s:%" PRIu64 ": "
                                                  : "%s: ";
    if (where->file != NULL)
        (void)snprintf(out, FC_PLACE_BYTES, format, FC_PATH(where->file),
                       where->has_offset ? where->offset : FC_MAX(where->line, where->row_in_file));
    else if (where->row > 0) /* those who give typed rows count them from 0 */
        (void)snprintf(out, FC_PLACE_BYTES, "row %" PRIu64 ": ", where->row - 1);
    return out;
}

void fc_error_absorb_place(fc_error *error) {
    const fc_error placed = *error;
    if (placed.where.file == NULL || placed.message[0] == '\0')
        return;
    const char *place = FC_PLACE(&placed.where);
    fc_format_into(error->message, sizeof error->message, "%s%s", place, placed.message);
    error->cause_size = FC_MIN(strlen(place) + placed.cause_size, strlen(error->message));
    error->where = (fc_location){0};
}
