/* Typed tables that somebody hands over one after another, as a source. */
#pragma once

#include "source/source.h"
#include "source/typed/table.h"

/* One of those tables. */
typedef struct fc_piece {
    fc_typed_table table;
    /* Called once, on any thread, when its rows are no longer needed. */
    void (*release)(struct fc_piece *self);
    const char *file;     /* NULL, or where the rows are from; it outlives the job */
    uint64_t rows_before; /* in that */

    /* The source's own, and zero at first. */
    size_t users;
    fc_typed_binding binding;
} fc_piece;

typedef struct fc_feed {
    void *self;
    /* Each is called on any thread, but one at a time. `start` begins a pass over the rows from
     * `first` up to `end`, which are 0 and UINT64_MAX unless `rows` is known. */
    void (*start)(void *self, const fc_source_request *request, uint64_t first, uint64_t end);
    /* Gives NULL at the end of the pass, or once the request's `stop` is set. */
    fc_status (*next)(void *self, fc_piece **piece, fc_error *error);
    /* If they are known, a shard is a range of them. If this is 0, it is those whose values hash to
     * it, since a query need not give its rows in the same order twice. */
    uint64_t rows;
    bool is_one_shot;
    /* If somebody else has cut the rows into parts, this one's number from 1, and else 0. A fit's
     * state is known by it, since two parts may well have the same rows. */
    uint64_t part;

    uint64_t rows_of_a_pass; /* the source's own */
} fc_feed;

/* Its inputs have a `feed`. */
extern const fc_source_type FC_FEED_SOURCE;
