/* File formats. A format is one file and one row of the table in format.c. */
#pragma once

#include "arrow/library.h"
#include "model/evaluate.h"
#include "sink/pack.h"
#include "sink/stage/stage.h"

/* A cell that is copied, row for row with the tensors. */
typedef struct {
    fc_text name;
    size_t cell; /* its slot */
} fc_copied_cell;

/* One array of an output's blocks, as the formats that keep a row together have it. */
typedef struct {
    const fc_output *output;
    size_t place;      /* the output's, in the program */
    fc_part_role role; /* indices, values, weights or lengths, in that order */
    const char *suffix;
    fc_dtype dtype;
    size_t stride; /* the items of each row; 0 if the block's offsets tell */
} fc_row_part;

/* What is to be written, and how. */
typedef struct {
    const fc_program *program;
    fc_row_part *parts; /* of all its outputs */
    size_t part_count;
    const fc_copied_cell *passthrough;
    size_t passthrough_count;
    fc_packing packing;
    int64_t index_base;       /* of libsvm */
    bool escapes_formulas;    /* in CSV */
    const char *scratch_path; /* for fc_stage_scratch */
} fc_request;

/* Some rows, encoded by a worker and waiting for their turn to be written. */
typedef struct {
    uint64_t rows;
    uint64_t hazards; /* as the format counts them */
    fc_buffer *lanes; /* the format says how many, and what each holds */
    uint64_t *places; /* for `commit` to tell `deliver` where in its file each lane goes */
    size_t lane_count;
    fc_packer *packer; /* the worker's */
} fc_parcel;

/* What a run has seen, for the manifest. */
typedef struct {
    uint64_t rows;
    uint64_t skipped;  /* bad rows */
    fc_tally *tallies; /* [slot] */
} fc_totals;

typedef struct fc_format fc_format;

/* One result in the making. */
typedef struct {
    const fc_format *format;
    fc_request request;
    fc_stage *stage;
    fc_folder *folder; /* if set, `path` lies within it */
    const char *path;  /* of the file; for a folder, what its files' names begin with */
    size_t lane_count; /* set by `open` */
    uint64_t hazards;  /* among what has been committed */
    void *state;       /* the format's own, zeroed at first */
} fc_sink;

struct fc_format {
    const char *name;
    const char *const *endings; /* the usual one first; NULL for a folder */
    bool is_text;
    bool holds_passthrough; /* else the copied cells get a file of their own */
    bool is_columnar;       /* it needs Arrow's libraries, and can go to a pipe */
    bool writes_fields;     /* in place of the outputs */
    /* Optional: fails with the reason if the format cannot hold what is asked for. */
    fc_status (*check)(const fc_request *request, fc_error *error);
    /* Optional, on any worker: marks the rows that it cannot hold as bad. */
    void (*vet)(const fc_sink *sink, fc_rows *rows);
    /* Optional, on any worker: counts the values that are written as asked, but that a usual reader
     * of the format gets wrong. `hazard` then follows that count in a warning. */
    uint64_t (*count_hazards)(const fc_request *request, const fc_rows *rows);
    const char *hazard;
    const char *const *hazard_setting; /* if set, its name ends the warning */

    size_t state_size;
    fc_status (*open)(fc_sink *sink, fc_error *error);
    /* On any worker, at any time. It appends to the lanes, whose failures the caller checks. */
    void (*encode)(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel);
    /* In input order, one at a time. It may change the lanes. */
    fc_status (*commit)(fc_sink *sink, fc_parcel *parcel, fc_error *error);
    /* Optional, on any worker, after that: writes what `commit` has only found a place for. */
    fc_status (*deliver)(const fc_sink *sink, const fc_parcel *parcel, fc_error *error);
    /* Completes and closes its files; the caller then publishes the stage. */
    fc_status (*finish)(fc_sink *sink, const fc_totals *totals, fc_error *error);
    /* Always called last, also after a failed `open`. */
    void (*close)(fc_sink *sink);

    /* Set if it writes row after row, and so can go to a pipe and be compressed. */
    const struct fc_row_writer *stream;
};

/* Ends with NULL. */
extern const fc_format *const FC_FORMATS[];
extern const fc_format FC_NPY, FC_NPZ, FC_SAFETENSORS, FC_TFRECORD, FC_LIBSVM, FC_JSONL, FC_CSV,
    FC_RAW, FC_PARQUET, FC_ARROW;
/* Not in the table: tfrecord with the fields instead of the outputs. */
extern const fc_format FC_TFRECORD_FIELDS;

static inline bool fc_format_is_built(const fc_format *format) {
    return !format->is_columnar || FC_ARROW_WRITING != NULL;
}

static inline bool fc_format_copies_into_csv(const fc_format *format) {
    return format == &FC_CSV || !format->holds_passthrough;
}

/* Lists the parts of the request's program. Returns false if memory ran out. */
bool fc_request_list_parts(fc_request *request, fc_arena *arena) FC_CHECKED;
/* The format that the path's ending names, or NULL. A further ".gz" or ".zst" sets `packing`. */
const fc_format *fc_format_of_path(const char *path, fc_packing *packing);
/* Refuses what the format cannot hold, and names the formats that can. */
fc_status fc_format_check(const fc_format *format, const fc_request *request,
                          fc_error *error) FC_CHECKED;

/* Whether a spreadsheet would run this cell of a CSV file. A signed number is no formula. */
bool fc_is_formula(fc_text cell);

/* For the formats' own use. */

/* Opens the file at the sink's path. Only text goes to a terminal. */
fc_status fc_sink_open_file(const fc_sink *sink, fc_file *file, fc_error *error) FC_CHECKED;
/* The `check` of a format whose rows all have one width. */
fc_status fc_check_fixed_width(const fc_request *request, fc_error *error);

/* Where a row's values begin in a block. They end where the next row's begin. */
static inline size_t fc_block_start(const fc_block *block, size_t row_size, size_t row) {
    return block->offsets != NULL ? block->offsets[row] : row * row_size;
}

/* The values of each row of a block that has no offsets. */
static inline size_t fc_block_row_size(const fc_output *output) {
    return (size_t)output->width *
           (output->sequence.length > 0 ? (size_t)output->sequence.length : 1);
}

static inline const void *fc_row_part_items(const fc_row_part *part, const fc_rows *rows) {
    const fc_block *block = &rows->blocks[part->place];
    return part->role == FC_PART_VALUES    ? block->values
           : part->role == FC_PART_INDICES ? (const void *)block->indices
           : part->role == FC_PART_WEIGHTS ? (const void *)block->weights
                                           : block->lengths;
}

static inline size_t fc_row_part_start(const fc_row_part *part, const fc_rows *rows, size_t row) {
    return fc_block_start(&rows->blocks[part->place], part->stride, row);
}
