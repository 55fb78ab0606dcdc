/* One-hot or multi-hot. It is never materialised: an output scatters its ids into the row. */
#include "column/column.h"

static void bind_indicator(fc_column *column, fc_scope *scope) {
    if (fc_column_bind_source(column, scope))
        column->tensorflow_name = fc_arena_format(scope->arena, "%s_indicator",
                                                  column->inputs[0].column->tensorflow_name);
}

const fc_column_type FC_INDICATOR = {
    .name = "indicator",
    .members = FC_LIST("column"),
    .role = FC_ROLE_ENCODED,
    .read = fc_column_read_source,
    .bind = bind_indicator,
    .evaluate = fc_column_pass_ids,
};
