/* The expressions by which a caller chooses rows. They are nodes with fields of their own, and so
 * change nothing of the spec's. */
#pragma once

#include "model/resolver.h"

/* For a model that has no faults: adds those that the overrides give. A fault is FC_BAD_USAGE. */
fc_status fc_compile_choices(fc_resolver *resolver, fc_error *error) FC_CHECKED;
