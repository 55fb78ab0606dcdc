/* What a column's name says of its cells. */
#pragma once

#include "base/text.h"

bool fc_names_id(fc_text name);
bool fc_names_row_id(fc_text name);
bool fc_names_time(fc_text name);
