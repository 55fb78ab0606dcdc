/* The `expr` of a numeric column: a program in postfix order, run on a whole batch at a time. */
#pragma once

#include "model/node/node.h"

typedef enum {
    FC_OP_CONSTANT,
    FC_OP_FIELD,
    FC_OP_PRESENCE, /* a field of which only `missing` or `len` is asked */
    FC_OP_IS_TEXT,  /* whether a field's word is a text */
    /* Of one operand. */
    FC_OP_NEGATE,
    FC_OP_NOT,
    FC_OP_ABS,
    FC_OP_SQRT,
    FC_OP_EXP,
    FC_OP_LOG,
    FC_OP_LOG1P,
    FC_OP_LOG2,
    FC_OP_LOG10,
    FC_OP_SIN,
    FC_OP_COS,
    FC_OP_FLOOR,
    FC_OP_CEIL,
    FC_OP_ROUND,
    FC_OP_YEAR,
    FC_OP_MONTH,
    FC_OP_DAY,
    FC_OP_HOUR,
    FC_OP_MINUTE,
    FC_OP_WEEKDAY,
    /* Of one operand, taken a row at a time. */
    FC_OP_MISSING,
    FC_OP_SUM,
    FC_OP_MEAN,
    FC_OP_LEAST,
    FC_OP_GREATEST,
    FC_OP_LAST,
    FC_OP_LEN,
    /* Of two. */
    FC_OP_ADD,
    FC_OP_SUBTRACT,
    FC_OP_MULTIPLY,
    FC_OP_DIVIDE,
    FC_OP_REMAINDER,
    FC_OP_POWER,
    FC_OP_MIN,
    FC_OP_MAX,
    FC_OP_LESS,
    FC_OP_LESS_EQUAL,
    FC_OP_GREATER,
    FC_OP_GREATER_EQUAL,
    FC_OP_EQUAL,
    FC_OP_NOT_EQUAL,
    FC_OP_AND,
    FC_OP_OR,
    /* Of three. */
    FC_OP_WHERE,
} fc_op;

static inline size_t fc_op_arity(fc_op op) {
    return op >= FC_OP_WHERE ? 3 : op >= FC_OP_ADD ? 2 : op >= FC_OP_NEGATE;
}

typedef struct {
    fc_op op;
    bool keeps_right; /* the first comparison of `a < b < c` leaves b for the second */
    bool is_time; /* it gives one: it is a `time()`, follows from one, or is a field held against
                     one */
    bool must_be_exact; /* it is an operand of ==, != or % */
    double constant;
    fc_text text;
    int64_t integer; /* that text, as an integer field reads it; set by binding */
    const char *field_name;
    const fc_node *field; /* set by the caller, between parsing and binding */
} fc_instruction;

/* The FC_USE_ bits for an instruction that names a field. */
static inline unsigned fc_use_of_field(const fc_instruction *instruction) {
    return instruction->op == FC_OP_PRESENCE ? FC_USE_PRESENCE
           : instruction->op == FC_OP_IS_TEXT
               ? FC_USE_WORD
               : FC_USE_NUMBER | (instruction->is_time ? FC_USE_TIME : 0);
}

typedef struct {
    fc_instruction *code;
    size_t count;
    const char *subject; /* what messages call it */
    /* Set by binding. */
    size_t stack_size;
    fc_kind kind;
    fc_shape shape;
} fc_expr;

/* `key` is the field that `x` stands for. Fails with FC_BAD_SPEC, or FC_SYSTEM for lack of memory.
 */
fc_status fc_expr_parse(const char *text, const char *key, fc_arena *arena, fc_expr *expr,
                        fc_error *error) FC_CHECKED;
/* The same for the value of a setting, in which `x` is a name like any other. There, a field that a
 * calendar function reads counts as a time too. */
fc_status fc_expr_parse_setting(const char *setting, const char *text, fc_arena *arena,
                                fc_expr *expr, fc_error *error) FC_CHECKED;
/* Differs if anything does but the fields that it reads. */
uint64_t fc_expr_digest(const fc_expr *expr);
/* Works out the result's kind and shape from the fields'. */
fc_status fc_expr_bind(fc_expr *expr, fc_error *error) FC_CHECKED;

/* Numbers on their way through a program. They are held as doubles, and in a float32 program are
 * rounded after each step, which gives the same results as float32 arithmetic. */
typedef struct {
    fc_value layout; /* count, offsets and stride */
    double *numbers;
    uint8_t *missing; /* NULL if none is */
} fc_operand;

/* A copy of a numeric value, which the caller may change. Counts in `rounded` the integers that a
 * double cannot hold. */
bool fc_operand_of(const fc_value *value, fc_batch *batch, uint64_t *rounded,
                   fc_operand *operand) FC_CHECKED;

/* The first of a node's inputs that lacks something in the row; else its first. */
const fc_node *fc_input_to_blame(const fc_node *node, const fc_batch *batch, size_t row);

/* `column` names the column in messages; it is NULL for a setting. */
bool fc_expr_evaluate(const fc_expr *expr, const char *column, fc_batch *batch, uint64_t *rounded,
                      fc_operand *result) FC_CHECKED;
