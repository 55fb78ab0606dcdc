/* What featcol asks of Apache Arrow's libraries. A program that has them links read.cc and
 * write.cc. Any other gets absent.c from the core, whose two tables are NULL. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct ArrowArray;
struct ArrowSchema;

#define FC_LACKS_ARROW                                                                             \
    "this featcol was built without Arrow; \"make arrow\" builds a command that has it"

typedef enum { FC_NOT_COLUMNAR, FC_PARQUET_FILE, FC_ARROW_FILE, FC_ARROW_STREAM } fc_columnar;

typedef struct {
    fc_columnar kind;
    int descriptor; /* of a file; borrowed */
    /* Of a stream: gives fewer bytes only at its end, or after a failure that the caller keeps. */
    size_t (*read)(void *context, void *bytes, size_t size);
    void *context;
    /* With its rows spread evenly over `size`, only the row groups or record batches whose middles
     * lie from `from` up to `to` are read. A stream counts as one group. */
    uint64_t from, to, size;
} fc_arrow_input;

typedef struct fc_arrow_file fc_arrow_file;
typedef struct fc_arrow_rows fc_arrow_rows;

/* Some rows that are yet to be decoded. */
typedef struct {
    fc_arrow_rows *rows; /* NULL after the last */
    uint64_t first;      /* in the file, from 0 */
    size_t count;
    double done; /* roughly, the fraction of the selected groups that is read; 0 for a stream */
    bool has_new_dictionaries; /* else each is that of the slice before, if both have one */
} fc_arrow_slice;

/* No failure names the file. */
typedef struct {
    const char *version;
    /* Gives the columns as a batch without rows. A struct is there without members, and they follow
     * it as "a.b". Close the file whatever the outcome. */
    fc_status (*open)(const fc_arrow_input *input, fc_arrow_file **file, struct ArrowSchema *schema,
                      struct ArrowArray *batch, fc_error *error);
    /* Once, before the first slice: only the columns at these positions are read, in this order. */
    fc_status (*select)(fc_arrow_file *file, const uint32_t *positions, size_t count,
                        fc_error *error);
    fc_status (*next)(fc_arrow_file *file, size_t most_rows, fc_arrow_slice *slice,
                      fc_error *error);
    /* On any thread, even after `close`. */
    fc_status (*decode)(fc_arrow_rows *rows, struct ArrowSchema *schema, struct ArrowArray *batch,
                        fc_error *error);
    void (*release)(fc_arrow_rows *rows);
    void (*close)(fc_arrow_file *file);
} fc_arrow_reading;

/* A column to write, and the rows of it that are to be written next. */
typedef struct {
    const char *name;
    enum { FC_ARROW_FIXED, FC_ARROW_LIST, FC_ARROW_TEXT, FC_ARROW_BYTES } layout;
    int dtype;           /* an fc_dtype */
    const int64_t *dims; /* of a fixed row */
    int rank;

    const void *values;
    size_t count;
    const uint32_t *lengths; /* of each row, unless they are fixed */
} fc_arrow_column;

typedef struct {
    fc_columnar kind;
    fc_status (*write)(void *context, const void *bytes, size_t size, fc_error *error);
    void *context;
    const fc_arrow_column *columns; /* borrowed until the writer is closed */
    size_t column_count;
} fc_arrow_output;

typedef struct fc_arrow_writer fc_arrow_writer;

typedef struct {
    /* Writes nothing yet. NULL if memory ran out. */
    fc_arrow_writer *(*open)(const fc_arrow_output *output);
    /* Writes what the columns now hold, as one row group or record batch. */
    fc_status (*write)(fc_arrow_writer *writer, size_t rows, fc_error *error);
    /* The columns hold nothing. */
    fc_status (*finish)(fc_arrow_writer *writer, const char *manifest, fc_error *error);
    /* Writes nothing more, so an unfinished result cannot pass for a whole one. */
    void (*close)(fc_arrow_writer *writer);
} fc_arrow_writing;

extern const fc_arrow_reading *const FC_ARROW_READING;
extern const fc_arrow_writing *const FC_ARROW_WRITING;
