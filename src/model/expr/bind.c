/* The kind and shape of an expression's result. */
#include <stdlib.h>

#include "base/hash.h"
#include "model/expr/expr.h"
#include "model/field/parse.h"

static const fc_shape SCALAR = {0};

/* Only what has one element a row broadcasts. */
static fc_status broadcast(const char *subject, fc_shape *left, const fc_shape *right,
                           fc_error *error) {
    if (fc_shape_is_single(left) && (!fc_shape_is_single(right) || right->rank > left->rank))
        *left = *right;
    else if (!fc_shape_is_single(right) && !fc_shape_equal(left, right))
        return fc_fail(error, FC_BAD_SPEC,
                       "%s combines shapes that differ: %s and %s; give the fields the same "
                       "\"shape\"",
                       subject, FC_SHAPE(left), FC_SHAPE(right));
    return FC_OK;
}

/* Quotes let an integer be compared exactly, however long it is. */
static fc_status bind_text(const char *subject, fc_instruction *instruction, fc_error *error) {
    const fc_node *input = instruction->field; /* x may be a column */
    fc_arena scratch = {0};
    fc_item item = {0};
    const bool is_integer =
        fc_is_field(input) && input->kind == FC_KIND_INT64 && !fc_field_of(input)->is_time &&
        fc_parse_item(fc_field_of(input), instruction->text, &scratch, &item) == NULL &&
        !item.is_missing;
    const bool is_out_of_memory = scratch.out_of_memory;
    fc_arena_free(&scratch);
    instruction->integer = item.integer;
    if (is_out_of_memory)
        return fc_fail_memory(error);
    if (!is_integer)
        return fc_fail(error, FC_BAD_SPEC,
                       "%s holds the %s %s against a text, but it is no string; write a number "
                       "without quotes, and a date as time(\"2024-03-01\")",
                       subject, fc_node_noun(input), FC_NAME(input->name));
    return FC_OK;
}

/* Replaces the shapes of an instruction's operands, the first at `operands`, with its result's. */
static fc_status bind_instruction(const char *subject, fc_instruction *instruction,
                                  fc_shape *operands, fc_error *error) {
    fc_op op = instruction->op;
    const fc_node *field = instruction->field;
    if (field != NULL && op == FC_OP_FIELD && field->kind == FC_KIND_TEXT)
        return fc_fail(error, FC_BAD_SPEC,
                       "%s reads the string field %s as a number; change its \"dtype\"", subject,
                       FC_NAME(field->name));
    if (field != NULL && op == FC_OP_IS_TEXT && field->kind != FC_KIND_TEXT)
        FC_TRY(bind_text(subject, instruction, error));
    if (fc_op_arity(op) == 0)
        operands[0] = field != NULL ? field->shape : SCALAR;
    if (op >= FC_OP_SUM && op <= FC_OP_LEN) {
        if (fc_shape_is_scalar(&operands[0]))
            return fc_fail(error, FC_BAD_SPEC,
                           "in %s, %s take a list, not a single value; give the field a "
                           "\"separator\" or \"list\"",
                           subject,
                           op >= FC_OP_LEAST && op <= FC_OP_LAST
                               ? "last, and min and max of one argument,"
                               : "sum, mean and len");
        operands[0] = SCALAR;
    }
    if (op == FC_OP_MISSING && operands[0].is_list)
        operands[0] = SCALAR;
    for (size_t i = 1; i < fc_op_arity(op); i++)
        FC_TRY(broadcast(subject, &operands[0], &operands[i], error));
    if (instruction->keeps_right)
        operands[1] = operands[0];
    return FC_OK;
}

static fc_status bind_program(fc_expr *expr, fc_shape *stack, fc_error *error) {
    size_t size = 0;
    expr->kind = FC_KIND_FLOAT32;
    for (fc_instruction *at = expr->code; at < expr->code + expr->count; at++) {
        if (at->is_time || (at->field != NULL && at->field->kind != FC_KIND_FLOAT32))
            expr->kind = FC_KIND_FLOAT64;
        size -= fc_op_arity(at->op);
        FC_TRY(bind_instruction(expr->subject, at, stack + size, error));
        size += 1 + (size_t)at->keeps_right;
    }
    expr->shape = stack[0];
    return FC_OK;
}

fc_status fc_expr_bind(fc_expr *expr, fc_error *error) {
    size_t deepest = 1;
    for (size_t i = 0, size = 0; i < expr->count; i++) {
        size = size - fc_op_arity(expr->code[i].op) + 1 + expr->code[i].keeps_right;
        deepest = FC_MAX(deepest, size);
    }
    expr->stack_size = deepest;
    fc_shape *stack = calloc(deepest, sizeof *stack);
    fc_status status = stack != NULL ? bind_program(expr, stack, error) : fc_fail_memory(error);
    free(stack);
    return status;
}

uint64_t fc_expr_digest(const fc_expr *expr) {
    uint64_t digest = 0;
    for (const fc_instruction *at = expr->code; at < expr->code + expr->count; at++) {
        digest = fc_fingerprint_cat(digest, 2 * (uint64_t)at->op + at->keeps_right);
        digest = fc_fingerprint_cat(digest, fc_load64(&at->constant));
        digest = fc_xxh3(at->text.data, at->text.size, digest);
    }
    return digest;
}
