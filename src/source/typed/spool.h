/* A feed's pieces in a scratch file, so that a stream can be read again. */
#pragma once

#include "source/typed/feed.h"

/* Appends the values of a bound piece: of the columns that are read, or of all. */
fc_status fc_spool_write(fc_file *spool, const fc_piece *piece, bool all,
                         fc_error *error) FC_CHECKED;
/* Makes a piece of the rows at the offset, and moves that on. Gives NULL after the last. */
fc_status fc_spool_read(const fc_file *spool, uint64_t *offset, fc_piece **piece,
                        fc_error *error) FC_CHECKED;
