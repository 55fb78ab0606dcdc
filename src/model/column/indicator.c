/* One-hot or multi-hot. It is never materialised: an output scatters its ids into the row. */
#include "model/column/column.h"

static void bind_indicator(fc_node *column, fc_scope *scope) {
    if (fc_column_bind_source(column, scope))
        column->tensorflow_name =
            fc_arena_format(scope->arena, "%s_indicator", column->inputs[0]->tensorflow_name);
}

const fc_node_type FC_INDICATOR = {
    .name = "indicator",
    .help = "One-hot or multi-hot: counts, or summed weights.",
    .members = (const fc_member_row[]){FC_SOURCE_MEMBER, {0}},
    .role = FC_ROLE_ENCODED,
    .is_transparent = true,
    .read = fc_column_read_source,
    .bind = bind_indicator,
    .evaluate = fc_column_pass_ids,
};
