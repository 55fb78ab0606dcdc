#include "model/absent.h"

#include "base/settings.h"

enum { UNKNOWN, SERVED, UNSERVED, LONGEST_LIST = 1000 };

typedef struct {
    uint32_t *positions; /* among the input's names, for each of the model's cells */
    uint8_t *verdicts;   /* for each node */
} supply;

static bool is_served(const supply *self, const fc_node *node) {
    uint8_t *verdict = &self->verdicts[node->index];
    bool has_all = *verdict != UNSERVED;
    for (size_t i = 0; *verdict == UNKNOWN && i < node->cell_count; i++)
        has_all &= self->positions[node->cells[i]] != FC_NAME_ABSENT;
    for (size_t i = 0; *verdict == UNKNOWN && i < node->input_count; i++)
        has_all &= is_served(self, node->inputs[i]);
    *verdict = has_all ? SERVED : UNSERVED;
    return has_all;
}

/* A check leaves the outputs that await a fit out of its program, but reads their fields. */
static bool is_asked_for(const fc_program *program, const fc_output *output) {
    bool is = false;
    for (size_t i = 0; i < program->output_count; i++)
        is |= program->outputs[i] == output;
    for (size_t i = 0; i < output->column_count; i++)
        is |= output->columns[i].column->is_provisional;
    return is;
}

/* Appends the outputs that can be had. Returns whether choosing those would leave any out. */
static bool list_served(const fc_program *program, const supply *self, fc_buffer *list) {
    const fc_model *model = program->model;
    bool leaves_some = false;
    for (size_t number = 0; number < model->output_count; number++) { /* a table's has none */
        const fc_output *at = &model->outputs[number];
        bool has_all = true;
        for (size_t i = 0; i < at->column_count; i++)
            has_all &= is_served(self, at->columns[i].column);
        bool is_asked = is_asked_for(program, at);
        if (has_all && is_asked)
            fc_buffer_format(list, "%s%s", list->size > 0 ? "," : "", at->name);
        leaves_some |= !has_all && is_asked;
    }
    return leaves_some;
}

static const char *advise_on_outputs(const fc_program *program, fc_names names, fc_arena *arena) {
    const fc_model *model = program->model;
    fc_value cells = fc_word_items(arena, FC_KIND_TEXT, &model->cells.exact);
    supply self = {fc_arena_alloc(arena, cells.count, sizeof *self.positions),
                   fc_arena_zeroed(arena, model->node_count, 1)};
    if (cells.texts == NULL || self.positions == NULL || self.verdicts == NULL ||
        !fc_match_names(names, (fc_names){cells.texts, cells.count}, self.positions))
        return NULL;
    fc_buffer list = {0};
    const char *advice = "";
    if (program->purpose == FC_TO_RUN && list_served(program, &self, &list) && list.size > 0)
        advice = fc_arena_format(arena, ", or do without it: give %s %s", FC_SETTINGS.only,
                                 list.size <= LONGEST_LIST ? fc_buffer_string(&list)
                                                           : "the outputs that do not read it");
    advice = list.failed ? NULL : advice;
    fc_buffer_free(&list);
    return advice;
}

fc_status fc_check_unjoined(const fc_model *model, fc_names names, fc_error *error) {
    fc_buffer scratch = {0};
    size_t at = 0;
    while (model->join_count > 0 && at < names.count &&
           fc_name_set_count(&model->joined_cells, (fc_names){&names.names[at], 1}, &scratch) == 0)
        at++;
    fc_status status = fc_buffer_status(&scratch, error);
    fc_buffer_free(&scratch);
    if (status != FC_OK || model->join_count == 0 || at == names.count)
        return status;
    return fc_fail(error, FC_BAD_DATA,
                   "%s is a cell of the input, and of a join too; rename the join, or that cell",
                   FC_QUOTE(names.names[at]));
}

const char *fc_advise_on_absent(const fc_program *program, fc_names names,
                                const fc_nearest *nearest, fc_arena *arena) {
    const char *outputs = advise_on_outputs(program, names, arena);
    if (outputs == NULL)
        return NULL;
    return fc_nearest_is_close(nearest)
               ? fc_arena_format(arena, "the nearest is %s: mend the name%s",
                                 FC_QUOTE(nearest->best), outputs)
               : fc_arena_format(arena, "add it to the input%s", outputs);
}
