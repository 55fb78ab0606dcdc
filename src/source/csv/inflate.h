/* The body of a gzip member, with its checksum, unpacked by ISA-L. */
#pragma once

#include <isa-l/igzip_lib.h>

#include "base/buffer.h"

typedef struct {
    struct inflate_state now;
    struct inflate_state before; /* the last call */
} fc_inflater;

void fc_inflate_start(fc_inflater *inflater);
/* Takes bytes from the front of `packed`, and appends up to `wanted` to `out`, which has the room.
 * Returns NULL, or what is wrong. Then `out` has all that came before the damage, or has failed. */
const char *fc_inflate(fc_inflater *inflater, fc_text *packed, size_t wanted, fc_buffer *out);

static inline bool fc_inflate_is_done(const fc_inflater *inflater) {
    return inflater->now.block_state == ISAL_BLOCK_FINISH;
}
