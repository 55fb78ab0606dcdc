#include "tool/check/warnings.h"

#include <inttypes.h>

#include "model/program.h"

/* 40 kB a row in float32, so 40 GB for a million rows. */
enum { WIDEST_USUAL_OUTPUT = 10000 };

static void warn_of_node(const fc_node *node, fc_json_document *document, fc_arena *arena) {
    fc_object object = fc_node_object(node, document);
    if (fc_is_field(node) && node->uses == 0) {
        if (document->diagnostics->error_count == 0 && !node->is_likely_misspelt)
            fc_object_warn(&object, NULL, "unused-field",
                           "no column reads it; remove %s, or name it as a column's \"key\"",
                           FC_NAME(node->name));
    } else if (!node->failed && node->type != NULL && node->type->warn != NULL) {
        node->type->warn(node, &object, arena);
    }
}

static fc_status warn_of_unused_columns(fc_program *needed, fc_json_document *document,
                                        fc_error *error) {
    const fc_model *model = needed->model;
    bool *is_named = fc_arena_zeroed(&needed->arena, model->node_count, sizeof *is_named);
    if (is_named == NULL)
        return fc_fail_memory(error);
    for (size_t slot = 0; slot < needed->step_count; slot++)
        if (needed->steps[slot]->joins_lender)
            FC_TRY(fc_program_add_node(needed, needed->steps[slot]->lender, error));
    for (size_t i = 0; i < model->column_count; i++)
        for (size_t k = 0; k < model->columns[i]->named_count; k++)
            is_named[model->columns[i]->named[k]->index] = true;
    for (size_t i = 0; i < model->column_count; i++) {
        const fc_node *column = model->columns[i];
        fc_object object = fc_node_object(column, document);
        if (fc_slot_of(needed, column) == FC_NO_SLOT && !is_named[column->index] &&
            !column->is_fit_only)
            fc_object_warn(&object, NULL, "unused-column",
                           "no output needs it; remove %s, or list it in an output's \"columns\"",
                           FC_NAME(column->name));
    }
    for (size_t i = 0; i < model->join_count; i++) {
        fc_object object = fc_node_object(model->joins[i], document);
        if (fc_join_of(model->joins[i])->cells.count == 0)
            fc_object_warn(
                &object, NULL, "unused-join",
                "no field reads its table; remove %s, or give a column a \"key\" such as JOIN.NAME",
                FC_NAME(object.name));
    }
    return FC_OK;
}

bool fc_pad_is_an_id(const fc_output *output, const fc_node *column) {
    bool is_padded = output->sequence.length > 0 || !column->always_has_id;
    return output->holds_ids && output->has_pad && is_padded &&
           output->pad_id >= (int64_t)column->reserves_zero && output->pad_id < column->num_ids;
}

static void warn_of_padding(const fc_output *output, fc_object *object) {
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_node *column = output->columns[i].column;
        if (fc_pad_is_an_id(output, column))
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

fc_status fc_add_warnings(const fc_model *model, fc_json_document *document, fc_error *error) {
    bool is_valid = document->diagnostics->error_count == 0;
    fc_program needed = {0};
    fc_status status = is_valid ? fc_program_list(&needed, model, (fc_names){0}, error) : FC_OK;
    for (size_t i = 0; i < model->field_count; i++)
        warn_of_node(model->fields[i], document, &needed.arena);
    for (size_t i = 0; i < model->column_count; i++)
        warn_of_node(model->columns[i], document, &needed.arena);
    if (is_valid && status == FC_OK)
        status = warn_of_unused_columns(&needed, document, error);
    for (size_t i = 0; is_valid && i < model->output_count; i++) {
        const fc_output *output = &model->outputs[i];
        fc_object object = {document, output->declaration, "output", output->name, false};
        warn_of_padding(output, &object);
        warn_of_width(output, &object);
    }
    status = needed.arena.out_of_memory ? fc_fail_memory(error) : status;
    fc_program_free(&needed);
    return status;
}
