/* A node computes one value for each row: a field from cells, a column from other nodes. All that
 * others need to know of it is in the node or in its type's row. */
#pragma once

#include "model/node/facts.h"
#include "tensor/batch.h"

typedef struct fc_node fc_node;
typedef struct fc_scope fc_scope;

/* How columns read a field. Together they decide a dtype that is not stated. */
enum {
    FC_USE_PRESENCE = 1, /* only whether it is missing, or its length */
    FC_USE_NUMBER = 2,
    FC_USE_WORD = 4,
    FC_USE_INTEGER = 8,
    FC_USE_TIME = 16, /* a number that is held against a time */
};

/* What the compiler offers while one declaration is read or bound. Each function reports its own
 * faults at `json`, and then returns NULL. Lack of memory shows in the arena. */
struct fc_scope {
    fc_object object; /* the declaration */
    fc_arena *arena;  /* the model's */
    /* `use` is an FC_USE_ bit. */
    fc_node *(*field)(fc_scope *scope, const fc_json *json, const char *name, unsigned use);
    /* The column will be bound before the one that asks. */
    fc_node *(*column)(fc_scope *scope, const fc_json *json, const char *name);
    /* The first column to name this embedding table, which may be the one that asks. */
    fc_node *(*table_owner)(fc_scope *scope, const char *table);
    /* Gets from the loader what a string names, and gives its path as messages should show it. */
    const char *(*load)(fc_scope *scope, const fc_json *json, fc_buffer *contents);
};

typedef enum {
    FC_ROLE_FIELD,       /* its value is parsed cells */
    FC_ROLE_JOIN,        /* its value is rows of a table */
    FC_ROLE_NUMERIC,     /* its value is numbers */
    FC_ROLE_CATEGORICAL, /* its value is ids */
    FC_ROLE_ENCODED,     /* its value is its source's ids, which an output turns into numbers */
} fc_role;

typedef enum { FC_MISSING_DROP, FC_MISSING_RESERVE, FC_MISSING_KEEP } fc_missing_policy;

/* What a fit of the spec as it stands does to a column's values. */
typedef enum { FC_SETTLED, FC_TO_BE_EXTENDED, FC_TO_BE_FITTED } fc_change;

/* What a column has gained at its end. */
typedef struct {
    const char *unit; /* such as "word" */
    uint64_t gain;
    uint64_t moved_ids; /* so many of its last ids have moved up to make room */
} fc_growth;

typedef bool fc_kernel(const fc_node *node, fc_batch *batch, fc_value *value);

typedef struct {
    const char *name;
    const char *help;
    const fc_member_row *members; /* they are read into its options */
    size_t options_size;
    fc_role role;
    bool is_dense;      /* a categorical type that a dense output takes, as one-hot */
    bool is_crossable;  /* TensorFlow takes it as a key of a cross */
    bool is_positional; /* an item's place in its row matters, so TensorFlow's is of fixed length */
    bool is_transparent; /* it gives the same slots as its source would in its place */
    bool names_ids;      /* by more than their numbers */

    /* Reads the members that the table does not, and names the nodes that it needs. */
    void (*read)(fc_node *node, fc_scope *scope);
    /* With those nodes bound: checks them, loads files, and sets what its value is like. */
    void (*bind)(fc_node *node, fc_scope *scope);
    fc_kernel *evaluate;

    /* Each of the rest is optional. */

    /* Adds to its fields' uses, now that every column has been read. */
    void (*imply)(fc_node *node);
    /* Costly set-up, for a program that will evaluate it. `prepared` is as in fc_slots. */
    bool (*prepare)(const fc_node *node, fc_buffer *prepared);
    /* Turns ids into `width` numbers for each row. Without it they count as one-hot. */
    bool (*expand)(const fc_node *node, fc_batch *batch, const fc_value *ids, fc_value *numbers);
    /* A fit must leave out the rows that a run would skip. So until the node can be evaluated, this
     * finds its bad rows as it will, but gives a value that is harmless downstream. */
    fc_kernel *stand_in;
    const struct fc_learner_type *learner;
    /* Appends what an id stands for, such as a word or a range. Else it is its number. */
    void (*name_id)(const fc_node *node, int64_t id, fc_buffer *out);
    /* For one that lists the words that it knows: whether this is one. */
    bool (*knows)(const fc_node *node, fc_text word);
    /* Adds the facts that its values depend on, but for its inputs and what the table states. */
    void (*state)(const fc_node *node, fc_part_meaning *part);
    /* For one with a fact that `may_grow`: whether that fact has only gained since `before`, a node
     * of the same type. */
    bool (*has_grown)(const fc_node *node, const fc_node *before, fc_growth *growth);
    /* Turns a copy of its value into what statistics should see: numbers before they are filled and
     * scaled, or ids with FC_UNKNOWN_ID for every unknown value. */
    fc_kernel *observe;
    /* Reports what is valid, but likely not meant. */
    void (*warn)(const fc_node *node, fc_object *object, fc_arena *arena);
    /* For one that `is_hashed`: beside each of its ids, a wide hash of the value that gave it, or
     * FC_NO_ID if it is not one to count. NULL if the batch's arena gives no memory. */
    const int64_t *(*fingerprints)(const fc_node *node, fc_batch *batch);
    /* Frees what is not in the model's arena. It is safe after a failed read or bind. */
    void (*release)(fc_node *node);
} fc_node_type;

/* A table of random numbers that a program makes, and a run must therefore write out. */
typedef struct {
    const char *name;
    fc_shape shape;
    size_t owner; /* the index under which it is prepared */
} fc_random_table;

struct fc_node {
    const char *name;
    size_t index;               /* in the model */
    const fc_json *declaration; /* with `{}` replaced; NULL for a field that is only used */
    const fc_json *first_use;
    const fc_node_type *type; /* NULL if that is faulty */
    void *options;
    bool failed;     /* its faults, or those of what it needs, have been reported */
    bool has_strays; /* it has unknown members, so it may not be what was meant */
    unsigned uses;
    bool is_likely_misspelt; /* it has no use, and the compiler has warned of that */

    fc_node **inputs; /* what evaluating it reads */
    size_t input_count;
    size_t *cells; /* likewise, as numbers among the model's cells */
    size_t cell_count;
    fc_node **named; /* what its declaration names, if binding has replaced those inputs */
    size_t named_count;
    const fc_node *lender;  /* the column whose words or table it takes, if not its own */
    bool joins_lender;      /* it needs that column, and its values count in that one's fit */
    const fc_node *weights; /* the field with which it weights its source */
    const fc_node *target;  /* the column that its fit reads besides its inputs */
    bool is_fit_only;       /* it is a target or is read by one, and no output needs it */
    const char *tensorflow_name;
    fc_change change;    /* by its own fit, or by that of a source */
    bool is_counted;     /* an unfinished fit has given it its rows already */
    bool awaits_fit;     /* it lacks what its `fit` member asks for */
    bool is_provisional; /* it or a source awaits a fit, so its number of ids is not final */
    bool needs_stand_in; /* in a fit */

    fc_kind kind; /* of its value */
    fc_shape shape;
    int64_t num_ids; /* 0 if its value is not ids */
    int64_t width;   /* its slots in a dense or sparse row; for a list, in one step */
    /* What stands for a field's missing value: a field's `default`, or a column's `fill` if that
     * could be one. One item serves for all elements. */
    fc_value defaults;
    bool reads_words;
    fc_missing_policy missing; /* for those words */
    bool reserves_zero;
    bool is_weighted;
    bool always_has_id; /* so an `ids` output never pads it */
    bool has_unknowns;  /* a value can be outside its vocabulary or range */
    bool is_hashed;     /* different values can share an id by chance */
    uint64_t hash_key;  /* the seed of that hash, where the spec can choose one */
    const fc_random_table *random_table;
    const fc_node *list_join; /* the join of a list whose items its own are in step with */
    struct fc_memo *memo;     /* its value for each row of a table, if that is all it depends on */
};

static inline bool fc_is_field(const fc_node *node) {
    return node->type != NULL && node->type->role == FC_ROLE_FIELD;
}

static inline bool fc_is_join(const fc_node *node) {
    return node->type != NULL && node->type->role == FC_ROLE_JOIN;
}

static inline bool fc_is_column(const fc_node *node) {
    return !fc_is_field(node) && !fc_is_join(node);
}

static inline const char *fc_node_noun(const fc_node *node) {
    return fc_is_field(node) ? "field" : fc_is_join(node) ? "join" : "column";
}

/* For reporting on the node, where it is declared or else first used. */
static inline fc_object fc_node_object(const fc_node *node, fc_json_document *document) {
    return (fc_object){document, node->declaration != NULL ? node->declaration : node->first_use,
                       fc_node_noun(node), node->name};
}

/* The column that makes this one's ids: itself, unless it only weights or encodes another's. */
static inline const fc_node *fc_id_source(const fc_node *node) {
    while (node->type->role == FC_ROLE_ENCODED || node->is_weighted)
        node = node->inputs[0];
    return node;
}

static inline bool fc_has_grown(const fc_node *node, const fc_node *before, fc_growth *growth) {
    return node->type == before->type && node->type->has_grown != NULL &&
           node->type->has_grown(node, before, growth);
}

/* These two are for a node of the batch's program. */
static inline fc_value *fc_value_of(const fc_node *node, const fc_batch *batch) {
    return &batch->values[batch->slots.of_nodes[node->index]];
}

static inline fc_tally *fc_tally_of(const fc_node *node, const fc_batch *batch) {
    return &batch->tallies[batch->slots.of_nodes[node->index]];
}
