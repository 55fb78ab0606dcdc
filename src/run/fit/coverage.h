/* Which rows a state was made from, so that a merge counts none twice and misses none. A reading is
 * one list of files cut into some number of shards; without --shard that number is 1. */
#pragma once

#include "base/words.h"
#include "source/csv/reader.h"
#include "stats/blocks.h"

/* All zeros covers nothing. Each array has an item for each word of the set before it. */
typedef struct {
    fc_words reading_ids;
    struct fc_reading *readings;
    fc_words file_ids;
    size_t *file_readings;
    fc_words shards;           /* a reading's number and a shard's index, as two uint64_t */
    const char **shard_states; /* the state that brought each */
    fc_arena arena;
} fc_coverage;

/* Covers the inputs' shard. A pipe has no name or size to be known by, and is known by
 * `pipe_id`, a hash of what was learnt from it; with 0 it is not recorded. */
fc_status fc_coverage_add_inputs(fc_coverage *coverage, const fc_inputs *inputs, uint64_t pipe_id,
                                 fc_error *error) FC_CHECKED;
void fc_coverage_save(const fc_coverage *coverage, fc_block_writer *writer);
/* Adds a saved coverage. Fails the reader if the two overlap. */
void fc_coverage_merge(fc_coverage *coverage, fc_block_reader *reader);
/* Fails if a reading lacks some of its shards. */
fc_status fc_coverage_check_whole(const fc_coverage *coverage, fc_error *error) FC_CHECKED;
void fc_coverage_free(fc_coverage *coverage);
