/* Outputs lay columns out as tensors. A type is one file and one row of the table in output.c. */
#ifndef FEATCOL_OUTPUT_OUTPUT_H
#define FEATCOL_OUTPUT_OUTPUT_H

#include "column/column.h"

typedef struct fc_output fc_output;

/* One output's share of a batch. It borrows from the batch. */
typedef struct {
    const void *values; /* of the output's dtype, in C order */
    size_t count;
    const uint32_t *offsets; /* rows + 1 of them; NULL if every row has the output's shape */
    const int64_t *indices;  /* sparse: each value's slot, rising within a row */
    const float *weights;    /* ragged, if its column is weighted */
    const int64_t *lengths;  /* sequence: the steps kept in each row */
} fc_block;

/* What one of an output's tensors holds. */
typedef enum {
    FC_PART_VALUES,
    FC_PART_INDICES,
    FC_PART_WEIGHTS,
    FC_PART_LENGTHS,
    FC_PART_OFFSETS,     /* over all rows, from 0 */
    FC_PART_COORDINATES, /* each value's row and its index, or its position in the row */
    FC_PART_SHAPE,       /* rows and width; for a ragged output, the longest row's */
} fc_part_role;

typedef struct {
    fc_part_role role;
    const char *suffix; /* after the output's name: "" or ".indptr" */
    fc_dtype dtype;
} fc_part;

typedef struct {
    const char *name;
    const char *const *members;
    /* Optional: reads those of its own members that do not depend on the columns. */
    void (*read)(fc_output *output, fc_object *object);
    /* Checks the columns, which are bound, and reads the rest. Sets `shape` and the parts. */
    void (*bind)(fc_output *output, fc_scope *scope);
    bool (*evaluate)(const fc_output *output, fc_batch *batch, fc_block *block);
} fc_output_type;

/* A column's slots in a row, or in one step of a sequence. */
typedef struct {
    fc_column *column;
    int64_t offset;
    int64_t width;
} fc_placement;

enum { FC_MAX_PARTS = 4 };

struct fc_output {
    const char *name;
    const cJSON *declaration;
    const fc_output_type *type;
    fc_placement *columns; /* in the order of their slots */
    size_t column_count;
    int64_t width;
    bool is_provisional; /* a column awaits a fit, so widths are not final */

    fc_dtype dtype;
    bool is_fixed;  /* every row has `shape`: dense, ids and sequence outputs */
    fc_shape shape; /* of one row */
    bool states_shape;
    bool sorts_by_name;
    bool holds_ids;
    bool is_coo;
    fc_part parts[FC_MAX_PARTS];
    size_t part_count;

    bool has_pad;
    int64_t pad_id; /* `pad_value` if the output holds ids */
    union {         /* and as an element of the dtype */
        char pad_element[8];
        int64_t pad_alignment;
    };
    struct {
        int64_t length;
        enum { FC_KEEP_FIRST, FC_KEEP_LAST, FC_KEEP_ALL } keep;
        bool pads_left;
    } sequence;
};

extern const fc_output_type FC_DENSE, FC_IDS, FC_SPARSE, FC_RAGGED, FC_SEQUENCE;

/* Reads and binds the declaration. Every column has been bound, or has failed. */
void fc_output_bind(fc_output *output, fc_scope *scope);
/* The bytes of one row, for an output that is fixed; else 0. */
uint64_t fc_output_row_bytes(const fc_output *output);

/* For the types' own use. */

/* Gives each column its slots: its width, or one if the output holds ids. */
bool fc_output_place(fc_output *output, fc_scope *scope);
/* Reads `dtype`. If the output holds ids, checks that they fit. */
void fc_output_read_dtype(fc_output *output, fc_scope *scope);
/* Fits a stated `shape` to the width. By default it is [width]. */
void fc_output_fit_shape(fc_output *output, fc_scope *scope);
void fc_output_read_pad(fc_output *output, fc_scope *scope);
/* Sets the pad to a value that the spec does not state; returns whether the dtype holds it. */
bool fc_output_set_pad(fc_output *output, int64_t pad);
/* Reads `layout`, whose default has the given name. */
void fc_output_read_layout(fc_output *output, fc_object *object, const char *default_name);
void fc_output_add_coo_parts(fc_output *output);
void fc_output_add_part(fc_output *output, fc_part_role role, const char *suffix, fc_dtype dtype);
/* Reports that the output cannot take a column; `reason` follows its quoted name. */
void fc_output_refuse(fc_scope *scope, const fc_column *column, const char *reason);
/* Refuses a numeric column whose rows have no fixed width. */
void fc_output_expect_width(fc_scope *scope, const fc_column *column);

#endif
