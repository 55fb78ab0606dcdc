/* Columns compute features from other nodes. A type is its file and a row of the table in column.c.
 */
#pragma once

#include "model/node/node.h"

/* Ends with NULL. */
extern const fc_node_type *const FC_COLUMN_TYPES[];

/* The type that a declaration names; NULL if there is none such. */
const fc_node_type *fc_column_type_of(const fc_json *declaration);
/* Finds the column's type and reads its declaration. */
void fc_column_read(fc_node *column, fc_scope *scope);
/* Counts the value that the column has just given, and checks its size. */
void fc_column_tally(const fc_node *column, fc_batch *batch);
/* Appends what one of the column's ids stands for; for an encoded column, one of its source's. */
void fc_column_name_id(const fc_node *column, int64_t id, fc_buffer *out);

/* What TensorFlow calls a cross whose keys it calls so. It sorts them. NULL if memory ran out. */
const char *fc_name_of_cross(const char **keys, size_t count, fc_arena *arena);

/* For the types' own use. */

#define FC_KEY_OR_COLUMN_MEMBERS                                                                   \
    {"key", "The field to read. By default, the column's own name.",                               \
     .excludes = FC_LIST("column")},                                                               \
    {                                                                                              \
        "column", "A numeric column to read instead of a field."                                   \
    }
#define FC_SOURCE_MEMBER                                                                           \
    { "column", "The categorical column whose ids it takes.", .is_required = true }

/* What a string names. Each is NULL if the node is, and after a fault. */
fc_node *fc_named_field(fc_scope *scope, const fc_json *node, unsigned use);
fc_node *fc_named_column(fc_scope *scope, const fc_json *node);
/* Does nothing if `input` is NULL. */
void fc_node_add_input(fc_node *column, fc_scope *scope, fc_node *input);
/* Adds the field that `key` names, by default the column's own name. */
void fc_column_read_key(fc_node *column, fc_scope *scope, unsigned use);
/* Adds the column that the required member `column` names. */
void fc_column_read_source(fc_node *column, fc_scope *scope);
/* Checks that the first input is a categorical column, and takes over what its ids are like. */
bool fc_column_bind_source(fc_node *column, fc_scope *scope);
/* Each checks what the member `column` names. */
bool fc_expect_ids(const fc_node *source, fc_scope *scope);
bool fc_expect_numeric(const fc_node *source, fc_scope *scope);
/* The `evaluate` of an encoded column. */
fc_kernel fc_column_pass_ids;
/* Checks that the field can be read as a number. */
bool fc_expect_numbers(const fc_node *field, fc_scope *scope, const char *member);
/* Marks a row as bad for having too many ids. */
void fc_reject_many_ids(const fc_node *column, fc_batch *batch, size_t row);
