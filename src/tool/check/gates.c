#include "tool/check/gates.h"

#include <math.h>

#include "base/digits.h"
#include "json/groups.h"

static const struct {
    size_t setting;
    double highest; /* which lets all pass */
    const char *range;
    const char *lack; /* of a node that it cannot measure */
} KINDS[FC_GATE_KINDS] = {
    {FC_SETTING_max_missing, 1, "from 0 to 1, such as 0.05 for 5%", "rate of missing values"},
    {FC_SETTING_max_oov, 1, "from 0 to 1, such as 0.05 for 5%", "rate of unknown values"},
    {FC_SETTING_max_drift, INFINITY, "0 or more, such as 0.2", "drift"},
};

size_t fc_gate_setting(fc_gate_kind kind) {
    return KINDS[kind].setting;
}

bool fc_is_gated(const fc_limits *limits, fc_gate_kind kind) {
    return limits->of[kind] < KINDS[kind].highest;
}

fc_status fc_read_gate(fc_gate_kind kind, fc_text spelling, fc_arena *arena, fc_gates *gates,
                       fc_error *error) {
    const char *sign = memrchr(spelling.data, '=', spelling.size);
    const size_t name_size = sign != NULL ? (size_t)(sign - spelling.data) : 0;
    const fc_text number = fc_text_trim(fc_text_after(spelling, name_size + (sign != NULL)));
    fc_gate gate = {sign != NULL ? fc_arena_copy(arena, (fc_text){spelling.data, name_size}) : NULL,
                    INFINITY};
    const bool is_number = FC_SPELLS(number, "inf") ||
                           fc_read_float64(number.data, number.size, &gate.limit) == FC_DIGITS_OK;
    if (!is_number || !(gate.limit >= 0 && gate.limit <= KINDS[kind].highest))
        return fc_fail(error, FC_BAD_USAGE, "%s must be %s, not %s", fc_gate_name(kind),
                       KINDS[kind].range, FC_QUOTE(spelling));
    return FC_APPEND(arena, gates->gates[kind], gates->counts[kind], gate) && !arena->out_of_memory
               ? FC_OK
               : fc_fail_memory(error);
}

/* One gate on its way to the nodes. */
typedef struct {
    const fc_program *program;
    const bool *has_own_rates;
    fc_limits *limits;
    fc_gate_kind kind;
    double limit;
} placing;

static bool is_read(const placing *self, const fc_node *node) {
    return node != NULL && fc_slot_of(self->program, node) != FC_NO_SLOT;
}

static bool has_rate(const placing *self, const fc_node *node) {
    if (self->kind == FC_OOV_GATE)
        return node->has_unknowns;
    return fc_is_column(node) ||
           (self->kind == FC_MISSING_GATE && fc_is_field(node) && self->has_own_rates[node->index]);
}

enum { NAMESAKES = 3 };

static bool find_namesakes(const fc_model *model, const char *name,
                           const fc_node *found[NAMESAKES]) {
    const int64_t join = fc_words_find(&model->join_names, fc_text_of(name));
    const fc_node *column = fc_model_column(model, name);
    found[0] = column != NULL ? fc_id_source(column) : NULL;
    found[1] = join >= 0 ? model->joins[join] : NULL;
    found[2] = fc_model_field(model, name);
    return found[0] != NULL || found[1] != NULL || found[2] != NULL;
}

static fc_status fail_unknown(const placing *self, const char *name, fc_error *error) {
    const fc_model *model = self->program->model;
    fc_nearest nearest = {fc_text_of(name)};
    for (size_t i = 0; i < model->column_count; i++)
        fc_nearest_offer(&nearest, fc_text_of(model->columns[i]->name));
    return fc_fail(error, FC_BAD_USAGE, "%s names %s, which is no column of %s; %s",
                   fc_gate_name(self->kind), FC_NAME(name), FC_PATH(model->document.file),
                   FC_SUGGEST(&nearest));
}

static fc_status place_name(const placing *self, const char *name, fc_error *error) {
    const fc_node *found[NAMESAKES];
    if (!find_namesakes(self->program->model, name, found))
        return fail_unknown(self, name, error);
    const fc_node *first = NULL;
    for (size_t i = 0; i < NAMESAKES; i++) {
        if (is_read(self, found[i]) && has_rate(self, found[i])) {
            self->limits[found[i]->index].of[self->kind] = self->limit;
            return FC_OK;
        }
        first = first != NULL ? first : found[i];
    }
    if (first == NULL || !is_read(self, first))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s names %s, which none of the checked outputs reads; leave it out",
                       fc_gate_name(self->kind), FC_NAME(name));
    return fc_fail(error, FC_BAD_USAGE, "%s names %s, but the %s %s has no %s; %s",
                   fc_gate_name(self->kind), FC_NAME(name), fc_node_noun(first),
                   FC_NAME(first->name), KINDS[self->kind].lack,
                   fc_is_column(first) ? "leave it out" : "name a column that reads it");
}

/* A name may itself hold a comma or a brace. */
static fc_status place_names(const placing *self, const char *names, fc_arena *arena,
                             fc_error *error) {
    if (find_namesakes(self->program->model, names, (const fc_node *[NAMESAKES]){0}))
        return place_name(self, names, error);
    fc_expansion list = {0};
    FC_TRY(fc_expand_setting(fc_gate_name(self->kind), names, arena, &list, error));
    for (size_t i = 0; i < list.count; i++)
        FC_TRY(place_name(self, list.items[i].name, error));
    return FC_OK;
}

/* A field counts the missing values that its readers never see, so unless it has a gate of its own,
 * it takes the strictest of theirs. */
static void pass_to_fields(const fc_program *program, double general, fc_limits *limits,
                           double *strictest) {
    for (size_t i = 0; i < program->model->node_count; i++)
        strictest[i] = NAN;
    for (size_t slot = 0; slot < program->step_count; slot++) {
        const fc_node *reader = program->steps[slot];
        const double own = limits[fc_id_source(reader)->index].of[FC_MISSING_GATE];
        for (size_t i = 0; !fc_is_field(reader) && i < reader->input_count; i++) {
            double *least = &strictest[reader->inputs[i]->index];
            *least = fmin(*least, isnan(own) ? general : own);
        }
    }
    for (size_t slot = 0; slot < program->step_count; slot++) {
        const size_t index = program->steps[slot]->index;
        if (fc_is_field(program->steps[slot]) && isnan(limits[index].of[FC_MISSING_GATE]))
            limits[index].of[FC_MISSING_GATE] = strictest[index];
    }
}

static fc_status place_kind(placing self, const fc_gate *gates, size_t count, fc_arena *arena,
                            fc_error *error) {
    const size_t nodes = self.program->model->node_count;
    double general = NAN;
    for (size_t i = 0; i < nodes; i++)
        self.limits[i].of[self.kind] = NAN;
    for (size_t i = 0; i < count; i++) {
        self.limit = gates[i].limit;
        if (gates[i].names != NULL)
            FC_TRY(place_names(&self, gates[i].names, arena, error));
        else
            general = self.limit;
    }
    if (self.kind == FC_MISSING_GATE) {
        double *strictest = fc_arena_alloc(arena, nodes, sizeof *strictest);
        if (strictest == NULL)
            return fc_fail_memory(error);
        pass_to_fields(self.program, general, self.limits, strictest);
    }
    for (size_t i = 0; i < nodes; i++)
        if (isnan(self.limits[i].of[self.kind]))
            self.limits[i].of[self.kind] = general;
    return FC_OK;
}

fc_status fc_place_gates(const fc_gates *gates, const fc_program *program,
                         const bool *has_own_rates, fc_arena *arena, fc_limits **limits,
                         fc_error *error) {
    if ((*limits = fc_arena_alloc(arena, program->model->node_count, sizeof **limits)) == NULL)
        return fc_fail_memory(error);
    for (fc_gate_kind kind = 0; kind < FC_GATE_KINDS; kind++)
        FC_TRY(place_kind((placing){program, has_own_rates, *limits, kind}, gates->gates[kind],
                          gates->counts[kind], arena, error));
    return FC_OK;
}
