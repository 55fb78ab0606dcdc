/* What a column's name says of its cells. */
#pragma once

#include "base/names.h"

/* For each name, whether a spec can hold it, and finds that cell alone by it. NULL if memory ran
 * out. */
const bool *fc_find_own_names(fc_names names, fc_arena *arena);

bool fc_names_id(fc_text name);
bool fc_names_row_id(fc_text name);
bool fc_names_time(fc_text name);
