#include "model/features.h"

#include <stdlib.h>

static void note_reader(fc_parsed_feature *feature, const fc_node *column) {
    bool drops = column->reads_words && column->missing == FC_MISSING_DROP;
    feature->is_positional |= column->type->is_positional;
    feature->keeps_empty |= column->missing == FC_MISSING_KEEP;
    feature->keeps_minus_one |= !drops;
    feature->drops_minus_one |= drops;
    if (feature->defaults.count == 0)
        feature->defaults = column->defaults;
}

static bool sequence_reads(const fc_program *program, const fc_node *join) {
    for (size_t i = 0; join != NULL && i < program->output_count; i++) {
        const fc_output *output = program->outputs[i];
        for (size_t k = 0; fc_output_is_sequence(output) && k < output->column_count; k++)
            if (output->columns[k].column->list_join == join)
                return true;
    }
    return false;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const fc_parsed_feature *)a)->field->name,
                  ((const fc_parsed_feature *)b)->field->name);
}

const fc_parsed_features *fc_program_features(const fc_program *program, fc_arena *arena) {
    fc_parsed_features *self = fc_arena_alloc(arena, 1, sizeof *self);
    fc_parsed_feature *sorted = fc_arena_alloc(arena, program->step_count, sizeof *sorted);
    fc_parsed_feature *by_slot = fc_arena_alloc(arena, program->step_count, sizeof *by_slot);
    if (self == NULL || sorted == NULL || by_slot == NULL)
        return NULL;
    for (size_t slot = 0; slot < program->step_count; slot++) {
        const fc_node *node = program->steps[slot];
        by_slot[slot] =
            (fc_parsed_feature){fc_is_field(node) ? node : NULL, .defaults = node->defaults,
                                .shape = node->shape.rank > 0 ? node->shape : fc_shape_vector(1)};
        by_slot[slot].is_in_step = fc_is_field(node) && sequence_reads(program, node->list_join);
        for (size_t i = 0; fc_is_column(node) && i < node->input_count; i++)
            note_reader(&by_slot[fc_slot_of(program, node->inputs[i])], node);
    }
    *self = (fc_parsed_features){sorted, 0, by_slot};
    for (size_t slot = 0; slot < program->step_count; slot++)
        if (by_slot[slot].field != NULL)
            sorted[self->count++] = by_slot[slot];
    qsort(sorted, self->count, sizeof *sorted, compare_names);
    return self;
}
