#include "fit/stand_in.h"

#include "column/vocabulary.h"
#include "fit/learner.h"

typedef struct {
    fc_column_type type; /* first, so that the column's type leads here */
    const fc_column_type *real;
    int64_t id; /* what every value gets */
} stand_in;

static const stand_in *stand_in_of(const fc_column *column) {
    return (const stand_in *)column->type;
}

static int64_t *same_ids(const fc_column *column, fc_batch *batch, size_t count) {
    const int64_t id = stand_in_of(column)->id;
    int64_t *ids = fc_batch_alloc(batch, count, sizeof *ids);
    for (size_t i = 0; ids != NULL && i < count; i++)
        ids[i] = id;
    return ids;
}

static bool evaluate_categorical(const fc_column *column, fc_batch *batch, fc_value *value) {
    const fc_column_type *real = stand_in_of(column)->real;
    fc_missing_policy policy = column->reserves_zero ? FC_MISSING_RESERVE : FC_MISSING_DROP;
    if (real == &FC_VOCABULARY)
        policy = ((const fc_vocabulary_options *)column->options)->vocabulary->missing;
    fc_value input = *fc_input_value(column->inputs[0], batch);
    if (real != &FC_BUCKETIZED && !fc_input_words(column, policy, batch, &input))
        return false;
    int64_t *ids = same_ids(column, batch, input.count);
    if (ids != NULL)
        fc_finish_ids(column, policy, batch, &input, ids, value);
    return ids != NULL;
}

/* Unscaled numbers might not fit an output that the scaled ones will. */
static bool evaluate_as_zeros(const fc_column *column, fc_batch *batch, fc_value *value) {
    return stand_in_of(column)->real->evaluate(column, batch, value) &&
           (value->items = fc_batch_zeroed(batch, value->count, fc_kind_size(value->kind))) != NULL;
}

/* Unknown ids touch no row of a table, whose size is not settled. */
static bool evaluate_embedding(const fc_column *column, fc_batch *batch, fc_value *value) {
    *value = *fc_input_value(column->inputs[0], batch);
    const int64_t *given = value->integers;
    int64_t *ids = fc_batch_alloc(batch, value->count, sizeof *ids);
    for (size_t i = 0; ids != NULL && i < value->count; i++)
        ids[i] = FC_MIN(given[i], FC_UNKNOWN_ID);
    value->integers = ids;
    return ids != NULL;
}

const fc_column *fc_unfitted_source(const fc_column *column) {
    const fc_column *source = column->input_count > 0 ? column->inputs[0].column : NULL;
    return source != NULL && source->type->role == FC_ROLE_NUMERIC && source->awaits_fit ? source
                                                                                         : NULL;
}

/* Many equal ids in a row could add up to more than a narrow output holds, so these are unknown
 * ones, which add nothing; or none at all, if an output has no room for -1. */
static int64_t id_among_several(const fc_plan *plan) {
    for (size_t i = 0; i < plan->output_count; i++)
        if (plan->outputs[i].holds_ids && FC_DTYPES[plan->outputs[i].dtype].lowest == 0)
            return FC_NO_ID;
    return FC_UNKNOWN_ID;
}

static bool give_stand_in(fc_plan *plan, fc_column *column, int64_t among_several) {
    stand_in made = {*column->type, column->type,
                     fc_shape_is_single(&column->shape) ? 0 : among_several};
    const fc_learner_type *learner = fc_learner_type_of(column);
    bool learns = fc_column_learns(column);
    if (learns && learner->improvise != NULL) {
        if (learner->improvise(column))
            return true;
        made.type.evaluate = evaluate_as_zeros;
    } else if (learns || fc_unfitted_source(column) != NULL) {
        made.type.evaluate = evaluate_categorical;
    } else if (column->is_provisional && column->type->expand != NULL) {
        made.type.evaluate = evaluate_embedding;
    } else {
        return true;
    }
    made.type.prepare = NULL;
    stand_in *kept = fc_arena_alloc(&plan->arena, 1, sizeof *kept);
    if (kept == NULL)
        return false;
    *kept = made;
    column->type = &kept->type;
    return true;
}

static fc_status select_all(fc_plan *plan, const bool *learns, fc_error *error) {
    FC_TRY(fc_plan_select_outputs(plan, NULL, error));
    for (size_t i = 0; i < plan->column_count; i++)
        if (learns[i])
            FC_TRY(fc_plan_select(plan, (fc_input){.column = plan->columns[i]}, error));
    return FC_OK;
}

fc_status fc_select_with_stand_ins(fc_plan *plan, fc_error *error) {
    bool *learns = fc_arena_alloc(&plan->arena, plan->column_count, sizeof *learns);
    bool *awaits = fc_arena_alloc(&plan->arena, plan->column_count, sizeof *awaits);
    if (learns == NULL || awaits == NULL)
        return fc_fail_memory(error);
    int64_t among_several = id_among_several(plan);
    for (size_t i = 0; i < plan->column_count; i++) {
        learns[i] = fc_column_learns(plan->columns[i]);
        if (!give_stand_in(plan, plan->columns[i], among_several))
            return fc_fail_memory(error);
    }
    /* The plan refuses to select a column that awaits a fit. */
    for (size_t i = 0; i < plan->column_count; i++) {
        awaits[i] = plan->columns[i]->awaits_fit;
        plan->columns[i]->awaits_fit = plan->columns[i]->is_provisional = false;
    }
    fc_status status = select_all(plan, learns, error);
    for (size_t i = 0; i < plan->column_count; i++)
        plan->columns[i]->awaits_fit = awaits[i];
    return status;
}
