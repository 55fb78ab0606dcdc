#pragma once

#include "model/column/column.h"
#include "model/expr/expr.h"
#include "model/node/learner.h"

typedef enum { FC_FILL_NONE, FC_FILL_NUMBER, FC_FILL_NAN } fc_fill_kind;
typedef enum { FC_SCALE_ZSCORE, FC_SCALE_MINMAX, FC_SCALE_UNFITTED } fc_scale_method;
typedef enum { FC_FILL_MEAN, FC_FILL_MEDIAN, FC_FILL_UNFITTED } fc_fill_method;

/* One number for all elements, one for each, or none. */
typedef struct {
    double *numbers;
    size_t count;
} fc_per_element;

typedef struct {
    fc_expr expr;    /* empty if the value is the input's */
    fc_node *source; /* the `column`, if it has one */
    fc_fill_kind fill_kind;
    fc_per_element fill;
    int64_t whole_fill; /* the same without rounding, for a column that stays int64 */
    fc_per_element center;
    fc_per_element scale;
    fc_scale_method fit_method;
    fc_fill_method fit_fill;
} fc_numeric_options;

extern const fc_learner_type FC_NUMERIC_LEARNER;

/* The column's numbers before `fill`, `center` and `scale`. */
fc_kernel fc_numeric_unscaled;
