/* Finding wanted names among the names of a file's cells. */
#ifndef FEATCOL_CSV_NAMES_H
#define FEATCOL_CSV_NAMES_H

#include "base/arena.h"

#define FC_NAME_ABSENT UINT32_MAX
#define FC_NAME_AMBIGUOUS (UINT32_MAX - 1)

typedef struct {
    const fc_text *names;
    size_t count;
} fc_names;

/* Gives each wanted name's position: that of its exact match or, failing that, of its match
 * ignoring ASCII case. Returns false if memory ran out. */
bool fc_match_names(fc_names cells, fc_names wanted, uint32_t *positions) FC_CHECKED;

fc_nearest fc_nearest_name(fc_names names, fc_text wanted);

#endif
