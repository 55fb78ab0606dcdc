/* One open Parquet file, Arrow file or Arrow stream. */
#pragma once

#include "arrow/library.h"
#include "source/csv/stream.h"
#include "source/typed/arrow.h"

/* All zeros is a closed one. */
typedef struct {
    const char *name;
    fc_columnar kind;
    fc_stream stream;
    fc_file copy; /* of a file that came through a pipe */
    fc_arrow_file *library;
    fc_arrow_batch empty; /* its columns */
} fc_columnar_file;

/* `portion` is NULL for all of it. Close the file whatever the outcome. */
fc_status fc_columnar_open(fc_columnar_file *self, const fc_source_request *request, size_t path,
                           const fc_portion *portion, fc_error *error) FC_CHECKED;
/* As the library's functions of these names. */
fc_status fc_columnar_select(fc_columnar_file *self, const uint32_t *positions, size_t count,
                             fc_error *error) FC_CHECKED;
fc_status fc_columnar_next(fc_columnar_file *self, size_t most_rows, fc_arrow_slice *slice,
                           fc_error *error) FC_CHECKED;
void fc_columnar_close(fc_columnar_file *self);

/* Words what the library has said of the file of that name. */
fc_status fc_columnar_fail(const char *name, fc_error *error);
