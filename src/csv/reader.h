/* Cuts any number of files into chunks of whole records. One thread at a time may use a reader. */
#ifndef FEATCOL_CSV_READER_H
#define FEATCOL_CSV_READER_H

#include "base/cpu.h"
#include "csv/header.h"
#include "csv/order.h"
#include "csv/shard.h"
#include "csv/titles.h"

typedef struct {
    const char *const *paths; /* "-" is standard input */
    size_t path_count;
    uint64_t epochs; /* passes over the files; at least 1 */
    uint64_t shard_index;
    uint64_t shard_count;  /* 0 if the inputs are read whole; else they must be regular files */
    const uint64_t *sizes; /* from fc_inputs_measure, or NULL; shards need them */
    bool is_eager;         /* see fc_stream */
} fc_inputs;

/* All zeros is an empty chunk. Its text is reused by the next read into it. */
typedef struct {
    fc_buffer text;            /* whole records of one file, then FC_SLACK zeros */
    const fc_binding *binding; /* lives as long as the reader */
    const char *name;          /* of the file, for messages */
    bool starts_file;
    bool starts_epoch;    /* one after the first */
    fc_preamble preamble; /* what stood before it, if it starts the file */
    uint64_t bytes_read;  /* from all files so far, before unpacking */
    bool ends_input;      /* it is empty, and no chunk follows */
    bool has_offset;      /* a shard has not counted the lines before it, but knows this: */
    uint64_t offset;      /* where the text begins in the file */
} fc_chunk;

/* Set the first six members, and zero the rest. */
typedef struct {
    fc_inputs inputs;
    const fc_dialect *dialect;
    fc_wanted wanted;
    fc_simd simd;
    const atomic_bool *stop; /* see fc_stream */
    bool orders_cells;       /* bindings get an `order` */

    uint64_t files_opened;
    uint64_t bytes_of_closed_files;
    const char *name;
    fc_stream stream;
    struct fc_kept_binding *bindings; /* the newest first */
    fc_judge judge;
    size_t records_to_watch; /* for a rival of the header */
    fc_cell_orders orders;
    size_t files_ordered;

    fc_portion *portions; /* the shard's, one for each path */
    bool has_offset;      /* of the open file, only the portion is read */
    bool is_cut;          /* and another shard reads on from its end */
    uint64_t offset;      /* of the stream's text */
} fc_reader;

/* Reads about `size` bytes, or one record if that is longer. A chunk may be empty. On failure the
 * chunk is empty and says where; a message about bad data does not name the place. */
fc_status fc_reader_next(fc_reader *reader, size_t size, fc_chunk *chunk,
                         fc_error *error) FC_CHECKED;
void fc_reader_close(fc_reader *reader);

/* Checks, before any work is done, that each input exists, and notes their sizes in `arena`. Gives
 * the total: 0 if one is a pipe, which can be read only once. `pipe` is then its name, else NULL.
 */
fc_status fc_inputs_measure(fc_inputs *inputs, fc_arena *arena, uint64_t *bytes, const char **pipe,
                            fc_error *error) FC_CHECKED;

#endif
