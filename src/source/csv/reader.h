/* Cuts any number of files into chunks of whole records. One thread at a time may use a reader. */
#pragma once

#include "base/cpu.h"
#include "source/csv/ahead.h"
#include "source/csv/header.h"
#include "source/csv/order.h"
#include "source/csv/shard.h"
#include "source/csv/titles.h"

/* All zeros is an empty chunk. Its room is reused by the next read into it. */
typedef struct {
    fc_buffer room;
    fc_text text;              /* in the room: whole records of one file, then FC_SLACK zeros */
    const fc_binding *binding; /* lives as long as the reader */
    const char *name;          /* of the file, for messages */
    bool starts_file;
    fc_preamble preamble; /* what stood before it, if it starts the file */
    bool has_offset;      /* a shard has not counted the lines before it, but knows this: */
    uint64_t offset;      /* where the text begins in the file */
} fc_chunk;

/* Set the first two members, and zero the rest. */
typedef struct {
    fc_source_request request;
    fc_judge judge;

    fc_tour tour;
    uint64_t bytes_of_closed_files;
    const char *name;
    fc_stream stream;
    struct fc_kept_binding *bindings; /* the newest first */
    fc_buffer first_fallbacks;
    size_t records_to_watch; /* for a rival of the header */
    fc_cell_orders orders;
    size_t files_ordered;

    bool has_offset; /* of the open file, only the portion is read */
    bool is_cut;     /* and another shard reads on from its end */
    uint64_t offset; /* of the stream's text */
} fc_reader;

/* Sets the next `size` bytes aside, to be read ahead. If they cannot be, it leaves `ahead` alone.
 */
bool fc_reader_set_aside(fc_reader *reader, size_t size, fc_ahead *ahead);
/* Reads about `size` bytes, or one record if that is longer. But what is set aside comes first, as
 * `ahead`, once it is in the chunk's room; else that is NULL. A chunk may be empty. On failure the
 * chunk is empty and says where; a message about bad data does not name the place. */
fc_status fc_reader_next(fc_reader *reader, size_t size, const fc_ahead *ahead, fc_chunk *chunk,
                         fc_claim *claim, fc_error *error) FC_CHECKED;
void fc_reader_close(fc_reader *reader);
