#include "model/choice.h"

#include <math.h>

#include "base/digits.h"
#include "base/hash.h"
#include "model/expr/expr.h"
#include "model/joins.h"

typedef struct {
    fc_node node; /* its name is the setting's */
    fc_expr expr;
    bool is_probability;
} choice;

/* float64 cannot tell such a number from its neighbours, so the wrong rows would be chosen. */
static void reject_inexact(const choice *self, const fc_node *field, fc_batch *batch) {
    const fc_value *value = fc_value_of(field, batch);
    for (size_t i = 0; i < value->count; i++)
        if (!fc_value_is_missing(value, i) && fabs(fc_value_number(value, i)) >= 0x1p53)
            fc_batch_reject_item(batch, value, i, "out-of-range",
                                 "%s: field %s is %s, too large for ==, != or %% in float64; "
                                 "compare it with quoted text",
                                 self->node.name, FC_NAME(field->name), FC_ITEM(value, i));
}

/* As seconds, these would lie in August 1970 or after the year 5000. */
static bool is_another_kind_of_time(double number) {
    return (number >= 19000101 && number <= 21001231) || number >= 1e11;
}

static void reject_other_times(const choice *self, const fc_node *field, fc_batch *batch) {
    const fc_value *value = fc_value_of(field, batch);
    for (size_t i = 0; i < value->count; i++)
        if (!fc_value_is_missing(value, i) && is_another_kind_of_time(fc_value_number(value, i)))
            fc_batch_reject_item(batch, value, i, "out-of-range",
                                 "%s: field %s is a number, and %s looks like a date or "
                                 "milliseconds, not Unix seconds; compare it with a number",
                                 self->node.name, FC_NAME(field->name), FC_ITEM(value, i));
}

static void reject_missing(const choice *self, fc_batch *batch, size_t row) {
    const char *name = FC_NAME(fc_input_to_blame(&self->node, batch, row)->name);
    fc_batch_reject(batch, row, "missing-value",
                    "%s: the result is missing, since field %s is; ask missing() of it first, or "
                    "give the field a \"default\"",
                    self->node.name, name);
}

static bool evaluate_choice(const fc_node *node, fc_batch *batch, fc_value *value) {
    const choice *self = node->options;
    fc_operand result;
    if (!fc_expr_evaluate(&self->expr, NULL, batch, &(uint64_t){0}, &result))
        return false;
    for (const fc_instruction *at = self->expr.code; at < self->expr.code + self->expr.count;
         at++) {
        if (at->must_be_exact && at->op == FC_OP_FIELD)
            reject_inexact(self, at->field, batch);
        if (at->is_time && at->op == FC_OP_FIELD && !fc_field_of(at->field)->is_time)
            reject_other_times(self, at->field, batch);
    }
    for (size_t row = 0; row < batch->rows; row++) {
        const double number = result.numbers[row];
        if (result.missing != NULL && result.missing[row])
            reject_missing(self, batch, row);
        else if (isnan(number))
            fc_batch_reject(batch, row, "not-finite",
                            "%s: the result is NaN; keep it in range, as with max or where",
                            node->name);
        else if (self->is_probability && (number < 0 || number > 1))
            fc_batch_reject(batch, row, "out-of-range",
                            "%s: %s is no probability; keep it from 0 to 1, as with clip",
                            node->name, FC_NUMBER(number));
    }
    *value = fc_value_like(&result.layout, FC_KIND_FLOAT64, result.numbers);
    return true;
}

static const fc_node_type CHOICE = {"choice", .role = FC_ROLE_NUMERIC, .evaluate = evaluate_choice};

/* `fit` takes such a spec, and what it writes is one again. */
static bool is_for_fit(const fc_model *model) {
    for (size_t i = 0; i < model->column_count; i++)
        if (fc_json_member(model->columns[i]->declaration, "fit") != NULL)
            return true;
    return model->join_count > 0;
}

/* `fit` writes down every dtype, and must choose the same rows as a run of what it wrote. So the
 * two that it gives to any number or word do not count as stated. */
static bool keeps_dtype(const fc_model *model, const fc_field *field) {
    if (field->node.kind == FC_KIND_INT64 && !fc_field_states_dtype(field))
        return true; /* it has a `format` or a `base` */
    return fc_field_states_dtype(field) && field->stated_dtype != FC_KIND_FLOAT32 &&
           (field->stated_dtype != FC_KIND_TEXT || !is_for_fit(model));
}

static void settle_dtype(const fc_model *model, fc_field *field, unsigned use) {
    const fc_node *of_spec = fc_model_field(model, field->node.name);
    const bool is_number = of_spec != NULL && of_spec->kind != FC_KIND_TEXT;
    field->node.uses = use;
    if (keeps_dtype(model, field))
        return;
    field->is_time = (use & FC_USE_TIME) && !is_number;
    const bool is_word = (use & FC_USE_WORD) || (use == FC_USE_PRESENCE && !is_number);
    field->node.kind = field->is_time ? FC_KIND_INT64 : is_word ? FC_KIND_TEXT : FC_KIND_FLOAT64;
    field->stated_dtype = (int)field->node.kind;
}

/* A field with the spec's declaration, for one use. NULL if memory ran out. */
static fc_node *add_own_field(fc_resolver *resolver, const char *name, unsigned use) {
    fc_model *model = resolver->model;
    const fc_node *of_spec = fc_model_field(model, name);
    fc_node *node =
        fc_resolver_add_own_field(resolver, name, of_spec != NULL ? of_spec->declaration : NULL);
    if (node == NULL || model->arena.out_of_memory)
        return NULL;
    fc_scope *scope = fc_resolver_enter_node(resolver, node);
    settle_dtype(model, node->options, use);
    FC_FIELD.bind(node, scope);
    if (node->input_count > 0)
        fc_bind_joined_field(node, scope);
    fc_resolver_number_cells(model, node);
    return model->arena.out_of_memory ? NULL : node;
}

/* A field that is a time in one place is one in all. */
static unsigned use_of(const fc_expr *expr, const fc_instruction *reader) {
    unsigned use = fc_use_of_field(reader);
    for (size_t i = 0; use != FC_USE_WORD && i < expr->count; i++)
        if (expr->code[i].field_name != NULL && expr->code[i].op == FC_OP_FIELD &&
            strcmp(expr->code[i].field_name, reader->field_name) == 0)
            use |= FC_USE_NUMBER | (expr->code[i].is_time ? FC_USE_TIME : 0);
    return use;
}

static bool add_inputs(fc_resolver *resolver, choice *self) {
    fc_node *node = &self->node;
    for (fc_instruction *at = self->expr.code; at < self->expr.code + self->expr.count; at++) {
        if (at->field_name == NULL)
            continue;
        const unsigned use = use_of(&self->expr, at);
        for (size_t i = 0; at->field == NULL && i < node->input_count; i++)
            if (node->inputs[i]->uses == use && strcmp(node->inputs[i]->name, at->field_name) == 0)
                at->field = node->inputs[i];
        if (at->field != NULL)
            continue;
        fc_node *field = add_own_field(resolver, at->field_name, use);
        if ((at->field = field) == NULL ||
            !FC_APPEND(&resolver->model->arena, node->inputs, node->input_count, field))
            return false;
    }
    return true;
}

/* What the declaration of a field holds may not suit the dtype that the choice gives it. */
static fc_status read_fields(fc_resolver *resolver, choice *self, fc_error *error) {
    fc_json_document *document = &resolver->model->document;
    fc_diagnostics *of_spec = document->diagnostics;
    fc_diagnostics found = {0};
    document->diagnostics = &found;
    fc_status status =
        add_inputs(resolver, self) && !found.arena.out_of_memory ? FC_OK : fc_fail_memory(error);
    document->diagnostics = of_spec;
    if (status == FC_OK && found.error_count > 0)
        status = fc_fail(
            error, FC_BAD_USAGE, "as %s reads it, %s; %s", self->node.name, found.items[0].message,
            found.items[0].hint != NULL ? found.items[0].hint : "state the field's \"dtype\"");
    fc_diagnostics_free(&found);
    return status;
}

static fc_status compile_choice(fc_resolver *resolver, const char *text, choice *self,
                                fc_error *error) {
    fc_model *model = resolver->model;
    FC_TRY(fc_expr_parse_setting(self->node.name, text, &model->arena, &self->expr, error));
    FC_TRY(read_fields(resolver, self, error));
    FC_TRY(fc_expr_bind(&self->expr, error));
    if (!fc_shape_is_single(&self->expr.shape))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s gives a list, not one value for a row; use sum, min, max, last or len",
                       self->node.name);
    /* Constants alone would be float32, in which 0.1 is another probability. */
    self->expr.kind = FC_KIND_FLOAT64;
    model->choice_id =
        fc_fingerprint_cat(model->choice_id + self->is_probability, fc_expr_digest(&self->expr));
    for (size_t i = 0; i < self->expr.count; i++) {
        const char *name = self->expr.code[i].field_name;
        model->choice_id = fc_xxh3(name, name != NULL ? strlen(name) : 0, model->choice_id);
    }
    return FC_OK;
}

fc_status fc_compile_choices(fc_resolver *resolver, fc_error *error) {
    fc_model *model = resolver->model;
    const fc_overrides *overrides = &resolver->spec->overrides;
    const char *const names[] = {[FC_WHERE] = FC_SETTINGS.where, [FC_SAMPLE] = FC_SETTINGS.sample};
    const char *const texts[] = {[FC_WHERE] = overrides->where, [FC_SAMPLE] = overrides->sample};
    for (size_t kind = 0; kind < FC_CHOICE_KINDS; kind++) {
        if (texts[kind] == NULL)
            continue;
        choice *self = fc_arena_alloc(&model->arena, 1, sizeof *self);
        if (self == NULL)
            return fc_fail_memory(error);
        *self = (choice){{names[kind], model->node_count++, .type = &CHOICE, .options = self},
                         .is_probability = kind == FC_SAMPLE};
        model->choices[kind] = &self->node;
        fc_status status = compile_choice(resolver, texts[kind], self, error);
        if (status != FC_OK)
            return error->status = status == FC_BAD_SPEC ? FC_BAD_USAGE : status;
    }
    return FC_OK;
}
