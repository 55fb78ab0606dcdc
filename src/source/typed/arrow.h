/* Record batches, through Arrow's C data and stream interfaces. */
#pragma once

#include "source/typed/table.h"

/* Makes views of the batch's columns, which borrow from it, its schema and the arena. A struct's
 * members are named "a.b". A type that no field takes is refused only once it is bound. */
fc_status fc_arrow_table(const struct ArrowSchema *schema, const struct ArrowArray *batch,
                         fc_arena *arena, fc_typed_table *table, fc_error *error) FC_CHECKED;

bool fc_array_holds_texts(const fc_array *view);

/* All zeros holds nothing. */
typedef struct {
    struct ArrowSchema schema;
    struct ArrowArray array;
} fc_arrow_batch;

/* Takes the stream's next batch. At the end, its array has no `release`, and no rows. Release it
 * whatever the outcome. */
fc_status fc_arrow_next(struct ArrowArrayStream *stream, fc_arrow_batch *batch,
                        fc_error *error) FC_CHECKED;
void fc_arrow_release(fc_arrow_batch *batch);
