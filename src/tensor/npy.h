/* The header of NumPy's .npy files. */
#pragma once

#include "base/text.h"
#include "tensor/dtype.h"
#include "tensor/shape.h"

typedef struct {
    fc_dtype dtype;
    fc_shape shape;
    bool fortran_order;
    size_t data_offset;
    uint64_t data_bytes;
} fc_npy_header;

enum { FC_NPY_HEADER_BYTES = 640 };

/* Returns the header's size, which does not depend on the first dimension: a file can be given
 * its row count last. */
size_t fc_npy_write_header(fc_dtype dtype, const fc_shape *shape, char out[FC_NPY_HEADER_BYTES]);

/* Reads the header at the start of `bytes`. Returns NULL, or what is wrong with it. */
const char *fc_npy_read_header(fc_text bytes, fc_npy_header *header);
