/* Runs a program: layouts, broadcasting and missing values. Each operand owns its arrays, so every
 * step works in place. */
#include <math.h>

#include "model/expr/functions.h"
#include "model/field/signs.h"
#include "tensor/cast.h"

typedef struct {
    const fc_expr *expr;
    const char *column;
    fc_batch *batch;
} evaluation;

static bool allocate(fc_batch *batch, const fc_value *layout, bool with_missing, fc_operand *made) {
    made->layout = fc_value_like(layout, FC_KIND_FLOAT64, NULL);
    made->numbers = fc_batch_alloc(batch, made->layout.count, sizeof(double));
    made->missing = with_missing ? fc_batch_zeroed(batch, made->layout.count, 1) : NULL;
    return made->numbers != NULL && (!with_missing || made->missing != NULL);
}

static bool allocate_scalars(fc_batch *batch, bool with_missing, fc_operand *made) {
    return allocate(batch, &(fc_value){.count = batch->rows, .stride = 1}, with_missing, made);
}

static bool ensure_missing(fc_batch *batch, fc_operand *operand) {
    return operand->missing != NULL ||
           (operand->missing = fc_batch_zeroed(batch, operand->layout.count, 1)) != NULL;
}

static bool is_missing(const fc_operand *operand, size_t item) {
    return operand->missing != NULL && operand->missing[item];
}

bool fc_operand_of(const fc_value *value, fc_batch *batch, uint64_t *rounded, fc_operand *operand) {
    if (!allocate(batch, value, value->missing != NULL, operand))
        return false;
    (void)fc_cast(value->kind, value->items, value->count, FC_FLOAT64, operand->numbers);
    if (value->missing != NULL)
        memcpy(operand->missing, value->missing, value->count);
    for (size_t i = 0; value->kind == FC_KIND_INT64 && i < value->count; i++)
        *rounded +=
            operand->numbers[i] >= 0x1p63 || (int64_t)operand->numbers[i] != value->integers[i];
    return true;
}

/* A typed bool has no spelling of its own, so it is "True" as much as "true". */
static fc_text text_to_match(const fc_instruction *at, fc_batch *batch) {
    if (!fc_has_sign(fc_tally_of(at->field, batch), FC_SIGN_BOOL))
        return at->text;
    return FC_SPELLS(at->text, "true")    ? fc_text_of("true")
           : FC_SPELLS(at->text, "false") ? fc_text_of("false")
                                          : at->text;
}

/* Marks the missing items. The others are 1 if they are the instruction's text, if it has one. */
static bool load_presence(const fc_instruction *at, fc_batch *batch, fc_operand *operand) {
    const fc_value *value = fc_value_of(at->field, batch);
    const fc_text text = text_to_match(at, batch);
    if (!allocate(batch, value, true, operand))
        return false;
    for (size_t i = 0; i < value->count; i++) {
        operand->numbers[i] =
            text.size > 0 && (value->kind == FC_KIND_TEXT ? fc_text_equal(value->texts[i], text)
                                                          : value->integers[i] == at->integer);
        operand->missing[i] = fc_value_is_missing(value, i);
    }
    return true;
}

static bool load_constant(const evaluation *self, double constant, fc_operand *operand) {
    if (!allocate_scalars(self->batch, false, operand))
        return false;
    constant = self->expr->kind == FC_KIND_FLOAT32 ? (float)constant : constant;
    for (size_t row = 0; row < operand->layout.count; row++)
        operand->numbers[row] = constant;
    return true;
}

static bool is_scalar(const fc_operand *operand) {
    return operand->layout.offsets == NULL && operand->layout.stride == 1;
}

static bool same_rows(const fc_value *a, const fc_value *b, size_t rows) {
    if (a->offsets == NULL || b->offsets == NULL)
        return a->offsets == b->offsets && a->stride == b->stride;
    return memcmp(a->offsets, b->offsets, (rows + 1) * sizeof *a->offsets) == 0;
}

/* Gives the operand another layout: a scalar is repeated, and a list must already fit. */
static bool conform(const evaluation *self, const fc_value *layout, fc_operand *operand) {
    fc_batch *batch = self->batch;
    if (same_rows(layout, &operand->layout, batch->rows))
        return true;
    fc_operand old = *operand;
    if (!allocate(batch, layout, old.missing != NULL, operand))
        return false;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t length = fc_value_length(layout, row);
        bool fits = is_scalar(&old) || fc_value_length(&old.layout, row) == length;
        if (!fits)
            fc_batch_reject(
                batch, row, "wrong-length", "%s%s%s%s combines lists of %zu and %zu items",
                self->column != NULL ? "column " : "",
                self->column != NULL ? FC_NAME(self->column) : "", self->column != NULL ? ": " : "",
                self->expr->subject, length, fc_value_length(&old.layout, row));
        for (size_t i = 0; i < length; i++) {
            size_t from = is_scalar(&old) ? row : fc_value_start(&old.layout, row) + i;
            size_t to = fc_value_start(layout, row) + i;
            operand->numbers[to] = fits ? old.numbers[from] : 0;
            if (fits && is_missing(&old, from))
                operand->missing[to] = 1;
        }
    }
    return true;
}

static bool broadcast(const evaluation *self, fc_operand *operands, size_t count) {
    fc_value layout = operands[0].layout;
    for (size_t i = count; i-- > 0;)
        if (!is_scalar(&operands[i]))
            layout = operands[i].layout;
    for (size_t i = 0; i < count; i++)
        if (!conform(self, &layout, &operands[i]))
            return false;
    return true;
}

/* A missing operand makes the result missing, unless `and` or `or` is decided by its left. */
static bool merge_missing(fc_op op, fc_batch *batch, fc_operand *left, const fc_operand *right) {
    if (right->missing == NULL)
        return true;
    if (!ensure_missing(batch, left))
        return false;
    for (size_t i = 0; i < left->layout.count; i++) {
        bool decided =
            op == FC_OP_AND ? left->numbers[i] == 0 : op == FC_OP_OR && left->numbers[i] != 0;
        left->missing[i] |= right->missing[i] & !decided;
    }
    return true;
}

static bool choose(fc_batch *batch, fc_operand operands[3]) {
    fc_operand *result = &operands[0];
    if ((operands[1].missing != NULL || operands[2].missing != NULL) &&
        !ensure_missing(batch, result))
        return false;
    for (size_t i = 0; i < result->layout.count; i++) {
        const fc_operand *chosen = &operands[result->numbers[i] != 0 ? 1 : 2];
        result->numbers[i] = isnan(result->numbers[i]) ? NAN : chosen->numbers[i];
        if (result->missing != NULL)
            result->missing[i] |= is_missing(chosen, i);
    }
    return true;
}

/* What a function of a list makes of its items so far and the next. A NaN is passed on. */
static double fold(fc_op op, double so_far, double next) {
    if (op == FC_OP_SUM || op == FC_OP_MEAN)
        return so_far + next;
    bool stays = op == FC_OP_LEAST ? so_far <= next : so_far >= next;
    return op != FC_OP_LAST && (stays || isnan(so_far)) ? so_far : next;
}

/* The functions of a list; and `missing` of one, which asks whether it is empty. */
static bool reduce(fc_op op, fc_batch *batch, fc_operand *operand) {
    fc_operand list = *operand;
    if (!allocate_scalars(batch, op != FC_OP_LEN && op != FC_OP_MISSING, operand))
        return false;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t start = fc_value_start(&list.layout, row);
        size_t length = fc_value_length(&list.layout, row);
        if (operand->missing == NULL) {
            operand->numbers[row] = op == FC_OP_LEN ? (double)length : length == 0;
            continue;
        }
        double result = op > FC_OP_MEAN && length > 0 ? list.numbers[start] : 0;
        bool missing = op != FC_OP_SUM && length == 0;
        for (size_t i = start; i < start + length; i++) {
            result = fold(op, result, list.numbers[i]);
            missing = is_missing(&list, i) || (missing && op != FC_OP_LAST);
        }
        operand->numbers[row] = op == FC_OP_MEAN && !missing ? result / (double)length : result;
        operand->missing[row] = missing;
    }
    return true;
}

static bool apply(const evaluation *self, fc_op op, fc_operand *operands) {
    size_t arity = fc_op_arity(op);
    if (arity > 1 && !broadcast(self, operands, arity))
        return false;
    size_t count = operands->layout.count;
    if (op == FC_OP_WHERE)
        return choose(self->batch, operands);
    if (arity == 2) {
        if (!merge_missing(op, self->batch, &operands[0], &operands[1]))
            return false;
        fc_apply_binary(op, operands[0].numbers, operands[1].numbers, count);
    } else if (op == FC_OP_MISSING && operands->layout.offsets == NULL) {
        for (size_t i = 0; i < count; i++)
            operands->numbers[i] = is_missing(operands, i);
        operands->missing = NULL;
    } else if (op >= FC_OP_MISSING) {
        if (!reduce(op, self->batch, operands))
            return false;
    } else {
        fc_apply_unary(op, self->expr->kind, operands->numbers, count);
    }
    bool is_exact = op >= FC_OP_MIN; /* these only pick an operand, or give 0 or 1 */
    if (self->expr->kind == FC_KIND_FLOAT32 && !is_exact)
        fc_round_to_float32(operands->numbers, operands->layout.count);
    return true;
}

const fc_node *fc_input_to_blame(const fc_node *node, const fc_batch *batch, size_t row) {
    for (size_t i = 0; i < node->input_count; i++) {
        const fc_value *value = fc_value_of(node->inputs[i], batch);
        bool lacks = fc_value_length(value, row) == 0;
        for (size_t at = fc_value_start(value, row); at < fc_value_start(value, row + 1); at++)
            lacks |= fc_value_is_missing(value, at);
        if (lacks)
            return node->inputs[i];
    }
    return node->inputs[0];
}

bool fc_expr_evaluate(const fc_expr *expr, const char *column, fc_batch *batch, uint64_t *rounded,
                      fc_operand *result) {
    evaluation self = {expr, column, batch};
    fc_operand *stack = fc_batch_alloc(batch, expr->stack_size, sizeof *stack);
    if (stack == NULL)
        return false;
    fc_operand *top = stack;
    for (const fc_instruction *at = expr->code; at < expr->code + expr->count; at++) {
        top -= fc_op_arity(at->op);
        const fc_value *field = at->field != NULL ? fc_value_of(at->field, batch) : NULL;
        if (!(at->op == FC_OP_CONSTANT ? load_constant(&self, at->constant, top)
              : field == NULL          ? apply(&self, at->op, top)
              : at->op == FC_OP_FIELD  ? fc_operand_of(field, batch, rounded, top)
                                       : load_presence(at, batch, top)))
            return false;
        top += 1 + at->keeps_right;
    }
    *result = stack[0];
    return true;
}
