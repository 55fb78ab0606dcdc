/* Fields turn cells into typed values. */
#ifndef FEATCOL_FIELD_FIELD_H
#define FEATCOL_FIELD_FIELD_H

#include "base/normal.h"
#include "base/words.h"
#include "csv/dialect.h"
#include "tensor/batch.h"
#include "json/object.h"

/* How columns read a field. Together they decide a dtype that is not stated. */
enum {
    FC_USE_PRESENCE = 1, /* only whether it is missing, or its length */
    FC_USE_NUMBER = 2,
    FC_USE_WORD = 4,
    FC_USE_INTEGER = 8,
};

/* One item of any kind. */
typedef struct {
    bool is_missing;
    union {
        fc_text text;
        int64_t integer;
        double number; /* already rounded to the field's kind */
    };
} fc_item;

typedef struct {
    const char *name;
    const cJSON *declaration; /* NULL if the field is only used */
    const cJSON *first_use;
    unsigned uses;
    bool failed; /* its faults have been reported; what reads it stays silent */

    bool has_strays;

    bool states_dtype;
    fc_kind kind;
    fc_shape shape;
    const fc_dialect *dialect;
    fc_text *from; /* the names of its cells */
    size_t from_count;
    bool is_split;
    fc_text separator;
    fc_words own_na_values;
    const fc_words *na_values;
    fc_normal_form normalize;
    bool lower;
    fc_words map; /* its keys */
    fc_item *map_values;
    bool has_default;
    fc_item *defaults; /* one for all elements, one for each, or a list's items */
    size_t default_count;
    bool is_hex;
    bool is_time;
    const char *time_format; /* NULL for ISO 8601 */

    /* Set when the plan selects it. */
    bool selected;
    size_t slot;
    size_t *cells; /* for each of `from`: its place among the plan's cells */
} fc_field;

/* Ends with NULL. */
extern const char *const FC_FIELD_MEMBERS[];

/* Reads the members that do not depend on the dtype. `object` is the declaration's, or has no node.
 * Here and below, running out of memory shows in the arena. */
void fc_field_read(fc_field *field, fc_object *object, const fc_words *na_values, fc_arena *arena);
/* Settles the dtype, now that every use is known, and reads the members that are values of it. */
void fc_field_bind(fc_field *field, fc_object *object, fc_arena *arena);
void fc_field_release(fc_field *field);

/* Adds an array of strings to a set. */
void fc_read_word_list(fc_object *object, const cJSON *array, fc_words *words, fc_arena *arena);

/* Sets the field's value in the batch. */
bool fc_field_evaluate(const fc_field *field, fc_batch *batch) FC_CHECKED;

/* The value that it would have without its default. This tells what was missing. */
bool fc_field_without_default(const fc_field *field, fc_batch *batch, fc_value *value) FC_CHECKED;

#endif
