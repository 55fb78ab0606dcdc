#include "tool/check/warnings.h"

#include <inttypes.h>

#include "tool/check/types.h"
#include "tool/check/unreachable.h"

/* 40 kB a row in float32, so 40 GB for a million rows. */
enum { WIDEST_USUAL_OUTPUT = 10000 };

static fc_object column_object(fc_plan *plan, const fc_column *column) {
    return (fc_object){&plan->document, column->declaration, "column", column->name, false};
}

static void warn_of_columns(fc_plan *plan) {
    for (size_t i = 0; i < plan->column_count; i++) {
        const fc_column *column = plan->columns[i];
        const fc_type_rules *rules = column->failed ? NULL : fc_rules_of(column);
        fc_object object = column_object(plan, column);
        if (rules != NULL && rules->warn != NULL)
            rules->warn(column, &object, &plan->arena);
    }
}

/* The compiler warns of an unused field whose name looks misspelt. */
static bool is_known_unused(const fc_diagnostics *list, size_t count, const fc_field *field) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(list->items[i].code, "unused-field") == 0 &&
            fc_text_starts_with(fc_text_after(fc_text_of(list->items[i].message), strlen("field ")),
                                fc_text_of(FC_NAME(field->name))))
            return true;
    return false;
}

static void warn_of_fields(fc_plan *plan, bool is_valid) {
    size_t from_compiler = plan->diagnostics.count;
    for (size_t i = 0; i < plan->field_count; i++) {
        const fc_field *field = plan->fields[i];
        fc_object object = {&plan->document, field->declaration, "field", field->name, false};
        if (field->uses != 0 && !field->failed)
            fc_warn_of_unreachable_keys(field, &object, &plan->arena);
        else if (is_valid && !is_known_unused(&plan->diagnostics, from_compiler, field))
            fc_object_warn(&object, NULL, "unused-field",
                           "no column reads it; remove %s, or name it as a column's \"key\"",
                           FC_NAME(field->name));
    }
}

static void mark_needed(const fc_plan *plan, const fc_column *column, bool *is_needed) {
    size_t place = fc_column_place(plan, column);
    if (is_needed[place])
        return;
    is_needed[place] = true;
    for (size_t i = 0; i < column->input_count; i++)
        if (column->inputs[i].column != NULL)
            mark_needed(plan, column->inputs[i].column, is_needed);
    fc_column_traits traits = fc_traits_of(column);
    if (traits.joins_lender)
        mark_needed(plan, traits.lender, is_needed);
}

static void warn_of_unused_columns(fc_plan *plan) {
    bool *is_needed = fc_arena_zeroed(&plan->arena, plan->column_count, sizeof *is_needed);
    bool *is_named = fc_arena_zeroed(&plan->arena, plan->column_count, sizeof *is_named);
    if (is_needed == NULL || is_named == NULL)
        return;
    for (size_t i = 0; i < plan->output_count; i++)
        for (size_t k = 0; k < plan->outputs[i].column_count; k++)
            mark_needed(plan, plan->outputs[i].columns[k].column, is_needed);
    for (size_t i = 0; i < plan->column_count; i++) {
        const fc_type_rules *rules = fc_rules_of(plan->columns[i]);
        if (rules != NULL && rules->name_others != NULL)
            rules->name_others(plan->columns[i], plan, is_named);
    }
    for (size_t i = 0; i < plan->column_count; i++) {
        fc_object object = column_object(plan, plan->columns[i]);
        if (!is_needed[i] && !is_named[i])
            fc_object_warn(&object, NULL, "unused-column",
                           "no output needs it; remove %s, or list it in an output's \"columns\"",
                           FC_NAME(object.name));
    }
}

static bool pad_is_an_id(const fc_output *output, const fc_column *column) {
    bool is_padded = output->sequence.length > 0 || !fc_traits_of(column).always_has_id;
    return is_padded && output->pad_id >= (int64_t)column->reserves_zero &&
           output->pad_id < column->num_ids;
}

static void warn_of_padding(const fc_output *output, fc_object *object) {
    for (size_t i = 0; output->holds_ids && output->has_pad && i < output->column_count; i++) {
        const fc_column *column = output->columns[i].column;
        if (pad_is_an_id(output, column))
            fc_object_warn(object, fc_member(object, "pad_value"), "pad-is-id",
                           "\"pad_value\" %" PRId64 " is also a real id of column %s, so a model "
                           "cannot tell them apart; pad with a number that is no id of %s, or with "
                           "0 under \"missing\": \"reserve\"",
                           output->pad_id, FC_NAME(column->name), FC_NAME(column->name));
    }
}

static void warn_of_width(const fc_output *output, fc_object *object) {
    if (!output->is_fixed || output->holds_ids || output->width <= WIDEST_USUAL_OUTPUT)
        return;
    const fc_placement *widest = output->columns;
    for (size_t i = 1; i < output->column_count; i++)
        if (output->columns[i].width > widest->width)
            widest = &output->columns[i];
    fc_object_warn(object, NULL, "wide-output",
                   "it is very wide: %" PRId64 " slots, %" PRId64 " of them for column %s, and "
                   "%" PRIu64 " bytes a row; use a sparse or ids output, or an embedding",
                   output->width, widest->width, FC_NAME(widest->column->name),
                   fc_output_row_bytes(output));
}

fc_status fc_add_warnings(fc_plan *plan, fc_error *error) {
    bool is_valid = plan->diagnostics.error_count == 0;
    warn_of_fields(plan, is_valid);
    warn_of_columns(plan);
    if (is_valid)
        warn_of_unused_columns(plan);
    for (size_t i = 0; is_valid && i < plan->output_count; i++) {
        const fc_output *output = &plan->outputs[i];
        fc_object object = {&plan->document, output->declaration, "output", output->name, false};
        warn_of_padding(output, &object);
        warn_of_width(output, &object);
    }
    return plan->arena.out_of_memory ? fc_fail_memory(error) : FC_OK;
}
