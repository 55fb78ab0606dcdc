/* Outputs lay columns out as tensors. A type is one file and one row of the table in output.c. */
#pragma once

#include "model/column/column.h"

typedef struct fc_output fc_output;

/* One output's data for a batch. It borrows from the batch. */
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
    const char *help;
    const fc_member_row *members; /* they are read into the output */
    /* Checks the columns, which are bound, and reads the rest. Sets `shape` and the parts. */
    void (*bind)(fc_output *output, fc_scope *scope);
    bool (*evaluate)(const fc_output *output, fc_batch *batch, fc_block *block);
} fc_output_type;

/* A column's slots in a row, or in one step of a sequence. */
typedef struct {
    fc_node *column;
    int64_t offset;
    int64_t width;
} fc_placement;

enum { FC_MAX_PARTS = 4 };

struct fc_output {
    const char *name;
    const fc_json *declaration;
    const fc_output_type *type;
    fc_placement *columns; /* in the order of their slots */
    size_t column_count;
    int64_t width;
    bool is_provisional; /* a column awaits a fit, so widths are not final */

    int stated_dtype;
    fc_dtype dtype;
    bool is_fixed;  /* every row has `shape`: dense, ids and sequence outputs */
    fc_shape shape; /* of one row */
    bool states_shape;
    enum { FC_AS_LISTED, FC_BY_TENSORFLOW_NAME } order;
    bool holds_ids;
    enum { FC_BY_ROW, FC_COO } layout;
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
        enum { FC_PAD_RIGHT, FC_PAD_LEFT } pad;
    } sequence;
};

/* Ends with NULL. */
extern const fc_output_type *const FC_OUTPUT_TYPES[];

/* How its blocks are laid out. */
static inline bool fc_output_is_sequence(const fc_output *output) {
    return output->sequence.length > 0;
}

static inline bool fc_output_is_dense(const fc_output *output) {
    return output->is_fixed && !output->holds_ids && !fc_output_is_sequence(output);
}

static inline bool fc_output_is_sparse(const fc_output *output) {
    return !output->is_fixed && !output->holds_ids;
}

static inline bool fc_output_is_ragged(const fc_output *output) {
    return !output->is_fixed && output->holds_ids;
}

/* Reads and binds the declaration. Every column has been bound, or has failed. */
void fc_output_bind(fc_output *output, fc_scope *scope);
/* The bytes of one row, for an output that is fixed; else 0. */
uint64_t fc_output_row_bytes(const fc_output *output);

/* For the types' own use. */

#define FC_DTYPE_MEMBER                                                                            \
    {                                                                                              \
        "dtype",                                                                                   \
            "The elements' type: by default int64 for ids, else float32. A value that does not "   \
            "fit is a bad row.",                                                                   \
            FC_CHOICE, offsetof(fc_output, stated_dtype), .choices = FC_DTYPE_NAMES, .usual = -1,  \
                                                          .is_unstated = true                      \
    }
#define FC_OUTPUT_MEMBERS                                                                          \
    {"columns", "The columns, in order. A name may hold one group, such as C{1..26}.",             \
     .schema = FC_SCHEMA_OF_STRINGS ", 'minItems': 1", .is_required = true},                       \
        FC_DTYPE_MEMBER
#define FC_SHAPE_MEMBER                                                                            \
    {                                                                                              \
        "shape", "Reshapes each row: [] for a scalar; one -1 is allowed.",                         \
            .schema = FC_SCHEMA_OF_SHAPE(-1)                                                       \
    }
#define FC_ORDER_MEMBER                                                                            \
    {                                                                                              \
        "order",                                                                                   \
            "tensorflow sorts the columns by TensorFlow's names for them, as input_layer does.",   \
            FC_CHOICE_IN(fc_output, order, "listed", "tensorflow"), .is_unstated = true            \
    }

/* Gives each column its slots: its width, or one if the output holds ids. */
bool fc_output_place(fc_output *output, fc_scope *scope);
/* Settles the dtype. If the output holds ids, checks that they fit. */
void fc_output_read_dtype(fc_output *output, fc_scope *scope);
/* Fits a stated `shape` to the width. By default it is [width]. */
void fc_output_fit_shape(fc_output *output, fc_scope *scope);
void fc_output_read_pad(fc_output *output, fc_scope *scope);
/* Sets the pad to a value that the spec does not state; returns whether the dtype holds it. */
bool fc_output_set_pad(fc_output *output, int64_t pad);

void fc_output_add_coo_parts(fc_output *output);
void fc_output_add_part(fc_output *output, fc_part_role role, const char *suffix, fc_dtype dtype);
/* Reports that the output cannot take a column; `reason` follows its quoted name. */
void fc_output_refuse(fc_scope *scope, const fc_node *column, const char *reason);
/* Refuses a numeric column whose rows have no fixed width. */
void fc_output_expect_width(fc_scope *scope, const fc_node *column);
