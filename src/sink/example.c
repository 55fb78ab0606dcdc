#include "sink/example.h"

#include <isa-l/crc.h>

#include "base/cpu.h"

/* A record is its length, that length's checksum, the example, and the example's checksum. */
enum { LENGTH_BYTES = 8, CHECKSUM_BYTES = 4, HEAD_BYTES = LENGTH_BYTES + CHECKSUM_BYTES };
/* The example's own tag and length, and what a number's wide store touches before it. */
enum { MARGIN_BYTES = 32 };
enum { WIRE_TYPE_OF_LENGTHS = 2, MORE_FOLLOWS = 0x80 };

static char *prepend_bytes(char *at, const void *bytes, size_t size) {
    return memcpy(at - size, bytes, size);
}

static char *prepend_long_varint(char *at, uint64_t value) {
    uint8_t bytes[10];
    size_t size = 0;
    for (; value >= MORE_FOLLOWS; value >>= 7)
        bytes[size++] = (uint8_t)(value | MORE_FOLLOWS);
    bytes[size++] = (uint8_t)value;
    return prepend_bytes(at, bytes, size);
}

/* Hashed ids vary in length at random, so up to four bytes are made without a branch. */
FC_ALWAYS_INLINE char *prepend_varint(char *at, uint64_t value) {
    if (value >> 28 != 0)
        return prepend_long_varint(at, value);
    uint32_t halves = (uint32_t)((value & 0x3FFF) | (value >> 14) << 16);
    uint32_t groups = (halves & 0x007F007F) | (halves & 0x3F803F80) << 1;
    int unused = __builtin_clz(groups | 1) / 8;
    uint32_t bytes = groups << 8 * unused | 0x00808080;
    memcpy(at - sizeof bytes, &bytes, sizeof bytes);
    return at - sizeof bytes + unused;
}

/* Makes the bytes from `at` to `end` the member with this number. */
FC_ALWAYS_INLINE char *wrap(char *at, const char *end, int member) {
    at = prepend_varint(at, (uint64_t)(end - at));
    *--at = (char)(member << 3 | WIRE_TYPE_OF_LENGTHS);
    return at;
}

bool fc_example_begin(fc_example *example, size_t bound, fc_buffer *out) {
    char *room = fc_buffer_reserve(out, HEAD_BYTES + MARGIN_BYTES + bound + CHECKSUM_BYTES);
    if (room == NULL)
        return false;
    char *end = room + HEAD_BYTES + MARGIN_BYTES + bound;
    *example = (fc_example){end, end, end};
    return true;
}

void fc_example_add_numbers(fc_example *example, fc_dtype dtype, const void *items, size_t start,
                            size_t end) {
    char *at = example->start;
    if (dtype == FC_FLOAT32)
        at = prepend_bytes(at, (const float *)items + start, (end - start) * sizeof(float));
    else if (dtype == FC_FLOAT16)
        for (size_t i = end; i-- > start;)
            at = prepend_bytes(at, &(float){fc_float16_value(((const uint16_t *)items)[i])},
                               sizeof(float));
    else if (dtype == FC_INT32)
        for (size_t i = end; i-- > start;)
            at = prepend_varint(at, (uint64_t)((const int32_t *)items)[i]);
    else if (dtype == FC_INT64)
        for (size_t i = end; i-- > start;)
            at = prepend_varint(at, (uint64_t)((const int64_t *)items)[i]);
    else
        for (size_t i = end; i-- > start;)
            at = prepend_varint(at, (uint64_t)fc_element_int64(dtype, items, i));
    example->start = at;
}

void fc_example_add_text(fc_example *example, fc_text text) {
    char *end = example->start;
    example->start = wrap(text.size > 0 ? prepend_bytes(end, text.data, text.size) : end, end, 1);
}

void fc_example_end_feature(fc_example *example, fc_list_kind kind, const char *name,
                            const char *suffix) {
    enum { PACKED_VALUES = 1, ENTRY_KEY = 1, ENTRY_VALUE = 2, FEATURES_ENTRY = 1 };
    char *at = example->start;
    const char *end = example->feature_end;
    if (kind != FC_BYTES_LIST && at < end)
        at = wrap(at, end, PACKED_VALUES);
    char *key_end = wrap(wrap(at, end, (int)kind), end, ENTRY_VALUE);
    at = prepend_bytes(prepend_bytes(key_end, suffix, strlen(suffix)), name, strlen(name));
    example->start = example->feature_end = wrap(wrap(at, key_end, ENTRY_KEY), end, FEATURES_ENTRY);
}

/* CRC-32C, rotated and offset as TFRecord wants it. */
static void put_checksum(char *bytes, size_t size) {
    uint32_t crc = ~crc32_iscsi((unsigned char *)bytes, (int)size, UINT32_MAX);
    uint32_t masked = (crc >> 15 | crc << 17) + 0xA282EAD8;
    memcpy(bytes + size, &masked, sizeof masked);
}

void fc_example_end(fc_example *example, fc_buffer *out) {
    const char *start = wrap(example->start, example->end, 1);
    uint64_t size = (uint64_t)(example->end - start);
    char *record = out->data + out->size;
    memcpy(record, &size, LENGTH_BYTES);
    put_checksum(record, LENGTH_BYTES);
    put_checksum(memmove(record + HEAD_BYTES, start, size), size);
    out->size += HEAD_BYTES + size + CHECKSUM_BYTES;
}
