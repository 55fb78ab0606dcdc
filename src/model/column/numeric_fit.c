/* `center`, `scale` and `fill`: one of each for every element of a fixed shape, or for a list. */
#include <math.h>
#include <stdlib.h>

#include "base/digits.h"
#include "model/column/numeric.h"
#include "stats/moments.h"
#include "stats/quantiles.h"

typedef struct {
    size_t width;
    fc_moments *moments;     /* for each element; NULL if only a median is wanted */
    fc_quantiles *quantiles; /* likewise; NULL if none is */
} statistics;

static const fc_numeric_options *options_of(const fc_node *column) {
    return column->options;
}

static bool fills(const fc_node *column, const char *member) {
    return strcmp(member, "fill") == 0 ? options_of(column)->fit_fill != FC_FILL_UNFITTED
                                       : options_of(column)->fit_method != FC_SCALE_UNFITTED;
}

static bool start(fc_learner *learner, size_t callers) {
    (void)callers;
    statistics *self = learner->statistics;
    const fc_numeric_options *options = options_of(learner->column);
    size_t width = (size_t)learner->column->width;
    if ((options->fit_method != FC_SCALE_UNFITTED || options->fit_fill == FC_FILL_MEAN) &&
        (self->moments = calloc(width, sizeof *self->moments)) == NULL)
        return false;
    if (options->fit_fill == FC_FILL_MEDIAN &&
        (self->quantiles = calloc(width, sizeof *self->quantiles)) == NULL)
        return false;
    self->width = width;
    return true;
}

/* One element's numbers that are present. They may be copied to `room`. */
static const double *numbers_of(const fc_value *values, size_t element, size_t width, double *room,
                                size_t *count) {
    *count = values->count;
    if (values->kind == FC_KIND_FLOAT64 && width == 1 && values->missing == NULL)
        return values->doubles;
    const fc_value from = *values; /* a copy, which the stores cannot alias */
    size_t present = 0;
    for (size_t i = element; i < from.count; i += width) {
        room[present] = fc_value_number(&from, i);
        present += from.missing == NULL || !from.missing[i];
    }
    *count = present;
    return room;
}

static bool add(fc_learner *learner, const fc_value *values, fc_arena *scratch) {
    statistics *self = learner->statistics;
    double *room = fc_arena_alloc(scratch, values->count / self->width, sizeof *room);
    bool added = room != NULL;
    for (size_t element = 0; element < self->width && added; element++) {
        size_t count = 0;
        if (self->moments != NULL) {
            const double *numbers = numbers_of(values, element, self->width, room, &count);
            fc_moments_add(&self->moments[element], numbers, count);
        }
        if (self->quantiles == NULL)
            continue;
        count = fc_keys_of(values, learner->column->kind, element, self->width, (uint64_t *)room);
        added = fc_quantiles_add(&self->quantiles[element], (uint64_t *)room, count);
    }
    return added;
}

static bool save(fc_learner *learner, fc_block_writer *writer) {
    const statistics *self = learner->statistics;
    for (size_t element = 0; element < self->width; element++) {
        if (self->moments != NULL)
            fc_moments_save(&self->moments[element], writer);
        if (self->quantiles != NULL && !fc_quantiles_save(&self->quantiles[element], writer))
            return false;
    }
    return true;
}

static void merge(fc_learner *learner, fc_block_reader *reader) {
    statistics *self = learner->statistics;
    for (size_t element = 0; element < self->width; element++) {
        if (self->moments != NULL)
            fc_moments_merge(&self->moments[element], reader);
        if (self->quantiles != NULL)
            fc_quantiles_merge(&self->quantiles[element], reader);
    }
}

/* Midway between the two middle values, as in NumPy. NULL if memory ran out. */
static fc_json *median_of(fc_quantiles *summary, fc_kind kind) {
    uint64_t keys[2];
    if (!fc_quantiles_find(summary, (uint64_t[]){(summary->count - 1) / 2, summary->count / 2}, 2,
                           keys))
        return NULL;
    if (keys[0] == keys[1])
        return fc_json_of_key(kind, keys[0]);
    if (kind != FC_KIND_INT64) {
        double low = fc_number_of_key(kind, keys[0]);
        double high = fc_number_of_key(kind, keys[1]);
        return fc_json_new_number(isfinite(low + high) ? (low + high) / 2 : low / 2 + high / 2);
    }
    uint64_t gap = keys[1] - keys[0];
    int64_t middle = fc_integer_of_key(keys[0] + gap / 2);
    /* Where a double has no halves, the integer below keeps the column exact. */
    return gap % 2 == 1 && fabs((double)middle) < 0x1p52 ? fc_json_new_number((double)middle + 0.5)
                                                         : fc_json_integer(middle);
}

/* Sets the member, or adds to its array if the column has several elements. */
static void add_parameter(fc_learner *learner, const char *name, fc_json *number) {
    fc_json_builder *builder = &learner->builder;
    fc_json *array = fc_json_member(learner->learnt, name);
    if (learner->column->width == 1)
        fc_json_add(builder, learner->learnt, name, number);
    else
        fc_json_add(builder, array ? array : fc_json_add_array(builder, learner->learnt, name),
                    NULL, number);
}

static fc_status add_scaling(fc_learner *learner, const fc_moments *moments, fc_error *error) {
    const fc_node *column = learner->column;
    bool is_zscore = options_of(column)->fit_method == FC_SCALE_ZSCORE;
    double scale = moments->lowest == moments->highest ? 1
                   : is_zscore                         ? fc_moments_deviation(moments)
                                                       : moments->highest - moments->lowest;
    double in_use = column->kind == FC_KIND_FLOAT32 ? (float)scale : scale;
    if (in_use == 0 || !isfinite(in_use))
        return fc_fail(error, FC_BAD_DATA,
                       "column %s: the spread of its values, from %s to %s, does not fit %s; "
                       "rescale them in \"expr\", or give the field a wider \"dtype\"",
                       FC_NAME(column->name), FC_NUMBER(moments->lowest),
                       FC_NUMBER(moments->highest), FC_KIND_NAMES[column->kind]);
    add_parameter(learner, "center",
                  fc_json_new_number(is_zscore ? fc_moments_mean(moments) : moments->lowest));
    add_parameter(learner, "scale", fc_json_new_number(scale));
    return FC_OK;
}

static fc_status finish_element(fc_learner *learner, size_t element, size_t *constants,
                                fc_error *error) {
    const statistics *self = learner->statistics;
    const fc_moments *moments = self->moments != NULL ? &self->moments[element] : NULL;
    fc_quantiles *summary = self->quantiles != NULL ? &self->quantiles[element] : NULL;
    const fc_numeric_options *options = options_of(learner->column);
    if ((moments != NULL && moments->count == 0) || (summary != NULL && summary->count == 0)) {
        char part[64];
        (void)snprintf(part, sizeof part, " in element %zu", element);
        return fc_learner_fail_empty(learner, self->width > 1 ? part : "", error);
    }
    if (summary != NULL)
        add_parameter(learner, "fill", median_of(summary, learner->column->kind));
    if (moments == NULL) {
        *constants += summary != NULL && summary->lowest == summary->highest;
        return FC_OK;
    }
    *constants += moments->lowest == moments->highest;
    if (options->fit_fill == FC_FILL_MEAN) {
        double mean = fc_moments_mean(moments);
        bool stays_whole =
            learner->column->kind == FC_KIND_INT64 && fabs(mean) >= 0x1p53 && fabs(mean) < 0x1p63;
        add_parameter(learner, "fill",
                      stays_whole ? fc_json_integer((int64_t)mean) : fc_json_new_number(mean));
    }
    return options->fit_method != FC_SCALE_UNFITTED ? add_scaling(learner, moments, error) : FC_OK;
}

static fc_status finish(fc_learner *learner, fc_error *error) {
    const statistics *self = learner->statistics;
    size_t constants = 0;
    for (size_t element = 0; element < self->width; element++)
        FC_TRY(finish_element(learner, element, &constants, error));
    learner->gist = (fc_gist){"number", self->width};
    fc_learner_tell_of(learner, "center");
    fc_learner_tell_of(learner, "scale");
    fc_learner_tell_of(learner, "fill");
    const char *outcome = options_of(learner->column)->fit_method != FC_SCALE_UNFITTED
                              ? ", which gives a \"scale\" of 1"
                              : "";
    if (constants > 0 && self->width == 1)
        fc_learner_warn(learner, "it is constant%s", outcome);
    else if (constants > 0)
        fc_learner_warn(learner, "it is constant in %zu of its %zu elements%s", constants,
                        self->width, outcome);
    return FC_OK;
}

static void release(fc_learner *learner) {
    statistics *self = learner->statistics;
    for (size_t element = 0; self->quantiles != NULL && element < self->width; element++)
        fc_quantiles_free(&self->quantiles[element]);
    free(self->quantiles);
    free(self->moments);
    *self = (statistics){0};
}

const fc_learner_type FC_NUMERIC_LEARNER = {
    .fills = fills,
    .size = sizeof(statistics),
    .start = start,
    .gather = fc_numeric_unscaled,
    .add = add,
    .save = save,
    .merge = merge,
    .finish = finish,
    .release = release,
};
