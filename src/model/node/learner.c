#include "model/node/learner.h"

#include <math.h>

#include "base/c_locale.h"
#include "base/figures.h"
#include "stats/quantiles.h"

const fc_node *fc_fit_owner(const fc_node *column) {
    while (column->joins_lender)
        column = column->lender;
    return column->type->learner != NULL && fc_json_member(column->declaration, "fit") != NULL
               ? column
               : NULL;
}

bool fc_column_learns(const fc_node *column) {
    const fc_node *owner = fc_fit_owner(column);
    return owner != NULL &&
           (owner->awaits_fit || (owner->type->learner->extends && !owner->is_counted));
}

const fc_node *fc_unfitted_source(const fc_node *column) {
    const fc_node *source = column->target;
    for (size_t i = 0; i < column->input_count; i++)
        if (source == NULL || column->inputs[i]->change > source->change)
            source = column->inputs[i];
    return source != NULL && source->change != FC_SETTLED ? source : NULL;
}

fc_change fc_change_of_sources(const fc_node *column) {
    const fc_node *source = fc_unfitted_source(column);
    return source != NULL ? source->change : FC_SETTLED;
}

void fc_foresee_fit(fc_node *column) {
    const fc_change own = !fc_column_learns(column)          ? FC_SETTLED
                          : fc_fit_owner(column)->awaits_fit ? FC_TO_BE_FITTED
                                                             : FC_TO_BE_EXTENDED;
    column->change = FC_MAX(own, fc_change_of_sources(column));
    /* What reads it may be behind, so an unfinished spec does not run, and no table need fit it. */
    column->is_provisional |= column->is_counted;
    const bool is_unprepared = column->is_provisional && column->type->prepare != NULL;
    column->needs_stand_in =
        column->type->stand_in != NULL && (column->change != FC_SETTLED || is_unprepared);
}

void fc_learner_warn(fc_learner *learner, const char *format, ...) {
    char message[FC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)fc_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    fc_buffer_format(&learner->warnings, "column %s: %s%c", FC_NAME(learner->column->name), message,
                     '\0');
}

void fc_learner_tell(fc_learner *learner, const char *format, ...) {
    char *details = learner->gist.details;
    size_t size = strlen(details);
    if (size > 0 && size + sizeof ", " < sizeof learner->gist.details)
        size = (size_t)(stpcpy(details + size, ", ") - details);
    va_list arguments;
    va_start(arguments, format);
    (void)fc_vformat(details + size, sizeof learner->gist.details - size, format, arguments);
    va_end(arguments);
}

void fc_learner_tell_of(fc_learner *learner, const char *member) {
    const fc_json *learnt = fc_json_member(learner->learnt, member);
    const bool is_array = fc_json_is_array(learnt);
    double low = INFINITY, high = -INFINITY;
    for (const fc_json *at = is_array ? learnt->child : learnt; at != NULL;
         at = is_array ? at->next : NULL) {
        int64_t whole = 0;
        const bool is_long =
            fc_json_is_string(at) && fc_string_is_integer(fc_json_string(at), &whole);
        const double number = is_long ? (double)whole : fc_json_number(at);
        low = fmin(low, number);
        high = fmax(high, number);
    }
    const int digits = fc_digits_to_tell(low, high);
    if (low <= high)
        fc_learner_tell(learner, low < high ? "%s %s to %s" : "%s %s", member,
                        FC_ROUNDED(low, digits), FC_ROUNDED(high, digits));
}

fc_status fc_learner_fail_empty(const fc_learner *learner, const char *part, fc_error *error) {
    return fc_fail(error, FC_BAD_DATA,
                   "column %s has no values%s to learn from; fit on rows that have some, or state "
                   "its parameters in place of \"fit\"",
                   FC_NAME(learner->column->name), part);
}

fc_json *fc_json_of_key(fc_kind kind, uint64_t key) {
    if (kind == FC_KIND_INT64)
        return fc_json_integer(fc_integer_of_key(key));
    return fc_json_new_number(fc_short_number_of_key(kind, key));
}
