/* A spec and a request that use much of the library, for the tests of featcol.h. */
#pragma once

#include "public/featcol.h"

enum { REQUEST_NAME_COUNT = 5, REQUEST_ROWS = 4 };

extern const char *const REQUEST_NAMES[REQUEST_NAME_COUNT];
/* Its row 2 is bad. */
extern const featcol_column REQUEST[REQUEST_NAME_COUNT];

featcol_status open_request_model(featcol_model **model, featcol_error *error);
/* Whether the result is that of REQUEST, under all outputs. */
bool answers_request(const featcol_result *result);

/* REQUEST as a record batch that needs no releasing. */
void request_as_arrow(struct ArrowSchema *schema, struct ArrowArray *batch);
