#include "model/expr/times.h"

/* The last instruction of the operand before the one that ends at `last`. */
static size_t operand_before(const fc_expr *expr, size_t last) {
    for (size_t wanted = 1; wanted > 0; last--)
        wanted += fc_op_arity(expr->code[last].op) - 1 - expr->code[last].keeps_right;
    return last;
}

/* Of `a + b`, the time is taken to be `a`, unless that is a number. */
void fc_mark_as_time(fc_expr *expr, size_t last) {
    while (!expr->code[last].is_time) {
        fc_instruction *at = &expr->code[last];
        const bool picks = at->op == FC_OP_MIN || at->op == FC_OP_MAX;
        if (at->op == FC_OP_FIELD) {
            at->is_time = true;
        } else if (at->op >= FC_OP_LEAST && at->op <= FC_OP_LAST) {
            last--;
        } else if (picks || at->op == FC_OP_ADD || at->op == FC_OP_SUBTRACT) {
            size_t left = operand_before(expr, last - 1);
            if (picks || expr->code[left].op == FC_OP_CONSTANT)
                fc_mark_as_time(expr, last - 1);
            last = left;
        } else {
            return;
        }
    }
}

bool fc_relate_times(fc_expr *expr, fc_op op, size_t left, size_t right) {
    if (!expr->code[left].is_time && !expr->code[right].is_time)
        return false;
    if (op == FC_OP_ADD)
        return true;
    const bool picks = op == FC_OP_MIN || op == FC_OP_MAX;
    if (picks || op == FC_OP_SUBTRACT || (op >= FC_OP_LESS && op <= FC_OP_NOT_EQUAL)) {
        fc_mark_as_time(expr, left);
        fc_mark_as_time(expr, right);
    }
    return picks || (op == FC_OP_SUBTRACT && !expr->code[right].is_time);
}
