#include "tool/check/append.h"

#include "base/figures.h"
#include "model/node/learner.h"
#include "tool/check/warnings.h"

/* An encoding's sums move with their ids, so nobody sees those move. */
static fc_exposure exposure_of_source(const fc_node *node, size_t source, fc_exposure own) {
    if (node == NULL || fc_id_source(node) != node)
        return own;
    const fc_learner_type *learner = node->type->learner;
    return source == 0 && learner != NULL && learner->checks_stamps ? FC_IDS_UNSEEN : FC_IDS_HASHED;
}

void fc_expose_sources(const fc_part_meaning *part, fc_exposure exposure, fc_exposure *exposures) {
    for (size_t i = 0; i < part->source_count; i++) {
        const fc_part_meaning *source = part->sources[i];
        const fc_exposure passed = exposure_of_source(part->subject, i, exposure);
        if (passed <= exposures[source->subject->index])
            continue;
        exposures[source->subject->index] = passed;
        fc_expose_sources(source, passed, exposures);
    }
}

static bool find_in_column(const fc_node *old, const fc_node *new, fc_exposure exposure,
                           fc_arena *arena, fc_append *append) {
    const fc_growth *growth = &append->growth;
    if (!fc_has_grown(new, old, &append->growth))
        return false;
    if (exposure == FC_IDS_OUTPUT && fc_id_source(new) == new)
        append->new_ids = (uint64_t)(new->num_ids - old->num_ids);
    if (exposure > FC_IDS_UNSEEN && growth->moved_ids > 0) {
        const uint64_t first = (uint64_t)old->num_ids - growth->moved_ids;
        append->moved = fc_arena_format(
            arena, "%s from %s to %s, which \"oov\": \"first\" would prevent",
            growth->moved_ids == 1 ? "its OOV id moves" : "the start of its OOV ids moves",
            FC_GROUPED(first), FC_GROUPED(first + growth->gain));
    }
    return true;
}

static bool has_more_ids(const fc_node *old, const fc_node *new) {
    return fc_has_grown(fc_id_source(new), fc_id_source(old), &(fc_growth){0});
}

/* A row grows at its end, and in a sequence each step does. */
static bool is_longer_shape(const fc_output *old, const fc_output *new) {
    const fc_shape *then = &old->shape, *now = &new->shape;
    const int growing = fc_output_is_sequence(new) ? now->rank - 1 : 0;
    bool holds = then->rank == now->rank;
    for (int i = 0; holds && i < now->rank; i++)
        holds = i == growing || then->dims[i] == now->dims[i];
    return holds;
}

static bool is_only_wider(const fc_output *old, const fc_output *new) {
    bool holds = new->width > old->width &&new->column_count == old->column_count &&
                 (!new->is_fixed || is_longer_shape(old, new));
    for (size_t i = 0; holds && i < new->column_count; i++)
        holds = new->columns[i].width == old->columns[i].width ||
                has_more_ids(old->columns[i].column, new->columns[i].column);
    return holds;
}

static const char *word_moved_slots(const fc_output *old, const fc_output *new, fc_arena *arena) {
    for (size_t i = 1; i < new->column_count; i++)
        if (new->columns[i].offset != old->columns[i].offset)
            return fc_arena_format(arena, "the slots of %s%s move, from %s to %s",
                                   FC_NAME(new->columns[i].column->name),
                                   i + 1 < new->column_count ? " and of those after it" : "",
                                   FC_GROUPED(old->columns[i].offset),
                                   FC_GROUPED(new->columns[i].offset));
    for (size_t i = 0; i < FC_MIN(new->part_count, old->part_count); i++)
        if (new->parts[i].role == FC_PART_INDICES &&new->parts[i].dtype != old->parts[i].dtype)
            return "its indices become int64";
    return NULL;
}

bool fc_find_append(const fc_part_meaning *old, const fc_part_meaning *new,
                    const fc_exposure *exposures, fc_arena *arena, fc_append *append) {
    *append = (fc_append){new};
    if (new->subject != NULL)
        return find_in_column(old->subject, new->subject, exposures[new->subject->index], arena,
                              append);
    if (!is_only_wider(old->output, new->output))
        return false;
    append->growth = (fc_growth){"slot", (uint64_t)(new->output->width - old->output->width)};
    append->moved = word_moved_slots(old->output, new->output, arena);
    return true;
}

const fc_node *fc_find_overtaken_pad(const fc_output *old, const fc_output *new) {
    for (size_t i = 0; i < FC_MIN(old->column_count, new->column_count); i++) {
        const fc_node *then = old->columns[i].column, *now = new->columns[i].column;
        if (old->pad_id == new->pad_id && fc_pad_is_an_id(new, now) &&
            !fc_pad_is_an_id(old, then) && has_more_ids(then, now))
            return now;
    }
    return NULL;
}

void fc_word_append(const fc_append *append, fc_buffer *out) {
    const fc_part_meaning *part = append->part;
    const uint64_t gain = append->growth.gain, rows = append->new_ids;
    fc_buffer_format(out, "%s %s %s %s %s%s", part->noun, FC_NAME(part->name),
                     part->subject != NULL && part->subject->type->role == FC_ROLE_NUMERIC
                         ? "has learnt from another"
                         : "gains",
                     FC_GROUPED(gain), append->growth.unit, fc_plural(gain));
    if (rows > 0 && part->subject != NULL)
        fc_buffer_format(out, ", so the model's table must gain %s row%s, to have %s",
                         FC_GROUPED(rows), fc_plural(rows), FC_GROUPED(part->subject->num_ids));
}
