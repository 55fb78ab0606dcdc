#include "tensor/npy.h"

#include <inttypes.h>
#include <stdio.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = 6, PREFIX_BYTES = 10, ALIGNMENT = 64, LONGEST_DIMENSION = 19 };

size_t fc_npy_write_header(fc_dtype dtype, const fc_shape *shape, char out[FC_NPY_HEADER_BYTES]) {
    char *end = out + PREFIX_BYTES;
    end +=
        sprintf(end, "{'descr': '%s', 'fortran_order': False, 'shape': (", FC_DTYPES[dtype].numpy);
    size_t spare = 0;
    for (int i = 0; i < shape->rank; i++) {
        int digits = sprintf(end, "%s%" PRId64, i > 0 ? ", " : "", shape->dims[i]);
        if (i == 0)
            spare = (size_t)(LONGEST_DIMENSION - digits);
        end += digits;
    }
    end = stpcpy(end, shape->rank == 1 ? ",), }" : "), }");
    size_t size = ((size_t)(end - out) + spare + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    memset(end, ' ', size - (size_t)(end - out));
    out[size - 1] = '\n';
    const uint8_t version_and_size[] = {1, 0, (uint8_t)(size - PREFIX_BYTES),
                                        (uint8_t)((size - PREFIX_BYTES) >> 8)};
    memcpy(mempcpy(out, MAGIC, MAGIC_BYTES), version_and_size, sizeof version_and_size);
    return size;
}

/* Passes over blanks and then `token`, if that comes next. */
static bool take(fc_text *rest, const char *token) {
    *rest = fc_text_trim(*rest);
    if (!fc_text_starts_with(*rest, fc_text_of(token)))
        return false;
    *rest = fc_text_after(*rest, strlen(token));
    return true;
}

/* What follows a key of the header's Python dictionary; empty if the key is absent. */
static fc_text value_of(fc_text dictionary, const char *key) {
    const char *found = memmem(dictionary.data, dictionary.size, key, strlen(key));
    if (found == NULL)
        return fc_text_of("");
    fc_text rest = fc_text_after(dictionary, (size_t)(found - dictionary.data) + strlen(key));
    return take(&rest, ":") ? rest : fc_text_of("");
}

static bool read_dtype(fc_text text, fc_dtype *dtype) {
    for (fc_dtype candidate = 0; candidate < FC_DTYPE_COUNT; candidate++) {
        fc_text rest = text;
        *dtype = candidate;
        if (take(&rest, "'") && take(&rest, FC_DTYPES[candidate].numpy) && take(&rest, "'"))
            return true;
    }
    return false;
}

static bool read_dimension(fc_text *rest, int64_t *size) {
    size_t digits = 0;
    for (*size = 0; digits < rest->size && fc_is_digit(rest->data[digits]); digits++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, rest->data[digits] - '0', size))
            return false;
    *rest = fc_text_after(*rest, digits);
    return digits > 0;
}

static bool read_shape(fc_text rest, fc_shape *shape) {
    if (!take(&rest, "("))
        return false;
    while (!take(&rest, ")")) {
        if (shape->rank == FC_MAX_RANK + 2 || !read_dimension(&rest, &shape->dims[shape->rank++]))
            return false;
        if (!take(&rest, ","))
            return take(&rest, ")");
    }
    return true;
}

const char *fc_npy_read_header(fc_text bytes, fc_npy_header *header) {
    *header = (fc_npy_header){0};
    if (bytes.size < PREFIX_BYTES + 2 || !fc_text_starts_with(bytes, fc_text_of(MAGIC)))
        return "it is not an .npy file";
    uint8_t version = (uint8_t)bytes.data[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return "its .npy version is not 1, 2 or 3";
    size_t size_bytes = version == 1 ? 2 : 4;
    uint32_t size = 0;
    memcpy(&size, bytes.data + MAGIC_BYTES + 2, size_bytes);
    size_t start = MAGIC_BYTES + 2 + size_bytes;
    if (size > bytes.size - start)
        return "its header is cut short";
    header->data_offset = start + size;

    fc_text dictionary = {bytes.data + start, size};
    if (!read_dtype(value_of(dictionary, "'descr'"), &header->dtype))
        return "its dtype is not a little-endian float, signed integer, uint8 or bool";
    fc_text order = value_of(dictionary, "'fortran_order'");
    header->fortran_order = take(&order, "True");
    if (!(header->fortran_order || take(&order, "False")) ||
        !read_shape(value_of(dictionary, "'shape'"), &header->shape))
        return "its header is damaged";
    int64_t elements = fc_shape_size(&header->shape);
    if (elements > INT64_MAX / 16)
        return "its shape is impossibly large";
    header->data_bytes = (uint64_t)elements * fc_dtype_size(header->dtype);
    return NULL;
}
