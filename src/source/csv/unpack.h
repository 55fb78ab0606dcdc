/* gzip and zstd input, of any number of members or frames, with its checksums verified. */
#pragma once

#include "base/buffer.h"

typedef struct fc_unpacker fc_unpacker;

/* Whether a file that begins with these bytes is compressed. */
bool fc_is_packed(fc_text start);
/* The unpacker for such a file; NULL if it is not compressed. */
fc_status fc_unpacker_for(fc_text start, fc_unpacker **unpacker, fc_error *error) FC_CHECKED;
void fc_unpacker_free(fc_unpacker *unpacker);

/* Takes bytes from the front of `packed` and appends up to `wanted` to `out`; before a failure,
 * perhaps more. */
fc_status fc_unpack(fc_unpacker *unpacker, fc_text *packed, size_t wanted, fc_buffer *out,
                    fc_error *error) FC_CHECKED;
/* Fails if the input stopped in the middle of a member. */
fc_status fc_unpack_finish(const fc_unpacker *unpacker, fc_error *error) FC_CHECKED;
