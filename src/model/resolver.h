/* The compiler's state, and the answers that it gives to the declarations it reads. */
#pragma once

#include "model/model.h"

/* What the compiler notes of a column. It has the same place as the column has in the model. */
typedef struct {
    size_t *needs; /* the places of the columns to bind before it */
    size_t need_count;
    enum { FC_UNBOUND, FC_BINDING, FC_BOUND } state;

    int height; /* of the longest chain of columns that ends in it */
} fc_column_notes;

typedef struct {
    fc_scope scope; /* first, so that the callbacks can get from it to the rest */
    fc_model *model;
    const fc_spec *spec;
    fc_column_notes *notes;
    size_t current; /* the column being read; SIZE_MAX for an output */
    fc_words table_names;
    size_t *table_owners;
} fc_resolver;

void fc_resolver_start(fc_resolver *resolver, fc_model *model, const fc_spec *spec);
/* Points the scope at a node. */
fc_scope *fc_resolver_enter_node(fc_resolver *resolver, const fc_node *node);
/* Adds a column that the model does not have yet. */
fc_node *fc_resolver_add_column(fc_resolver *resolver, const char *name,
                                const fc_json *declaration);
/* Points the scope at a declaration. */
fc_scope *fc_resolver_enter(fc_resolver *resolver, const fc_json *node, const char *noun,
                            const char *name);
/* Adds a field that the model does not have yet, and reads its declaration, which may be NULL. */
fc_node *fc_resolver_add_field(fc_resolver *resolver, const char *name, const fc_json *declaration);
