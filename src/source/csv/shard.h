/* One of N parts of the inputs' bytes. Each cut moves forward to where a line begins, and a shard
 * reads from one cut to the next. No shard can know whether its first line lies in a quoted cell,
 * but the shard before it finds that quote still open at its own end, and fails. So if all shards
 * succeed, every cut fell between two records. */
#pragma once

#include "source/csv/stream.h"

/* Makes the stream give just the lines that begin in the portion and not before `*start`, which is
 * then moved to the first of them. `is_cut` says whether the file goes on after the last. */
fc_status fc_shard_select(fc_stream *stream, const fc_portion *portion, uint64_t *start,
                          bool *is_cut, fc_error *error) FC_CHECKED;
