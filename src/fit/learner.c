#include "fit/learner.h"

#include "base/c_locale.h"
#include "base/digits.h"
#include "fit/quantiles.h"

static const fc_learner_type *const TYPES[] = {&FC_NUMERIC_LEARNER, &FC_BUCKETIZED_LEARNER,
                                               &FC_VOCABULARY_LEARNER};

const fc_learner_type *fc_learner_type_of(const fc_column *column) {
    /* By name, which a stand-in keeps. */
    for (size_t i = 0; i < FC_COUNT(TYPES); i++)
        if (TYPES[i]->type->name == column->type->name)
            return TYPES[i];
    return NULL;
}

const fc_column *fc_fit_owner(const fc_column *column) {
    const fc_learner_type *type = fc_learner_type_of(column);
    if (type == NULL)
        return NULL;
    const fc_column *owner = type->owner != NULL ? type->owner(column) : column;
    return cJSON_GetObjectItemCaseSensitive(owner->declaration, "fit") != NULL ? owner : NULL;
}

bool fc_column_learns(const fc_column *column) {
    const fc_column *owner = fc_fit_owner(column);
    return owner != NULL && (owner->awaits_fit || fc_learner_type_of(owner)->extends);
}

bool fc_has_fitted_member(const cJSON *declaration) {
    for (size_t i = 0; i < FC_COUNT(TYPES); i++)
        for (const char *const *name = TYPES[i]->members; *name != NULL; name++)
            if (cJSON_GetObjectItemCaseSensitive(declaration, *name) != NULL)
                return true;
    return false;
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

fc_status fc_learner_fail_empty(const fc_learner *learner, const char *part, fc_error *error) {
    return fc_fail(error, FC_BAD_DATA,
                   "column %s has no values%s to learn from; fit on rows that have some, or state "
                   "its parameters in place of \"fit\"",
                   FC_NAME(learner->column->name), part);
}

cJSON *fc_json_of_key(fc_kind kind, uint64_t key) {
    if (kind == FC_KIND_INT64)
        return fc_json_integer(fc_integer_of_key(key));
    double number = fc_number_of_key(kind, key);
    if (kind == FC_KIND_FLOAT32) {
        /* A spec's numbers are read as doubles first, which very rarely changes the rounding. */
        char digits[FC_DIGITS_BYTES];
        double shorter = 0;
        size_t size = (size_t)(fc_print_float32(digits, (float)number) - digits);
        if (fc_read_float64(digits, size, &shorter) == FC_DIGITS_OK && (float)shorter == number)
            number = shorter;
    }
    return cJSON_CreateNumber(number);
}
