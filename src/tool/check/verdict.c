#include "tool/check/verdict.h"

#include <inttypes.h>
#include <math.h>

#include "base/figures.h"

/* Without a gate, this much drift is what a reader would take for a change. */
#define NOTABLE_DRIFT 0.2

typedef struct {
    fc_data_summary *summary;
    const fc_limits *limits;
    fc_json_document *document;
} judge;

static const fc_limits *limits_of(const judge *self, const fc_rates *rates) {
    return &self->limits[rates->subject->index];
}

static void judge_missing(const judge *self, fc_rates *rates) {
    const double rate = fc_missing_rate(rates), limit = limits_of(self, rates)->of[FC_MISSING_GATE];
    fc_object object = fc_node_object(rates->subject, self->document);
    if ((rates->fails[FC_MISSING_GATE] = rate > limit))
        fc_object_fault(&object, NULL, "too-many-missing",
                        "%" PRIu64 " of %" PRIu64 " values (%.4g%%) are missing, over the %g%% of "
                        "%s; find out why %s lacks %s, or raise the limit",
                        rates->missing, rates->values, 100 * rate, 100 * limit,
                        FC_SETTINGS.max_missing, FC_NAME(self->summary->file),
                        FC_NAME(object.name));
}

static void judge_unknown(const judge *self, fc_rates *rates) {
    const double rate = fc_unknown_rate(rates), limit = limits_of(self, rates)->of[FC_OOV_GATE];
    fc_object object = fc_node_object(rates->subject, self->document);
    if ((rates->fails[FC_OOV_GATE] = rate > limit))
        fc_object_fault(&object, NULL, "too-many-unknown",
                        "%" PRIu64 " of %" PRIu64 " values (%.4g%%) are unknown, over the %g%% of "
                        "%s; check the letter case and spaces of %s%s in %s, or add the new "
                        "values",
                        rates->unknown, rates->looked_up, 100 * rate, 100 * limit,
                        FC_SETTINGS.max_oov, fc_is_join(rates->subject) ? "the key of " : "",
                        FC_NAME(object.name), FC_NAME(self->summary->file));
}

static void judge_drift(const judge *self, fc_rates *rates) {
    const fc_drift *drift = &rates->drift;
    const double limit = limits_of(self, rates)->of[FC_DRIFT_GATE];
    fc_object object = fc_node_object(rates->subject, self->document);
    if ((rates->fails[FC_DRIFT_GATE] = drift->index > limit && fc_is_beyond_chance(drift)))
        fc_object_fault(
            &object, NULL, "drift",
            "its drift is %s, over the %g of %s: %s; find out what happened to %s in "
            "%s, or if that is meant, make a new baseline",
            FC_ROUNDED(drift->index, FC_MAX(fc_digits_to_tell(drift->index, limit) - 1, 3)), limit,
            FC_SETTINGS.max_drift, drift->moves, FC_NAME(object.name),
            FC_NAME(self->summary->file));
}

static void report_not_compared(const judge *self, fc_rates *rates) {
    const fc_limits *limits = limits_of(self, rates);
    fc_object object = fc_node_object(rates->subject, self->document);
    if (isinf(limits->of[FC_DRIFT_GATE]))
        return;
    fc_error said;
    fc_error_set(&said, FC_OK,
                 "%s, so its drift is not known; make the baseline anew with this spec, or give "
                 "%s a %s of inf",
                 fc_standing_text(rates->standing), FC_NAME(object.name), FC_SETTINGS.max_drift);
    if ((rates->fails[FC_DRIFT_GATE] = fc_is_gated(limits, FC_DRIFT_GATE)))
        fc_object_fault(&object, NULL, "not-compared", FC_CAUSE,
                        FC_CAUSE_ARGS(said.message, said.cause_size));
    else
        fc_object_warn(&object, NULL, "not-compared", FC_CAUSE,
                       FC_CAUSE_ARGS(said.message, said.cause_size));
}

/* Whether a drift that matters could hide in the column. */
static bool is_in_doubt(const judge *self, const fc_rates *rates) {
    const double limit = limits_of(self, rates)->of[FC_DRIFT_GATE];
    return rates->standing == FC_COMPARED && !fc_is_beyond_chance(&rates->drift) &&
           rates->drift.bound > (isnan(limit) ? NOTABLE_DRIFT : limit);
}

static void report_too_few(const judge *self) {
    const fc_data_summary *summary = self->summary;
    const fc_rates *worst = NULL;
    size_t count = 0;
    for (const fc_rates *at = summary->rates; at < summary->rates + summary->rate_count; at++) {
        if (!is_in_doubt(self, at))
            continue;
        worst = worst == NULL || at->drift.bound > worst->drift.bound ? at : worst;
        count++;
    }
    if (worst == NULL)
        return;
    fc_error message;
    fc_error_set(
        &message, FC_OK,
        "too few rows to tell in %zu column%s: with %s here and %s in the baseline, chance "
        "alone can give %s a drift of %s, and only more than that counts",
        count, fc_plural(count), FC_GROUPED(summary->rows), FC_GROUPED(summary->baseline->rows),
        FC_NAME(worst->subject->name), FC_ROUNDED(worst->drift.bound, 2));
    fc_json_report(self->document, NULL,
                   (fc_diagnostic){true, "too-few-rows", summary->file, .message = message.message,
                                   "compare more rows, or allow more drift"});
}

/* A gate with nothing to measure must not pass. */
static void report_no_rows(const judge *self) {
    bool has_gates = false;
    for (size_t i = 0; i < self->summary->rate_count; i++)
        for (fc_gate_kind kind = 0; kind < FC_GATE_KINDS; kind++)
            has_gates |= fc_is_gated(limits_of(self, &self->summary->rates[i]), kind);
    fc_error hint;
    fc_error_set(&hint, FC_OK, "give %s a file that has some", FC_SETTINGS.data);
    fc_json_report(self->document, NULL,
                   (fc_diagnostic){!has_gates, "no-rows", self->summary->file,
                                   .message = "the file has no data rows", hint.message});
}

void fc_judge_rates(fc_data_summary *summary, const fc_limits *limits, fc_json_document *document) {
    const judge self = {summary, limits, document};
    if (summary->rows == 0 && summary->bad_rows == 0)
        report_no_rows(&self);
    for (fc_rates *rates = summary->rates; rates < summary->rates + summary->rate_count; rates++) {
        judge_missing(&self, rates);
        judge_unknown(&self, rates);
        if (rates->standing == FC_COMPARED)
            judge_drift(&self, rates);
        else if (rates->standing != FC_NOT_ASKED)
            report_not_compared(&self, rates);
    }
    report_too_few(&self);
}

void fc_judge_unfitted(const fc_node *column, const fc_limits *limits, fc_json_document *document) {
    const fc_limits *own = &limits[column->index];
    const fc_gate_kind kind =
        column->has_unknowns && fc_is_gated(own, FC_OOV_GATE) ? FC_OOV_GATE : FC_DRIFT_GATE;
    fc_object object = fc_node_object(column, document);
    if (fc_is_gated(own, kind) && (kind == FC_OOV_GATE || fc_id_source(column) == column))
        fc_object_fault(&object, NULL, "awaits-fit",
                        "it awaits a fit, so %s has nothing to measure; check the spec that "
                        "featcol fit writes",
                        fc_gate_name(kind));
}
