// C has no shortest-digits printer and only a slow, locale-bound reader; <charconv> has both.
#include "base/digits.h"

#include <charconv>

namespace {

template <typename Number>
char *print(char *out, Number value) {
    return std::to_chars(out, out + FC_DIGITS_BYTES - 1, value).ptr;
}

template <typename Number>
fc_digits_result read(const char *text, size_t size, Number *value) {
    std::from_chars_result result = std::from_chars(text, text + size, *value);
    if (result.ec == std::errc::invalid_argument || result.ptr != text + size)
        return FC_DIGITS_MALFORMED;
    return result.ec == std::errc() ? FC_DIGITS_OK : FC_DIGITS_OUT_OF_RANGE;
}

} // namespace

char *fc_print_int64(char *out, int64_t value) {
    return print(out, value);
}

char *fc_print_float32(char *out, float value) {
    return print(out, value);
}

char *fc_print_float64(char *out, double value) {
    return print(out, value);
}

fc_digits_result fc_read_float32(const char *text, size_t size, float *value) {
    return read(text, size, value);
}

fc_digits_result fc_read_float64(const char *text, size_t size, double *value) {
    return read(text, size, value);
}
