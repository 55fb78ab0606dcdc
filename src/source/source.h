/* A source cuts its inputs into parts, and gives each part to the evaluator as a frame. */
#pragma once

#include <stdatomic.h>

#include "model/evaluate.h"
#include "source/inputs.h"

/* Lines that hold no data. They are counted, so that nothing goes unnoticed. */
typedef enum {
    FC_PASSED_TITLE, /* above the header, `skip_lines` included */
    FC_PASSED_BLANK,
    FC_PASSED_COMMENT,
    FC_PASSED_EMPTY_ROW,
    FC_PASSED_HEADER, /* a repeat of it */
    FC_PASSED_KINDS,
} fc_passed_kind;

typedef struct {
    uint64_t counts[FC_LEFT_OUT_KINDS];
    uint64_t doubt_count; /* of the files in which such a line may be data after all */
    fc_error first_doubt;
} fc_passed;

typedef struct {
    const fc_inputs *inputs;
    const fc_program *program;
    fc_simd simd;
    bool hashes_whole_rows;
    const atomic_bool *stop; /* if another thread sets it, waiting ends as if the input had */
    struct fc_input **first; /* if set, the first input is open already, for the source to take */
} fc_source_request;

/* What is known of a part before it is loaded. */
typedef struct {
    size_t bytes;        /* 0 if it has no rows to load */
    uint64_t bytes_read; /* from all inputs so far, before unpacking */
    bool starts_epoch;   /* one after the first */
    bool ends_input;     /* it is empty, and no part follows */
} fc_claim;

/* A source's way through the paths, epoch after epoch. All zeros is before the first. */
typedef struct {
    uint64_t begun; /* files, in all epochs */
    size_t path;
    fc_portion portion;    /* of that file, if the inputs have a shard */
    uint64_t total, start; /* the bytes of all the files, and of those before it */
} fc_tour;

/* Goes on to the next file, and tells the claim if that starts an epoch or if there is none. */
void fc_tour_next(fc_tour *tour, const fc_inputs *inputs, fc_claim *claim);

/* One copied column must not hold two different cells, so each input must take the same fallbacks
 * as the first. `first` starts empty, and keeps those. */
fc_status fc_check_fallbacks(const fc_program *program, const bool *fell_back, fc_buffer *first,
                             fc_error *error) FC_CHECKED;

#define FC_START_OF_PART SIZE_MAX

/* `self` and each `part` start as zeros. A part is used again and again. */
typedef struct {
    size_t size, part_size;
    void (*open)(void *self, const fc_source_request *request);
    /* In order, one at a time: makes the part the next `bytes` or so. After FC_BAD_DATA the part is
     * empty, and its start is the place. */
    fc_status (*claim)(void *self, void *part, size_t bytes, fc_claim *claim, fc_error *error);
    /* On any thread. */
    fc_status (*load)(void *part, fc_frame *frame, fc_error *error);
    /* Optional, in order, once the part is loaded or known to be empty: counts what stood before
     * its rows. */
    void (*enter)(void *self, void *part, fc_passed *passed);
    /* After that: a row's place, and its text as it stands there. It is quickest if rows rise. */
    fc_location (*locate)(void *part, size_t row, fc_text *text);
    /* If frames may have rows that are not sound, for such a one: the names that it should have,
     * and its cells as they stand. Returns false if the arena gives no memory. */
    bool (*take_apart)(void *part, size_t row, fc_arena *arena, fc_names *names, fc_names *cells);
    void (*release)(void *part);
    void (*close)(void *self);

    /* Optional, for a source whose bytes can be read side by side. Like `claim`, one at a time:
     * sets the next `bytes` aside for the part, or returns false if it cannot now. Such parts are
     * then fetched, on any thread, and claimed in this order before any other. */
    bool (*reserve)(void *self, void *part, size_t bytes);
    void (*fetch)(void *part);
} fc_source_type;

/* For a reader on one thread: claims, loads and enters the next part. Its frame may have no rows.
 */
fc_status fc_source_next(const fc_source_type *type, void *self, void *part, size_t bytes,
                         fc_claim *claim, fc_frame *frame, fc_passed *passed,
                         fc_error *error) FC_CHECKED;

extern const fc_source_type FC_CSV_SOURCE;
