/* All that `check` knows of each column type, in one table. A column whose type has no row there
 * is an error, never a pass. */
#ifndef FEATCOL_TOOL_CHECK_TYPES_H
#define FEATCOL_TOOL_CHECK_TYPES_H

#include "spec/plan.h"
#include "tool/check/facts.h"

typedef struct {
    bool always_has_id;     /* so an `ids` output never pads it */
    bool has_unknowns;      /* a value can be outside its vocabulary or range */
    bool missing_is_a_word; /* so a missing value can be unknown too */
    bool is_hashed;         /* different values can share an id by chance */
    /* The column whose words or table it takes; NULL if it has its own. */
    const fc_column *lender;
    bool joins_lender; /* it needs that column, and its values count in that one's fit */
} fc_column_traits;

typedef struct {
    const fc_column_type *type;
    /* It gives the same slots as its source would in its place. */
    bool is_transparent;
    /* Each of the rest is optional. */
    /* Adds every fact, but for its inputs, that its values depend on. */
    void (*state)(const fc_column *column, const fc_part_meaning *lender, fc_part_meaning *part);
    fc_column_traits (*traits)(const fc_column *column);
    /* Marks the columns that it names, but that are not among its inputs once it is bound. */
    void (*name_others)(const fc_column *column, const fc_plan *plan, bool *is_named);
    void (*warn)(const fc_column *column, fc_object *object, fc_arena *arena);
    /* For a hashed column: beside each of its ids, a wide hash of the value that gave it, or
     * FC_NO_ID if it is not one to count. NULL if the batch's arena gives no memory. */
    const int64_t *(*fingerprints)(const fc_column *column, fc_batch *batch);
} fc_type_rules;

/* NULL if the table has no row for the column's type. */
const fc_type_rules *fc_rules_of(const fc_column *column);
fc_column_traits fc_traits_of(const fc_column *column);

/* The column's place in `plan->columns`. */
static inline size_t fc_column_place(const fc_plan *plan, const fc_column *column) {
    return (size_t)fc_words_find(&plan->column_names, fc_text_of(column->name));
}

static inline size_t fc_field_place(const fc_plan *plan, const fc_field *field) {
    return (size_t)fc_words_find(&plan->field_names, fc_text_of(field->name));
}

#endif
