/* (v - center) / scale, where v is an expression, a field or another numeric column. */
#include "model/column/numeric.h"

#include <math.h>
#include <stdio.h>

#include "base/digits.h"
#include "model/expr/functions.h"
#include "model/join/join.h"
#include "tensor/cast.h"

#define PER_ELEMENT FC_SCHEMA_OF("per_element")

static const fc_member_row FIT[] = {
    {"method", "How center and scale are learned.",
     FC_CHOICE_IN(fc_numeric_options, fit_method, "zscore", "minmax"), .usual = FC_SCALE_UNFITTED,
     .is_alternative = true},
    {"fill", "How fill is learned.", FC_CHOICE_IN(fc_numeric_options, fit_fill, "mean", "median"),
     .usual = FC_FILL_UNFITTED, .is_alternative = true},
    {0},
};

static const fc_member_row MEMBERS[] = {
    FC_KEY_OR_COLUMN_MEMBERS,
    {"expr", "An expression over fields, with x for the key or column, such as log1p(max(x, 0))."},
    {"fill",
     "Stands for a missing value, before center and scale. nan leaves it missing. Without it, a "
     "missing value is a bad row.",
     .schema = "'anyOf': [{" PER_ELEMENT
               "}, {'const': 'nan'}, {'type': 'string', 'pattern': '^([Nn][Aa][Nn])$'}]",
     .is_learnt = true},
    {"center", "Subtracted from the value: one number, or one for each element.",
     .schema = PER_ELEMENT ", 'default': 0", .is_learnt = true},
    {"scale", "Divides the value: one number, or one for each element.",
     .schema = PER_ELEMENT ", 'default': 1", .is_learnt = true},
    {"fit", "What featcol fit is to learn.", FC_OBJECT, .members = FIT},
    {0},
};

static void report(fc_scope *scope, const fc_error *error) {
    if (error->status == FC_BAD_SPEC)
        fc_object_fault(&scope->object, fc_member(&scope->object, "expr"), "bad-expr", FC_CAUSE,
                        FC_CAUSE_ARGS(error->message, error->cause_size));
    else
        scope->arena->out_of_memory = true;
}

static void read_expr(fc_node *column, fc_scope *scope, const fc_json *node) {
    static const char SOURCE[] = "`"; /* for x, since an expression can give no field this name */
    fc_numeric_options *options = column->options;
    fc_expr *expr = &options->expr;
    const char *text = "";
    fc_error error;
    fc_get_string(&scope->object, "key", &column->tensorflow_name);
    if (!fc_as_string(&scope->object, node, &text))
        return;
    const char *x = options->source != NULL ? SOURCE : column->tensorflow_name;
    if (fc_expr_parse(text, x, scope->arena, expr, &error) != FC_OK) {
        report(scope, &error);
        return;
    }
    for (fc_instruction *at = expr->code; at < expr->code + expr->count; at++) {
        if (at->field_name == NULL)
            continue;
        fc_node *field = x == SOURCE && strcmp(at->field_name, SOURCE) == 0
                             ? options->source
                             : scope->field(scope, node, at->field_name, fc_use_of_field(at));
        at->field = field;
        fc_node_add_input(column, scope, field);
    }
    if (expr->count == 1 && expr->code[0].op == FC_OP_FIELD)
        expr->count = 0; /* just a field, which as such can stay int64 */
}

static void read_per_element(fc_scope *scope, const char *member, fc_per_element *read) {
    const fc_json *node = fc_member(&scope->object, member);
    if (node == NULL)
        return;
    bool is_array = fc_json_is_array(node) && node->child != NULL;
    size_t count = is_array ? (size_t)fc_json_count(node) : 1;
    read->numbers = fc_arena_zeroed(scope->arena, count, sizeof(double));
    node = is_array ? node->child : node;
    for (; read->numbers != NULL && read->count < count; node = node->next)
        if (!fc_as_number(&scope->object, node, &read->numbers[read->count++]))
            return;
}

static void read_fill(fc_numeric_options *options, fc_scope *scope) {
    const fc_json *node = fc_member(&scope->object, "fill");
    if (node == NULL)
        return;
    options->fill_kind = FC_FILL_NUMBER;
    if (!fc_json_is_string(node) ||
        fc_string_is_integer(fc_json_string(node), &options->whole_fill))
        read_per_element(scope, "fill", &options->fill);
    else if (FC_SPELLS(fc_text_of(fc_json_string(node)), "nan"))
        options->fill_kind = FC_FILL_NAN;
    else
        fc_object_fault(&scope->object, node, "bad-value",
                        "\"fill\" must be a number or \"nan\"; for a mean or median, write "
                        "\"fit\": {\"fill\": \"mean\"}");
    if (fc_json_is_number(node) && fabs(fc_json_number(node)) < 0x1p63)
        options->whole_fill = (int64_t)fc_json_number(node);
}

static void read_fit(fc_node *column, fc_scope *scope) {
    fc_numeric_options *options = column->options;
    const fc_json *fit = fc_member(&scope->object, "fit");
    if (options->fit_method != FC_SCALE_UNFITTED)
        column->awaits_fit |= options->center.count == 0 || options->scale.count == 0;
    if (options->fit_fill != FC_FILL_UNFITTED)
        column->awaits_fit |= options->fill_kind == FC_FILL_NONE;
    if (fc_json_is_object(fit) && fit->child == NULL)
        fc_object_fault(&scope->object, fit, "missing-member",
                        "\"fit\" asks for nothing; add \"method\" or \"fill\"");
}

static void read_numeric(fc_node *column, fc_scope *scope) {
    fc_numeric_options *options = column->options;
    const fc_json *expr = fc_member(&scope->object, "expr");
    const fc_json *source = fc_member(&scope->object, "column");
    if (source != NULL && (options->source = fc_named_column(scope, source)) == NULL)
        return;
    if (expr != NULL)
        read_expr(column, scope, expr);
    else if (source != NULL)
        fc_node_add_input(column, scope, options->source);
    else
        fc_column_read_key(column, scope, FC_USE_NUMBER);
    read_fill(options, scope);
    read_per_element(scope, "center", &options->center);
    read_per_element(scope, "scale", &options->scale);
    read_fit(column, scope);
}

/* Checks the count against the shape, and rounds the numbers to the column's kind. */
static void bind_per_element(const fc_node *column, fc_scope *scope, const char *member,
                             const fc_per_element *read) {
    const fc_json *node = fc_member(&scope->object, member);
    if (read->count > 1 && (column->shape.is_list || (int64_t)read->count != column->width))
        fc_object_fault(&scope->object, node, "bad-shape",
                        "\"%s\" has %zu numbers, but the value is %s; give one, or one for each "
                        "element of a fixed shape",
                        member, read->count, FC_SHAPE(&column->shape));
    if (column->kind == FC_KIND_FLOAT32)
        fc_round_to_float32(read->numbers, read->count);
    for (size_t i = 0; i < read->count; i++)
        if (!isfinite(read->numbers[i]) || (read->numbers[i] == 0 && strcmp(member, "scale") == 0))
            fc_object_fault(&scope->object, node, "bad-value", "\"%s\" cannot be %s in %s", member,
                            FC_NUMBER(read->numbers[i]), FC_KIND_NAMES[column->kind]);
}

static bool is_scaled(const fc_numeric_options *options) {
    return options->center.count > 0 || options->scale.count > 0;
}

static bool has_whole_fill(const fc_numeric_options *options) {
    return options->fill.count == 1 && options->fill.numbers[0] == (double)options->whole_fill;
}

/* A `fill` could be the field's default only if it stands for the field's own value and fits it. */
static fc_value fill_as_default(const fc_numeric_options *options, fc_kind field_kind) {
    static const double NOT_A_NUMBER = NAN;
    if (field_kind == FC_KIND_INT64)
        return (fc_value){field_kind, has_whole_fill(options), .integers = &options->whole_fill};
    return options->fill_kind == FC_FILL_NAN
               ? (fc_value){FC_KIND_FLOAT64, 1, .doubles = &NOT_A_NUMBER}
               : (fc_value){FC_KIND_FLOAT64, options->fill.count, .doubles = options->fill.numbers};
}

static void bind_numeric(fc_node *column, fc_scope *scope) {
    fc_numeric_options *options = column->options;
    fc_error error;
    if (options->source != NULL && !fc_expect_numeric(options->source, scope))
        return;
    if (options->expr.count > 0) {
        if (fc_expr_bind(&options->expr, &error) != FC_OK) {
            report(scope, &error);
            return;
        }
        column->kind = options->expr.kind;
        column->shape = options->expr.shape;
    } else {
        const fc_node *field = column->inputs[0];
        if (!fc_expect_numbers(field, scope, "key"))
            return;
        bool stays_whole = !is_scaled(options) && options->fit_method == FC_SCALE_UNFITTED &&
                           (options->fill.count == 0 || has_whole_fill(options));
        column->defaults = fill_as_default(options, field->kind);
        column->kind = field->kind == FC_KIND_INT64 && !stays_whole ? FC_KIND_FLOAT64 : field->kind;
        column->shape = field->shape;
        if (fc_member(&scope->object, "expr") == NULL && options->source == NULL)
            column->tensorflow_name = field->name;
    }
    column->width = fc_shape_size(&column->shape);
    bind_per_element(column, scope, "fill", &options->fill);
    bind_per_element(column, scope, "center", &options->center);
    bind_per_element(column, scope, "scale", &options->scale);
}

static bool compute_input(const fc_node *column, fc_batch *batch, fc_operand *input) {
    const fc_numeric_options *options = column->options;
    uint64_t *rounded = &fc_tally_of(column, batch)->rounded;
    return options->expr.count > 0
               ? fc_expr_evaluate(&options->expr, column->name, batch, rounded, input)
               : fc_operand_of(fc_value_of(column->inputs[0], batch), batch, rounded, input);
}

bool fc_numeric_unscaled(const fc_node *column, fc_batch *batch, fc_value *values) {
    fc_operand input;
    if (!compute_input(column, batch, &input))
        return false;
    *values = column->kind == FC_KIND_INT64
                  ? *fc_value_of(column->inputs[0], batch)
                  : fc_value_like(&input.layout, FC_KIND_FLOAT64, input.numbers);
    values->missing = input.missing;
    return true;
}

static bool has_fill(const fc_numeric_options *options) {
    return options->fill_kind != FC_FILL_NONE || options->fit_fill != FC_FILL_UNFITTED;
}

/* A missing target is no bad row, since no run would find it one. */
static bool allows_missing(const fc_node *column) {
    return has_fill(column->options) || column->is_fit_only;
}

/* Nor is an item of a list that a join has no match for: a sequence pads its step. */
static bool may_have_gaps(const fc_node *column) {
    return column->list_join != NULL && column->shape.is_list;
}

static bool keeps_missing(const fc_node *column) {
    const fc_numeric_options *options = column->options;
    return options->fill_kind == FC_FILL_NAN ||
           (!has_fill(options) && (column->is_fit_only || may_have_gaps(column)));
}

__attribute__((cold)) static void reject_missing(const fc_node *column, fc_batch *batch,
                                                 size_t row) {
    const fc_node *input = fc_input_to_blame(column, batch, row);
    fc_batch_reject(batch, row, "missing-value",
                    "%s %s: the value is missing; give %scolumn %s a \"fill\"", fc_node_noun(input),
                    FC_NAME(input->name), fc_is_field(input) ? "the field a \"default\", or " : "",
                    FC_NAME(column->name));
}

/* Counts the missing items, and marks their rows as bad unless they are filled or kept. */
static void note_missing(const fc_node *column, fc_batch *batch, const fc_value *layout,
                         const uint8_t *missing) {
    uint32_t count = 0;
    for (size_t item = 0, items = layout->count; item < items; item++)
        count += missing[item];
    fc_tally_of(column, batch)->missing += count;
    if (allows_missing(column))
        return;
    for (size_t item = 0; item < layout->count; item++) {
        if (!missing[item])
            continue;
        size_t row = fc_value_row_of(layout, batch->rows, item);
        bool is_gap =
            may_have_gaps(column) && fc_match_of_item(column, layout, batch, row, item) < 0;
        if (batch->faults[row] == NULL && !is_gap)
            reject_missing(column, batch, row);
    }
}

static bool evaluate_integers(const fc_node *column, fc_batch *batch, fc_value *value) {
    const fc_numeric_options *options = column->options;
    int64_t *integers = fc_batch_alloc(batch, value->count, sizeof *integers);
    note_missing(column, batch, value, value->missing);
    for (size_t i = 0; integers != NULL && i < value->count; i++)
        integers[i] = value->missing[i] ? options->whole_fill : value->integers[i];
    value->integers = integers;
    value->missing = keeps_missing(column) ? value->missing : NULL;
    return integers != NULL;
}

FC_VECTORISED static void fill_with(double fill, const uint8_t *restrict missing,
                                    double *restrict numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        numbers[i] = missing[i] ? fill : numbers[i];
}

/* What stays missing is 0 for now, so that any NaN is a fault. */
static void fill_missing(const fc_node *column, fc_batch *batch, fc_operand *input) {
    const fc_numeric_options *options = column->options;
    const fc_per_element *fill = &options->fill;
    if (input->missing == NULL)
        return;
    note_missing(column, batch, &input->layout, input->missing);
    if (fill->count <= 1)
        fill_with(fill->count > 0 ? fill->numbers[0] : 0, input->missing, input->numbers,
                  input->layout.count);
    for (size_t i = 0; fill->count > 1 && i < input->layout.count; i++)
        if (input->missing[i])
            input->numbers[i] = fill->numbers[i % fill->count];
    input->missing = keeps_missing(column) ? input->missing : NULL;
}

FC_ALWAYS_INLINE void rescale_every(size_t step, fc_op op, bool rounds, double by, double *numbers,
                                    size_t count) {
    for (size_t i = 0; i < count; i += step) {
        double result = op == FC_OP_DIVIDE ? numbers[i] / by : numbers[i] - by;
        numbers[i] = rounds ? (float)result : result;
    }
}

FC_VECTORISED static void rescale(const fc_node *column, fc_op op, const fc_per_element *by,
                                  fc_operand *input) {
    const bool rounds = column->kind == FC_KIND_FLOAT32;
    const size_t count = input->layout.count;
    if (by->count == 1)
        rescale_every(1, op, rounds, by->numbers[0], input->numbers, count);
    for (size_t element = 0; by->count > 1 && element < FC_MIN(by->count, count); element++)
        rescale_every(by->count, op, rounds, by->numbers[element], input->numbers + element,
                      count - element);
}

static bool has_op_among(const fc_node *column, fc_op first, fc_op last) {
    const fc_expr *expr = &((const fc_numeric_options *)column->options)->expr;
    for (size_t i = 0; i < expr->count; i++)
        if (expr->code[i].op >= first && expr->code[i].op <= last)
            return true;
    return false;
}

__attribute__((cold)) static void reject_result(const fc_node *column, fc_batch *batch, size_t row,
                                                double result) {
    const fc_value *first = column->input_count > 0 ? fc_value_of(column->inputs[0], batch) : NULL;
    char cause[320] = "";
    if (first != NULL && fc_value_length(first, row) == 1)
        (void)snprintf(cause, sizeof cause, " where %s is %s", FC_NAME(column->inputs[0]->name),
                       FC_ITEM(first, fc_value_start(first, row)));
    fc_batch_reject(
        batch, row, "not-finite", "column %s: the result is %s%s; %s", FC_NAME(column->name),
        isnan(result) ? "NaN" : "infinite", cause,
        has_op_among(column, FC_OP_YEAR, FC_OP_WEEKDAY)
            ? "a time must be seconds in the years 1 to 9999, so divide milliseconds by 1000"
            : "keep \"expr\" and \"scale\" in range, as with max, clip or where");
}

static void check_finite(const fc_node *column, fc_batch *batch, fc_operand *input) {
    if (input->missing == NULL && fc_all_finite(input->numbers, input->layout.count))
        return;
    for (size_t i = 0; i < input->layout.count; i++) {
        if (input->missing != NULL && input->missing[i]) {
            input->numbers[i] = NAN;
        } else if (!isfinite(input->numbers[i])) {
            reject_result(column, batch, fc_value_row_of(&input->layout, batch->rows, i),
                          input->numbers[i]);
            input->numbers[i] = 0;
        }
    }
}

static bool evaluate_numeric(const fc_node *column, fc_batch *batch, fc_value *value) {
    const fc_numeric_options *options = column->options;
    if (options->expr.count == 0 && !is_scaled(options)) {
        *value = *fc_value_of(column->inputs[0], batch);
        if (value->missing == NULL && value->kind == column->kind)
            return true;
        if (value->missing != NULL && column->kind == FC_KIND_INT64)
            return evaluate_integers(column, batch, value);
    }
    fc_operand input;
    if (!compute_input(column, batch, &input))
        return false;
    fill_missing(column, batch, &input);
    rescale(column, FC_OP_SUBTRACT, &options->center, &input);
    rescale(column, FC_OP_DIVIDE, &options->scale, &input);
    check_finite(column, batch, &input);
    *value = fc_value_like(&input.layout, column->kind, input.numbers);
    value->missing = input.missing;
    if (column->kind == FC_KIND_FLOAT64)
        return true;
    float *floats = fc_batch_alloc(batch, value->count, sizeof *floats);
    value->floats = floats;
    return floats != NULL &&
           fc_cast(FC_KIND_FLOAT64, input.numbers, value->count, FC_FLOAT32, floats);
}

/* What follows from a source's stand-in, such as its logarithm or the branch that it selects, makes
 * no bad row. */
static bool pass_stand_in(const fc_node *column, fc_batch *batch, fc_value *value) {
    fc_operand input;
    if (!compute_input(column, batch, &input))
        return false;
    if (has_op_among(column, FC_OP_AND, FC_OP_WHERE))
        input.missing = NULL;
    fill_missing(column, batch, &input);
    *value = fc_value_like(&input.layout, column->kind,
                           fc_batch_zeroed(batch, input.layout.count, fc_kind_size(column->kind)));
    value->missing = input.missing;
    return value->items != NULL;
}

/* Unscaled numbers might not fit an output that the scaled ones will, so they become zeros. */
static bool stand_in_numeric(const fc_node *column, fc_batch *batch, fc_value *value) {
    if (fc_unfitted_source(column) != NULL)
        return pass_stand_in(column, batch, value);
    return evaluate_numeric(column, batch, value) &&
           (((const fc_numeric_options *)column->options)->fit_method == FC_SCALE_UNFITTED ||
            (value->items = fc_batch_zeroed(batch, value->count, fc_kind_size(value->kind))) !=
                NULL);
}

/* The fields that it reads are the column's inputs, in the same order. */
static void state_expr(const fc_node *column, const fc_expr *expr, fc_part_meaning *part) {
    const char *text = fc_json_string(fc_json_member(column->declaration, "expr"));
    fc_add_fact(part, (fc_fact){"expr", .shown = fc_arena_format(part->arena, "%s", FC_NAME(text)),
                                .digest = fc_expr_digest(expr)});
}

/* `neutral` is the value that is as good as none. */
static void state_per_element(const fc_node *column, const char *member,
                              const fc_per_element *given, double neutral, fc_part_meaning *part) {
    fc_value items =
        fc_broadcast_items(fc_float_items(part->arena, column->kind, given->numbers, given->count));
    if (items.count != 1 || given->numbers[0] != neutral || signbit(given->numbers[0]))
        fc_state_items(part, member, items);
}

static void state_numeric(const fc_node *column, fc_part_meaning *part) {
    const fc_numeric_options *options = column->options;
    fc_add_fact(part, (fc_fact){"", "its arithmetic", FC_KIND_NAMES[column->kind]});
    if (options->expr.count > 0)
        state_expr(column, &options->expr, part);
    if (options->fill_kind == FC_FILL_NAN)
        fc_state_as(part, "fill", "\"nan\"");
    else if (options->fill_kind == FC_FILL_NUMBER && column->kind == FC_KIND_INT64)
        fc_state_integer(part, "fill", options->whole_fill);
    else
        state_per_element(column, "fill", &options->fill, NAN, part);
    state_per_element(column, "center", &options->center, 0, part);
    state_per_element(column, "scale", &options->scale, 1, part);
}

const fc_node_type FC_NUMERIC = {
    .name = "numeric",
    .help = "(v - center) / scale, where v is expr, or else the field or column.",
    .members = MEMBERS,
    .role = FC_ROLE_NUMERIC,
    .is_positional = true,
    .options_size = sizeof(fc_numeric_options),
    .read = read_numeric,
    .bind = bind_numeric,
    .evaluate = evaluate_numeric,
    .stand_in = stand_in_numeric,
    .learner = &FC_NUMERIC_LEARNER,
    .state = state_numeric,
    .observe = fc_numeric_unscaled,
};
