#include "model/model.h"

#include "model/memo.h"

const char *fc_path_beside(const char *spec, const char *name, fc_arena *arena) {
    const char *slash = *name == '/' ? NULL : strrchr(spec, '/');
    return fc_arena_format(arena, "%.*s%s", slash != NULL ? (int)(slash + 1 - spec) : 0, spec,
                           name);
}

fc_node *fc_model_field(const fc_model *model, const char *name) {
    int64_t place = fc_words_find(&model->field_names, fc_text_of(name));
    return place >= 0 ? model->fields[place] : NULL;
}

fc_node *fc_model_column(const fc_model *model, const char *name) {
    int64_t place = fc_words_find(&model->column_names, fc_text_of(name));
    return place >= 0 ? model->columns[place] : NULL;
}

fc_node *fc_model_join_of(const fc_model *model, fc_text cell) {
    fc_text name = fc_take_until(&cell, '.');
    int64_t place = cell.size > 0 ? fc_words_find(&model->join_names, name) : -1;
    return place >= 0 ? model->joins[place] : NULL;
}

fc_status fc_model_prepare(fc_model *model, fc_error *error) {
    bool ok = (model->prepared =
                   fc_arena_zeroed(&model->arena, model->node_count, sizeof(fc_buffer))) != NULL;
    for (size_t i = 0; ok && i < model->column_count; i++) {
        const fc_node *column = model->columns[i];
        ok = column->is_provisional || column->type->prepare == NULL ||
             column->type->prepare(column, model->prepared);
    }
    return ok ? FC_OK : fc_fail_memory(error);
}

static void release_nodes(fc_node **nodes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (nodes[i]->type != NULL && nodes[i]->type->release != NULL)
            nodes[i]->type->release(nodes[i]);
}

void fc_model_free(fc_model *model) {
    for (size_t i = 0; model->prepared != NULL && i < model->node_count; i++)
        fc_buffer_free(&model->prepared[i]);
    fc_free_memos(model);
    release_nodes(model->own_fields, model->own_field_count);
    release_nodes(model->joins, model->join_count);
    fc_words_free(&model->join_names);
    fc_name_set_free(&model->joined_cells);
    release_nodes(model->fields, model->field_count);
    release_nodes(model->columns, model->column_count);
    fc_words_free(&model->na_values);
    fc_words_free(&model->field_names);
    fc_words_free(&model->column_names);
    fc_name_set_free(&model->cells);
    fc_json_document_free(&model->document);
    fc_arena_free(&model->arena);
    *model = (fc_model){0};
}
