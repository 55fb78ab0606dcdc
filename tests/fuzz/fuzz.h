#ifndef FEATCOL_TESTS_FUZZ_H
#define FEATCOL_TESTS_FUZZ_H

#include "common/digest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts with the message unless `holds`. */
void fuzz_expect(bool holds, const char *message);

/* Compiles the spec and, if it is valid and small, runs it on the rows in two ways that must agree:
 * in one chunk with the best scanner, and in chunks of `chunk_bytes` with the portable one. */
void fuzz_run(fc_text spec, fc_text rows, size_t chunk_bytes);

/* Rows with scalars, lists, times and gaps, under the names that the seeds use most. */
extern const char FUZZ_ROWS[];

#endif
