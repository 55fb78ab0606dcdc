/* Evaluated rows as a record each, and records as rows again. A record has the row's piece of each
 * strand: of each array that a format reads. */
#pragma once

#include "run/pile.h"
#include "sink/format.h"

typedef struct {
    const fc_request *request;
    struct fc_strand *strands;
    size_t count;
    size_t row_bytes; /* what each row takes when it is unpacked, whatever its lists and texts */
} fc_strands;

/* Lists those of the copied cells, and of the outputs or else the fields. Like the next two, it
 * returns false if memory ran out. */
bool fc_strands_list(fc_strands *self, const fc_request *request, bool of_fields, fc_arena *arena);
/* Appends a record for each row, without a key. The arena is for scratch. */
bool fc_strands_pack(const fc_strands *self, const fc_rows *rows, size_t group, fc_arena *arena,
                     fc_buffer *records);
/* The rows borrow from them and from the arena. */
bool fc_strands_unpack(const fc_strands *self, const fc_label *const *records, size_t count,
                       fc_arena *arena, fc_rows *rows);
