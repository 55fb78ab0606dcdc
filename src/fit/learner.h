/* A learner gathers the statistics that one column's `fit` member needs, and turns them into the
 * column's parameters. A column type that can be fitted is one file and one row of the table in
 * learner.c. */
#ifndef FEATCOL_FIT_LEARNER_H
#define FEATCOL_FIT_LEARNER_H

#include "base/stage.h"
#include "column/column.h"
#include "fit/blocks.h"
#include "json/print.h"

/* Where fitted files go. */
typedef struct {
    fc_stage *stage;
    fc_folder *folder;
} fc_fit_target;

typedef struct fc_learner fc_learner;

typedef struct {
    const fc_column_type *type;
    const char *const *members; /* those that a fit fills in or makes void; ends with NULL */
    /* Optional: whether this column's `fit` is about that one of them. Else it is about all. */
    bool (*fills)(const fc_column *column, const char *member);
    bool extends; /* --extend adds to what a fitted column has learnt, rather than keep it */
    /* Optional: the column whose statistics take this one's values. Else it is the column itself.
     */
    const fc_column *(*owner)(const fc_column *column);
    /* Optional: readies an unfitted column for its own `evaluate`; see stand_in.h. Returns whether
     * the numbers that it gives are of their final size. */
    bool (*improvise)(fc_column *column);

    size_t size; /* of its statistics, which start as zeros */
    /* `threads` is how many will most often be taking values at once. It and `take` return false
     * if memory ran out. */
    bool (*start)(fc_learner *learner, size_t threads);
    /* On any thread: adds the values that `column` reads. The batch's arena is scratch memory. */
    bool (*take)(fc_learner *learner, const fc_column *column, fc_batch *batch);
    /* Only one of `save` and `finish` is called, once. Returns false if memory ran out. */
    bool (*save)(fc_learner *learner, fc_block_writer *writer);
    void (*merge)(fc_learner *learner, fc_block_reader *reader);
    /* On any thread: adds members to `learnt`, and writes the files that they name. */
    fc_status (*finish)(fc_learner *learner, const fc_fit_target *target, fc_error *error);
    /* Safe after a failed start, and twice. */
    void (*release)(fc_learner *learner);
} fc_learner_type;

struct fc_learner {
    const fc_learner_type *type;
    const fc_column *column;
    void *statistics;
    pthread_mutex_t lock; /* for the type's own use */
    cJSON *learnt;
    /* Optional: members that give the column as many ids at less cost, for checking the spec. */
    cJSON *shortcut;
    fc_json_builder builder;
    fc_buffer warnings; /* each ends with a NUL byte */
};

extern const fc_learner_type FC_NUMERIC_LEARNER, FC_BUCKETIZED_LEARNER, FC_VOCABULARY_LEARNER;

/* NULL if columns of that type cannot be fitted. */
const fc_learner_type *fc_learner_type_of(const fc_column *column);
/* The column with the `fit` member that learns from this one's values; NULL if there is none. */
const fc_column *fc_fit_owner(const fc_column *column);
/* Whether a column is to learn from the data, in this pass or in a later one. */
bool fc_column_learns(const fc_column *column);
/* Whether a declaration has any member that a fit fills in. */
bool fc_has_fitted_member(const cJSON *declaration);

/* For the types' own use. */

void fc_learner_warn(fc_learner *learner, const char *format, ...) FC_PRINTF(2);
/* `part` is "" or names a part of the column, such as " in element 3". */
fc_status fc_learner_fail_empty(const fc_learner *learner, const char *part, fc_error *error);
/* The value of a quantile's key, in the fewest digits that read back as it in that kind. */
cJSON *fc_json_of_key(fc_kind kind, uint64_t key);

#endif
