/* What the formats that hold all tensors in one file share. Each tensor is spooled to a nameless
 * file, since its place in the archive depends on the number of rows. */
#pragma once

#include "sink/tensors.h"

typedef struct {
    fc_tensor_set set; /* first, as the hooks of tensors.h want it */
    fc_file file;
} fc_archive;

/* Of safetensors: the member that is no tensor, the limit of its own reader, and its dtypes. */
#define FC_SAFETENSORS_METADATA "__metadata__"
enum { FC_SAFETENSORS_HEADER_BYTES = 100000000 };
extern const char *const FC_SAFETENSORS_DTYPES[FC_DTYPE_COUNT];

/* The `open` and `close` of a format whose state is an fc_archive. */
fc_status fc_archive_open(fc_sink *sink, fc_error *error);
void fc_archive_close(fc_sink *sink);

/* Appends all that a spool holds to the file, and closes the spool to give its space back. */
fc_status fc_archive_drain(fc_file *spool, fc_file *file, fc_error *error) FC_CHECKED;
