/* A join looks its fields' values up in a table. For each key, its value is the table's row; or
 * FC_UNKNOWN_ID if there is none; or FC_NO_ID if the key itself is one that columns drop. */
#pragma once

#include "model/join/side_table.h"
#include "model/node/dialect.h"
#include "model/node/node.h"

/* A node that is its own options. Its inputs are the fields that `on` names. */
typedef struct fc_join {
    fc_node node;
    const char *file;
    const char *swapped; /* the path that the caller gives in its place, or NULL */
    const char *path;    /* whichever is read */
    const char **keys;   /* the table's cell for each input */
    enum { FC_UNMATCHED_MISSING, FC_UNMATCHED_ERROR } unmatched;
    fc_dialect dialect;
    fc_words na_values;
    fc_words cells; /* the names of those that the table keeps */
    fc_side_table table;
    uint64_t rows_digest;
    bool is_ascii; /* no cell has a byte above 127 */
} fc_join;

extern const fc_node_type FC_JOIN;

static inline const fc_join *fc_join_of(const fc_node *node) {
    return node->options;
}

/* Whether a row has several keys, such as a history. */
static inline bool fc_join_is_of_list(const fc_join *join) {
    return !fc_shape_is_scalar(&join->node.shape);
}

/* What the table calls a cell that the row calls JOIN.NAME. */
static inline fc_text fc_name_in_table(const fc_join *join, fc_text cell) {
    return fc_text_after(cell, strlen(join->node.name) + 1);
}

/* For a node with a `list_join`: that join's value for one of its items. It is 0 for a node whose
 * items are not in step with a join's. */
int64_t fc_match_of_item(const fc_node *node, const fc_value *value, const fc_batch *batch,
                         size_t row, size_t item);

/* The bytes by which each item of the parts, which are laid out alike, is found. They are empty if
 * a part is missing. NULL if the arena gives no memory. */
const fc_text *fc_join_keys(const fc_value *parts, size_t part_count, fc_arena *arena);
/* One such key as a message shows it. Returns `out`. */
enum { FC_SHOWN_KEY_BYTES = 400 };
const char *fc_show_key(const fc_value *parts, size_t part_count, size_t item,
                        char out[FC_SHOWN_KEY_BYTES]);
#define FC_KEY(parts, count, item) fc_show_key(parts, count, item, (char[FC_SHOWN_KEY_BYTES]){0})

fc_kernel fc_join_evaluate;
/* Adds to the faults of rows that lack a value that this join, if so, had no match for them. */
void fc_join_explain_faults(const fc_node *join, fc_batch *batch);
/* One of the table's kept cells, for each item of the join's value in the batch. NULL if the arena
 * gives no memory. */
const fc_text *fc_joined_cells(const fc_join *join, size_t cell, const fc_batch *batch);
