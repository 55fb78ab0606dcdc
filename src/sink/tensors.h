/* The tensors of a run, each growing in a file of its own. Formats that hold whole tensors share
 * this. */
#pragma once

#include "sink/format.h"

typedef struct {
    const char *name;
    fc_dtype dtype;
    fc_shape shape; /* the first dimension is known only at the end */
    fc_file file;   /* the format opens it, unless it only needs the manifest */
    uint64_t start; /* of the data in it */
    uint64_t bytes; /* of the data */
    uint64_t xxh3;  /* of the data, at the end */

    size_t output;                /* its place in the program */
    const fc_part *part;          /* NULL for a table */
    const fc_random_table *table; /* if set, the tensor is this and belongs to no output */
    int64_t running;              /* the last offset, or the width */
    struct XXH3_state_s *hash;
} fc_tensor;

/* All zeros is an empty set. Tensor i uses lane i of a parcel. */
typedef struct {
    fc_arena arena;
    const fc_program *program;
    fc_tensor *tensors;
    size_t count;
    uint64_t rows;
    fc_buffer manifest; /* once it is finished */
} fc_tensor_set;

/* Hooks for a format whose state begins with an fc_tensor_set. The first lists the tensors. */
fc_status fc_tensors_start(fc_sink *sink, fc_error *error) FC_CHECKED;
void fc_tensors_encode(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel);
fc_status fc_tensors_commit(fc_sink *sink, fc_parcel *parcel, fc_error *error);
fc_status fc_tensors_deliver(const fc_sink *sink, const fc_parcel *parcel, fc_error *error);
void fc_tensors_free(fc_sink *sink);

/* Writes the last of the data, and settles shapes, checksums and the manifest. Files stay open. */
fc_status fc_tensors_finish(fc_tensor_set *set, const fc_totals *totals,
                            fc_error *error) FC_CHECKED;

/* Make a tensor's file an .npy file: the first before its data, the second once it is finished. */
fc_status fc_tensor_reserve_npy_header(fc_tensor *tensor, fc_error *error) FC_CHECKED;
fc_status fc_tensor_write_npy_header(fc_tensor *tensor, fc_error *error) FC_CHECKED;
