/* The compiler's state, and the answers that it gives to the declarations it reads. */
#ifndef FEATCOL_SPEC_RESOLVER_H
#define FEATCOL_SPEC_RESOLVER_H

#include "spec/plan.h"

/* What the compiler notes of a column. It has the same place as the column has in the plan. */
typedef struct {
    size_t *needs; /* the places of the columns to bind before it */
    size_t need_count;
    enum { FC_UNBOUND, FC_BINDING, FC_BOUND } state;
    bool has_strays;
    int height; /* of the longest chain of columns that ends in it */
} fc_column_notes;

typedef struct {
    fc_scope scope; /* first, so that the callbacks can get from it to the rest */
    fc_plan *plan;
    fc_column_notes *notes;
    size_t current; /* the column being read; SIZE_MAX for an output */
    fc_words table_names;
    size_t *table_owners;
} fc_resolver;

void fc_resolver_start(fc_resolver *resolver, fc_plan *plan);
/* Points the scope at a declaration. */
fc_scope *fc_resolver_enter(fc_resolver *resolver, const cJSON *node, const char *noun,
                            const char *name);
/* Adds a field that the plan does not have yet, and reads its declaration, which may be NULL. */
fc_field *fc_resolver_add_field(fc_resolver *resolver, const char *name, const cJSON *declaration);

#endif
