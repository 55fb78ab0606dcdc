/* The compiler's state, and the answers that it gives to the declarations it reads. */
#pragma once

#include "model/model.h"

typedef enum { FC_UNBOUND, FC_BINDING, FC_BOUND } fc_binding_state;

/* What the compiler notes of a column. It has the same place as the column has in the model. */
typedef struct {
    size_t *needs; /* the places of the columns to bind before it */
    size_t need_count;
    fc_binding_state state;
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
/* The same for one that no name leads to, so that the spec may have its own of that name. */
fc_node *fc_resolver_add_own_field(fc_resolver *resolver, const char *name,
                                   const fc_json *declaration);
fc_node *fc_resolver_add_join(fc_resolver *resolver, const fc_json *declaration);
/* Adds a field's cells to the model's, unless they are a table's. */
void fc_resolver_number_cells(fc_model *model, fc_node *node);
/* Reports that the file which `node` names gave that errno value. */
void fc_report_unread_file(fc_object *object, const fc_json *node, const char *path, int code);
