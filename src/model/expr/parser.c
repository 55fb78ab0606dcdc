/* Recursive descent, with Python's precedence and `^` for its `**`. */
#include <math.h>

#include "base/digits.h"
#include "model/expr/times.h"
#include "model/field/time.h"

typedef struct {
    const char *text;
    const char *at;
    const char *key;
    fc_arena *arena;
    fc_expr *expr;
    fc_error *error;
    bool is_setting;
    bool has_time;
    int depth;
} parser;

typedef struct {
    const char *name;
    fc_op op;
} spelling;

static const spelling FUNCTIONS[] = {
    {"abs", FC_OP_ABS},       {"sqrt", FC_OP_SQRT},     {"exp", FC_OP_EXP},
    {"log", FC_OP_LOG},       {"log1p", FC_OP_LOG1P},   {"log2", FC_OP_LOG2},
    {"log10", FC_OP_LOG10},   {"floor", FC_OP_FLOOR},   {"ceil", FC_OP_CEIL},
    {"round", FC_OP_ROUND},   {"min", FC_OP_MIN},       {"max", FC_OP_MAX},
    {"clip", FC_OP_MAX},      {"where", FC_OP_WHERE},   {"missing", FC_OP_MISSING},
    {"sum", FC_OP_SUM},       {"mean", FC_OP_MEAN},     {"len", FC_OP_LEN},
    {"year", FC_OP_YEAR},     {"month", FC_OP_MONTH},   {"day", FC_OP_DAY},
    {"hour", FC_OP_HOUR},     {"minute", FC_OP_MINUTE}, {"weekday", FC_OP_WEEKDAY},
    {"sin", FC_OP_SIN},       {"cos", FC_OP_COS},       {"last", FC_OP_LAST},
    {"time", FC_OP_CONSTANT},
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
        return fc_fail(self->error, FC_BAD_SPEC, "%s ends too early; expected %s",
                       self->expr->subject, expected);
    return fc_fail(self->error, FC_BAD_SPEC, "%s has %s at character %td; expected %s",
                   self->expr->subject, FC_QUOTE(fc_text_of(self->at)), self->at - self->text + 1,
                   expected);
}

static bool begins_name(const char *at) {
    return fc_text_is_identifier((fc_text){at, 1}) || (uint8_t)*at > 0x7F;
}

/* A point joins two names, as in movie.year. */
static size_t name_size(const char *at) {
    size_t size = 0;
    while (begins_name(at + size) ||
           (size > 0 && (fc_is_digit(at[size]) || (at[size] == '.' && begins_name(at + size + 1)))))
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

/* For an operator whose left operand ends at `left`, and whose right one has just been emitted. */
static fc_status emit_binary(parser *self, fc_instruction instruction, size_t left) {
    fc_expr *expr = self->expr;
    const size_t right = expr->count - 1;
    const fc_op op = instruction.op;
    if (op == FC_OP_EQUAL || op == FC_OP_NOT_EQUAL || op == FC_OP_REMAINDER)
        expr->code[left].must_be_exact = expr->code[right].must_be_exact = true;
    instruction.is_time = self->has_time && fc_relate_times(expr, op, left, right);
    return emit(self, instruction);
}

static fc_status emit_op(parser *self, fc_op op) {
    if (self->is_setting && op >= FC_OP_YEAR && op <= FC_OP_WEEKDAY)
        fc_mark_as_time(self->expr, self->expr->count - 1);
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
        return fc_fail(self->error, FC_BAD_SPEC, "%s is over the limit of 100 levels of nesting",
                       self->expr->subject);
    FC_TRY(inner(self));
    self->depth--;
    return FC_OK;
}

static bool begins_with_date(const char *at) {
    for (const char *form = "0000-00-00"; *form != '\0'; form++, at++)
        if (*form == '0' ? !fc_is_digit(*at) : *at != *form)
            return false;
    return true;
}

static fc_status parse_number(parser *self) {
    if (self->is_setting && begins_with_date(self->at)) /* it would be a subtraction */
        return fail_here(self, "a date to be written as time(\"2024-03-01\")");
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

static bool is_at_quote(parser *self) {
    skip_white_space(self);
    return *self->at == '"' || *self->at == '\'';
}

/* A backslash protects a quote or another backslash. */
static fc_status parse_quoted(parser *self, fc_text *text) {
    if (!is_at_quote(self))
        return fail_here(self, "a text in quotes");
    const char quote = *self->at++;
    fc_buffer content = {0};
    for (; *self->at != quote && *self->at != '\0'; self->at++) {
        self->at += *self->at == '\\' && (self->at[1] == quote || self->at[1] == '\\');
        fc_buffer_append(&content, self->at, 1);
    }
    *text = (fc_text){fc_arena_copy(self->arena, fc_buffer_text(&content)), content.size};
    const bool has_failed = content.failed || text->data == NULL;
    fc_buffer_free(&content);
    if (has_failed)
        return fc_fail_memory(self->error);
    return take(self, (const char[]){quote, '\0'}) ? FC_OK : fail_here(self, "a closing quote");
}

static fc_status parse_time(parser *self) {
    fc_text text = {0};
    int64_t seconds = 0;
    FC_TRY(parse_quoted(self, &text));
    if (fc_parse_time(NULL, fc_text_trim(text), &seconds) != NULL)
        return fc_fail(self->error, FC_BAD_SPEC,
                       "in %s, %s is no time; write it as \"2024-03-01\" or "
                       "\"2024-03-01T12:00:00+01:00\"",
                       self->expr->subject, FC_QUOTE(text));
    self->has_time = true;
    return take(self, ")") ? emit(self, (fc_instruction){FC_OP_CONSTANT, .is_time = true,
                                                         .constant = (double)seconds})
                           : fail_here(self, "\")\"");
}

/* min and max fold any number of arguments, or the items of one, and clip(v, low, high) is
 * min(max(v, low), high). */
static fc_status parse_arguments(parser *self, const spelling *function) {
    bool clips = strcmp(function->name, "clip") == 0;
    bool folds = fc_op_arity(function->op) == 2;
    size_t wanted = clips ? 3 : fc_op_arity(function->op);
    size_t count = 0;
    do {
        size_t left = self->expr->count - 1;
        FC_TRY(nest(self, parse_or));
        if (++count > 1 && folds)
            FC_TRY(emit_binary(
                self, (fc_instruction){clips && count == 3 ? FC_OP_MIN : function->op}, left));
    } while (take(self, ","));
    if (!take(self, ")"))
        return fail_here(self, "an operator, a comma or \")\"");
    if (count == 1 && folds && !clips)
        return emit_op(self, function->op == FC_OP_MIN ? FC_OP_LEAST : FC_OP_GREATEST);
    if (count < wanted || (count > wanted && (clips || !folds)))
        return fc_fail(self->error, FC_BAD_SPEC, "in %s, %s takes %zu argument%s, not %zu",
                       self->expr->subject, function->name, wanted, wanted > 1 ? "s" : "", count);
    return folds ? FC_OK : emit_op(self, function->op);
}

static fc_status parse_call(parser *self, fc_text name) {
    fc_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < FC_COUNT(FUNCTIONS); i++) {
        if (fc_text_equal(name, fc_text_of(FUNCTIONS[i].name)))
            return FUNCTIONS[i].op == FC_OP_CONSTANT ? parse_time(self)
                                                     : parse_arguments(self, &FUNCTIONS[i]);
    }
    for (size_t i = 0; i < FC_COUNT(FUNCTIONS); i++)
        fc_nearest_offer(&nearest, fc_text_of(FUNCTIONS[i].name));
    return fc_fail(self->error, FC_BAD_SPEC, "%s has no function %s; %s", self->expr->subject,
                   FC_QUOTE(name), FC_SUGGEST(&nearest));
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
    if (is_at_quote(self))
        return fail_here(self,
                         "a number (a text goes with == or != and a field, and a date in time())");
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
        size_t left = self->expr->count - 1;
        FC_TRY(operand(self));
        FC_TRY(emit_binary(self, (fc_instruction){found->op}, left));
    }
    return FC_OK;
}

static fc_status parse_product(parser *self) {
    return parse_left_to_right(self, parse_signed, PRODUCTS);
}

static fc_status parse_sum(parser *self) {
    return parse_left_to_right(self, parse_product, SUMS);
}

/* Turns the field that has just been emitted into its comparison with a text. */
static fc_status compare_with_text(parser *self, const spelling *comparison, fc_text text) {
    fc_instruction *field = &self->expr->code[self->expr->count - 1];
    if (field->op != FC_OP_FIELD ||
        (comparison->op != FC_OP_EQUAL && comparison->op != FC_OP_NOT_EQUAL))
        return fc_fail(self->error, FC_BAD_SPEC,
                       "in %s, the text %s can only be held against a field, with == or !=; write "
                       "a number without quotes, and a date as time(\"2024-03-01\")",
                       self->expr->subject, FC_QUOTE(text));
    if (text.size == 0)
        return fc_fail(self->error, FC_BAD_SPEC,
                       "in %s, no value is the empty text, since an empty cell is missing; ask "
                       "missing() of the field",
                       self->expr->subject);
    field->op = FC_OP_IS_TEXT;
    field->text = text;
    return comparison->op == FC_OP_NOT_EQUAL ? emit_op(self, FC_OP_NOT) : FC_OK;
}

static fc_status parse_text_first(parser *self) {
    fc_text text = {0};
    FC_TRY(parse_quoted(self, &text));
    const spelling *found = take_operator(self, COMPARISONS);
    if (found == NULL)
        return fail_here(self, "== or != after a text (a field's name goes in backquotes)");
    FC_TRY(parse_sum(self));
    return compare_with_text(self, found, text);
}

static fc_status parse_comparison(parser *self) {
    if (is_at_quote(self))
        return parse_text_first(self);
    FC_TRY(parse_sum(self));
    const spelling *found = take_operator(self, COMPARISONS);
    if (found != NULL && is_at_quote(self)) {
        fc_text text = {0};
        FC_TRY(parse_quoted(self, &text));
        return compare_with_text(self, found, text);
    }
    size_t count = 0;
    for (size_t left = self->expr->count - 1; found != NULL; count++) {
        FC_TRY(parse_sum(self));
        const size_t right = self->expr->count - 1;
        fc_op op = found->op;
        found = take_operator(self, COMPARISONS);
        FC_TRY(emit_binary(self, (fc_instruction){op, .keeps_right = found != NULL}, left));
        left = right;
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

static fc_status parse_whole(parser *self, const char *subject) {
    *self->expr = (fc_expr){.subject = subject};
    FC_TRY(parse_or(self));
    skip_white_space(self);
    if (*self->at == '=')
        return fail_here(self, "== for a comparison");
    return *self->at == '\0' ? FC_OK
                             : fail_here(self, "an operator (a name that is no identifier goes in "
                                               "backquotes)");
}

fc_status fc_expr_parse(const char *text, const char *key, fc_arena *arena, fc_expr *expr,
                        fc_error *error) {
    return parse_whole(&(parser){text, text, key, arena, expr, error}, "\"expr\"");
}

fc_status fc_expr_parse_setting(const char *setting, const char *text, fc_arena *arena,
                                fc_expr *expr, fc_error *error) {
    return parse_whole(&(parser){text, text, "x", arena, expr, error, true}, setting);
}
