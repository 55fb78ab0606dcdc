/* The compiler's work on `joins`, in the order in which it is done. */
#pragma once

#include "model/resolver.h"

/* Adds the joins and reads their dialects, before any field is added. */
void fc_declare_joins(fc_resolver *resolver, const fc_json *declarations);
/* Names the fields that they look up. */
void fc_read_joins(fc_resolver *resolver);
/* With the fields bound: binds each join, and lays its fields out as its keys are. */
void fc_bind_joins(fc_resolver *resolver);
/* The last of that for one field, whose join is bound. The table then keeps its cells. */
void fc_bind_joined_field(fc_node *node, fc_scope *scope);
/* Has the tables keep the cells that the overrides name, and takes the tables that they give. */
fc_status fc_override_joins(fc_model *model, const fc_overrides *overrides,
                            fc_error *error) FC_CHECKED;
