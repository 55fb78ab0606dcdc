/* Columns compute features from fields and from other columns. A type is one file and one row of
 * the table in column.c. */
#ifndef FEATCOL_COLUMN_COLUMN_H
#define FEATCOL_COLUMN_COLUMN_H

#include "field/field.h"

typedef struct fc_column fc_column;
typedef struct fc_scope fc_scope;

/* What the compiler offers while one declaration is read or bound. Each function reports its own
 * faults at `node`, and then returns NULL or false. Lack of memory shows in the arena. */
struct fc_scope {
    fc_object object; /* the declaration */
    fc_arena *arena;  /* the plan's */
    /* `use` is an FC_USE_ bit. */
    fc_field *(*field)(fc_scope *scope, const cJSON *node, const char *name, unsigned use);
    /* The column will be bound before the one that asks. */
    fc_column *(*column)(fc_scope *scope, const cJSON *node, const char *name);
    /* The first column to name this embedding table, which may be the one that asks. */
    fc_column *(*table_owner)(fc_scope *scope, const char *table);
    /* Reads the file that a string names, and gives its path as messages should show it. */
    const char *(*load)(fc_scope *scope, const cJSON *node, fc_buffer *contents);
};

typedef enum {
    FC_ROLE_NUMERIC,     /* its value is numbers */
    FC_ROLE_CATEGORICAL, /* its value is ids */
    FC_ROLE_ENCODED,     /* its value is its source's ids, which an output turns into numbers */
} fc_role;

typedef struct {
    const char *name;
    const char *const *members;
    fc_role role;
    bool is_dense;     /* a categorical type that a dense output takes, as one-hot */
    bool is_crossable; /* TensorFlow takes it as a key of a cross */
    size_t options_size;

    /* Reads the declaration, and names the fields and columns that it needs. */
    void (*read)(fc_column *column, fc_scope *scope);
    /* Optional: adds to its fields' uses, now that every column has been read. */
    void (*imply)(fc_column *column);
    /* With those fields and columns bound: checks them, loads files, and sets what the column's
     * value is like. */
    void (*bind)(fc_column *column, fc_scope *scope);
    /* Optional: costly set-up, done only if the column is going to be evaluated. */
    fc_status (*prepare)(fc_column *column, fc_error *error);
    bool (*evaluate)(const fc_column *column, fc_batch *batch, fc_value *value);
    /* Optional: turns ids into `width` numbers for each row. Without it they count as one-hot. */
    bool (*expand)(const fc_column *column, fc_batch *batch, const fc_value *ids,
                   fc_value *numbers);
    /* Optional: appends what an id stands for, such as a word or a range. Else it is its number. */
    void (*name_id)(const fc_column *column, int64_t id, fc_buffer *out);
    /* Optional: frees what is not in the plan's arena. It is safe after a failed read or bind. */
    void (*release)(fc_column *column);
} fc_column_type;

/* A field or a column: one of the two is set. */
typedef struct {
    fc_field *field;
    fc_column *column;
} fc_input;

/* A table of random numbers that a run made, and so must write out. */
typedef struct {
    const char *name;
    fc_shape shape;
    const float *numbers;
} fc_random_table;

struct fc_column {
    const char *name;
    const cJSON *declaration; /* with `{}` replaced */
    const fc_column_type *type;
    void *options;
    bool failed; /* its faults, or those of what it needs, have been reported */

    fc_input *inputs; /* what evaluating it reads */
    size_t input_count;
    const char *tensorflow_name;
    bool awaits_fit;     /* it lacks what its `fit` member asks for */
    bool is_provisional; /* it or a source awaits a fit, so its number of ids is not final */

    fc_kind kind; /* of its value */
    fc_shape shape;
    int64_t num_ids; /* 0 for a numeric column */
    int64_t width;   /* its slots in a dense or sparse row; for a list, in one step */
    bool reserves_zero;
    bool is_weighted;
    const fc_random_table *random_table; /* filled once the column is prepared */

    /* Set when the plan selects it. */
    bool selected;
    size_t slot;
};

/* Ends with NULL. */
extern const fc_column_type *const FC_COLUMN_TYPES[];
extern const fc_column_type FC_NUMERIC, FC_BUCKETIZED, FC_HASH_BUCKET, FC_VOCABULARY, FC_IDENTITY,
    FC_CROSSED, FC_WEIGHTED, FC_INDICATOR, FC_EMBEDDING;

/* Finds the column's type and reads its declaration. */
void fc_column_read(fc_column *column, fc_scope *scope);
/* Sets the column's value in the batch. Its inputs' are set already. */
bool fc_column_evaluate(const fc_column *column, fc_batch *batch) FC_CHECKED;
/* The column that makes this one's ids: itself, unless it only weights or encodes another's. */
const fc_column *fc_column_id_source(const fc_column *column);
/* Appends what one of the column's ids stands for; for an encoded column, one of its source's. */
void fc_column_name_id(const fc_column *column, int64_t id, fc_buffer *out);

/* For the types' own use. */

bool fc_column_add_input(fc_column *column, fc_scope *scope, fc_input input);
/* Adds the field that `key` names, by default the column's own name. */
void fc_column_read_key(fc_column *column, fc_scope *scope, unsigned use);
/* Adds the column that the required member `column` names. */
void fc_column_read_source(fc_column *column, fc_scope *scope);
/* Checks that the first input is a categorical column, and takes over what its ids are like. */
bool fc_column_bind_source(fc_column *column, fc_scope *scope);
/* The `evaluate` of an encoded column. */
bool fc_column_pass_ids(const fc_column *column, fc_batch *batch, fc_value *value);
/* Checks that the field can be read as a number. */
bool fc_expect_numbers(const fc_field *field, fc_scope *scope, const char *member);
/* The object of the column's `fit` member, checked against its allowed members; without a node if
 * there is none. */
fc_object fc_column_fit_object(fc_scope *scope, const char *const *members);
/* Marks a row as bad for having too many ids. */
void fc_reject_many_ids(const fc_column *column, fc_batch *batch, size_t row);

static inline const fc_value *fc_input_value(fc_input input, const fc_batch *batch) {
    return &batch->values[input.field != NULL ? input.field->slot : input.column->slot];
}

static inline fc_kind fc_input_kind(fc_input input) {
    return input.field != NULL ? input.field->kind : input.column->kind;
}

static inline const fc_shape *fc_input_shape(fc_input input) {
    return input.field != NULL ? &input.field->shape : &input.column->shape;
}

static inline const char *fc_input_name(fc_input input) {
    return input.field != NULL ? input.field->name : input.column->name;
}

static inline const char *fc_input_tensorflow_name(fc_input input) {
    return input.field != NULL ? input.field->name : input.column->tensorflow_name;
}

#endif
