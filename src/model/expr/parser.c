/* Recursive descent, with Python's precedence and `^` for its `**`. */
#include <math.h>

#include "base/digits.h"
#include "model/expr/expr.h"

typedef struct {
    const char *text;
    const char *at;
    const char *key;
    fc_arena *arena;
    fc_expr *expr;
    fc_error *error;
    int depth;
} parser;

typedef struct {
    const char *name;
    fc_op op;
} spelling;

static const spelling FUNCTIONS[] = {
    {"abs", FC_OP_ABS},     {"sqrt", FC_OP_SQRT},     {"exp", FC_OP_EXP},
    {"log", FC_OP_LOG},     {"log1p", FC_OP_LOG1P},   {"log2", FC_OP_LOG2},
    {"log10", FC_OP_LOG10}, {"floor", FC_OP_FLOOR},   {"ceil", FC_OP_CEIL},
    {"round", FC_OP_ROUND}, {"min", FC_OP_MIN},       {"max", FC_OP_MAX},
    {"clip", FC_OP_MAX},    {"where", FC_OP_WHERE},   {"missing", FC_OP_MISSING},
    {"sum", FC_OP_SUM},     {"mean", FC_OP_MEAN},     {"len", FC_OP_LEN},
    {"year", FC_OP_YEAR},   {"month", FC_OP_MONTH},   {"day", FC_OP_DAY},
    {"hour", FC_OP_HOUR},   {"minute", FC_OP_MINUTE}, {"weekday", FC_OP_WEEKDAY},
};

/* Each ends with an empty entry, and has longer spellings before their prefixes. */
static const spelling DISJUNCTIONS[] = {{"or", FC_OP_OR}, {0}};
static const spelling CONJUNCTIONS[] = {{"and", FC_OP_AND}, {0}};
static const spelling COMPARISONS[] = {
    {"<=", FC_OP_LESS_EQUAL},
    {">=", FC_OP_GREATER_EQUAL},
    {"==", FC_OP_EQUAL},
    {"!=", FC_OP_NOT_EQUAL},
    {"<", FC_OP_LESS},
    {">", FC_OP_GREATER},
    {0},
};
static const spelling SUMS[] = {{"+", FC_OP_ADD}, {"-", FC_OP_SUBTRACT}, {0}};
static const spelling PRODUCTS[] = {
    {"*", FC_OP_MULTIPLY}, {"/", FC_OP_DIVIDE}, {"%", FC_OP_REMAINDER}, {0}};

typedef fc_status rule(parser *self);
static rule parse_or, parse_not, parse_signed;

static fc_status fail_here(parser *self, const char *expected) {
    if (*self->at == '\0')
        return fc_fail(self->error, FC_BAD_SPEC, "\"expr\" ends too early; expected %s", expected);
    return fc_fail(self->error, FC_BAD_SPEC, "\"expr\" has %s at character %td; expected %s",
                   FC_QUOTE(fc_text_of(self->at)), self->at - self->text + 1, expected);
}

static size_t name_size(const char *at) {
    size_t size = 0;
    while (fc_text_is_identifier((fc_text){at + size, 1}) || (uint8_t)at[size] > 0x7F ||
           (size > 0 && fc_is_digit(at[size])))
        size++;
    return size;
}

static void skip_white_space(parser *self) {
    self->at += strspn(self->at, " \t\r\n");
}

/* Passes over the token, if it comes next. A word must come whole. */
static bool take(parser *self, const char *token) {
    skip_white_space(self);
    size_t size = strlen(token);
    if (strncmp(self->at, token, size) != 0 || (name_size(token) > 0 && name_size(self->at) > size))
        return false;
    self->at += size;
    return true;
}

static const spelling *take_operator(parser *self, const spelling *operators) {
    for (; operators->name != NULL; operators++)
        if (take(self, operators->name))
            return operators;
    return NULL;
}

static fc_status emit(parser *self, fc_instruction instruction) {
    fc_expr *expr = self->expr;
    bool asks_presence = instruction.op == FC_OP_MISSING || instruction.op == FC_OP_LEN;
    if (asks_presence && expr->code[expr->count - 1].op == FC_OP_FIELD)
        expr->code[expr->count - 1].op = FC_OP_PRESENCE;
    return FC_APPEND(self->arena, expr->code, expr->count, instruction)
               ? FC_OK
               : fc_fail_memory(self->error);
}

static fc_status emit_op(parser *self, fc_op op) {
    return emit(self, (fc_instruction){.op = op});
}

static fc_status emit_field(parser *self, fc_text name) {
    const char *copy = fc_arena_copy(self->arena, name);
    return copy != NULL ? emit(self, (fc_instruction){.op = FC_OP_FIELD, .field_name = copy})
                        : fc_fail_memory(self->error);
}

/* Every recursion goes through here. */
static fc_status nest(parser *self, rule *inner) {
    if (++self->depth > FC_MAX_DEPTH)
        return fc_fail(self->error, FC_BAD_SPEC,
                       "\"expr\" is over the limit of 100 levels of nesting");
    FC_TRY(inner(self));
    self->depth--;
    return FC_OK;
}

static fc_status parse_number(parser *self) {
    const char *end = self->at + strspn(self->at, "0123456789.");
    if (fc_lower(*end) == 'e') {
        end += end[1] == '+' || end[1] == '-' ? 2 : 1;
        end += strspn(end, "0123456789");
    }
    double number = 0;
    if (fc_read_float64(self->at, (size_t)(end - self->at), &number) != FC_DIGITS_OK)
        return fail_here(self, "a number that float64 can hold");
    self->at = end;
    return emit(self, (fc_instruction){.op = FC_OP_CONSTANT, .constant = number});
}

/* min and max fold any number of arguments, and clip(v, low, high) is min(max(v, low), high). */
static fc_status parse_arguments(parser *self, const spelling *function) {
    bool clips = strcmp(function->name, "clip") == 0;
    bool folds = fc_op_arity(function->op) == 2;
    size_t wanted = clips ? 3 : fc_op_arity(function->op);
    size_t count = 0;
    do {
        FC_TRY(nest(self, parse_or));
        if (++count > 1 && folds)
            FC_TRY(emit_op(self, clips && count == 3 ? FC_OP_MIN : function->op));
    } while (take(self, ","));
    if (!take(self, ")"))
        return fail_here(self, "an operator, a comma or \")\"");
    if (count < wanted || (count > wanted && (clips || !folds)))
        return fc_fail(self->error, FC_BAD_SPEC, "in \"expr\", %s takes %s%zu argument%s, not %zu",
                       function->name, folds && !clips ? "at least " : "", wanted,
                       wanted > 1 ? "s" : "", count);
    return folds ? FC_OK : emit_op(self, function->op);
}

static fc_status parse_call(parser *self, fc_text name) {
    fc_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < FC_COUNT(FUNCTIONS); i++) {
        if (fc_text_equal(name, fc_text_of(FUNCTIONS[i].name)))
            return parse_arguments(self, &FUNCTIONS[i]);
    }
    for (size_t i = 0; i < FC_COUNT(FUNCTIONS); i++)
        fc_nearest_offer(&nearest, fc_text_of(FUNCTIONS[i].name));
    return fc_fail(self->error, FC_BAD_SPEC, "\"expr\" has no function %s; %s", FC_QUOTE(name),
                   FC_SUGGEST(&nearest));
}

static fc_status parse_backquoted(parser *self) {
    fc_text name = {self->at, strcspn(self->at, "`")};
    self->at += name.size;
    return take(self, "`") ? emit_field(self, name) : fail_here(self, "a closing backquote");
}

static fc_status parse_atom(parser *self) {
    if (take(self, "(")) {
        FC_TRY(nest(self, parse_or));
        return take(self, ")") ? FC_OK : fail_here(self, "an operator or \")\"");
    }
    if (take(self, "`"))
        return parse_backquoted(self);
    if (fc_is_digit(*self->at) || *self->at == '.')
        return parse_number(self);
    fc_text name = {self->at, name_size(self->at)};
    if (name.size == 0 || take(self, "and") || take(self, "or") || take(self, "not")) {
        self->at = name.data;
        return fail_here(self, "a number, a name or \"(\"");
    }
    self->at += name.size;
    if (take(self, "("))
        return parse_call(self, name);
    return emit_field(self, fc_text_equal(name, fc_text_of("x")) ? fc_text_of(self->key) : name);
}

static fc_status parse_power(parser *self) {
    FC_TRY(parse_atom(self));
    if (!take(self, "^") && !take(self, "**"))
        return FC_OK;
    FC_TRY(nest(self, parse_signed));
    return emit_op(self, FC_OP_POWER);
}

static fc_status parse_signed(parser *self) {
    const spelling *sign = take_operator(self, SUMS);
    if (sign == NULL)
        return parse_power(self);
    FC_TRY(nest(self, parse_signed));
    return sign->op == FC_OP_SUBTRACT ? emit_op(self, FC_OP_NEGATE) : FC_OK;
}

static fc_status parse_left_to_right(parser *self, rule *operand, const spelling *operators) {
    FC_TRY(operand(self));
    for (const spelling *found; (found = take_operator(self, operators)) != NULL;) {
        FC_TRY(operand(self));
        FC_TRY(emit_op(self, found->op));
    }
    return FC_OK;
}

static fc_status parse_product(parser *self) {
    return parse_left_to_right(self, parse_signed, PRODUCTS);
}

static fc_status parse_sum(parser *self) {
    return parse_left_to_right(self, parse_product, SUMS);
}

static fc_status parse_comparison(parser *self) {
    FC_TRY(parse_sum(self));
    size_t count = 0;
    for (const spelling *found = take_operator(self, COMPARISONS); found != NULL; count++) {
        FC_TRY(parse_sum(self));
        fc_op op = found->op;
        found = take_operator(self, COMPARISONS);
        FC_TRY(emit(self, (fc_instruction){.op = op, .keeps_right = found != NULL}));
    }
    for (; count > 1; count--)
        FC_TRY(emit_op(self, FC_OP_AND));
    return FC_OK;
}

static fc_status parse_not(parser *self) {
    if (!take(self, "not"))
        return parse_comparison(self);
    FC_TRY(nest(self, parse_not));
    return emit_op(self, FC_OP_NOT);
}

static fc_status parse_and(parser *self) {
    return parse_left_to_right(self, parse_not, CONJUNCTIONS);
}

static fc_status parse_or(parser *self) {
    return parse_left_to_right(self, parse_and, DISJUNCTIONS);
}

fc_status fc_expr_parse(const char *text, const char *key, fc_arena *arena, fc_expr *expr,
                        fc_error *error) {
    *expr = (fc_expr){0};
    parser self = {text, text, key, arena, expr, error, 0};
    FC_TRY(parse_or(&self));
    skip_white_space(&self);
    return *self.at == '\0' ? FC_OK
                            : fail_here(&self, "an operator (a name that is no identifier goes in "
                                               "backquotes)");
}
