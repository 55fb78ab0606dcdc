/* Fields turn cells into typed values. */
#pragma once

#include "base/normal.h"
#include "model/field/by_value.h"
#include "model/join/join.h"

/* One item of any kind. */
typedef struct {
    bool is_missing;
    union {
        fc_text text;
        int64_t integer;
        double number; /* already rounded to the field's kind */
    };
} fc_item;

static inline void fc_store_number(fc_kind kind, void *numbers, size_t place, const fc_item *item) {
    if (kind == FC_KIND_INT64)
        ((int64_t *)numbers)[place] = item->integer;
    else if (kind == FC_KIND_FLOAT32)
        ((float *)numbers)[place] = (float)item->number;
    else
        ((double *)numbers)[place] = item->number;
}

/* A node that is its own options. The compiler sets `dialect` and `na_values` before it is read. */
typedef struct fc_field {
    fc_node node;
    const fc_dialect *dialect;
    const fc_words *na_values;
    fc_words *own_na_values; /* NULL if it has the input's */
    fc_text *from;           /* the names of its cells */
    size_t from_count;
    int64_t *places;     /* theirs in the spec's `names`, if it has those */
    const fc_join *join; /* if they are its table's; it is then the node's one input */
    size_t *table_cells; /* their numbers among those that the table keeps */
    int stated_dtype;
    const char *stated_separator;
    bool is_printed; /* its cell is a list as programs print it */
    bool is_split; /* its cell holds a list; unless printed or with a separator, only a typed one */
    fc_text separator;
    fc_normal_form normalize;
    bool lower;
    fc_words map; /* its keys */
    fc_item *map_values;
    fc_value_index *na_index, *map_index; /* NULL without words, or if no row can be typed */
    fc_item *defaults; /* one for all elements, one for each, or a list's items */
    size_t default_count;
    int64_t base;
    const char *unit; /* NULL if its numbers have none */
    bool is_time;
    const char *time_format; /* NULL for ISO 8601 */
} fc_field;

extern const fc_node_type FC_FIELD;

static inline const fc_field *fc_field_of(const fc_node *node) {
    return node->options;
}

static inline bool fc_field_states_dtype(const fc_field *field) {
    return field->stated_dtype >= 0;
}

static inline const char *fc_field_dtype(const fc_field *field) {
    return field->is_time ? "time" : FC_KIND_NAMES[field->node.kind];
}

/* What a missing item gives, in a field that has one default at most. */
static inline fc_item fc_field_fallback(const fc_field *field) {
    return field->default_count > 0 ? field->defaults[0] : (fc_item){.is_missing = true};
}

static inline bool fc_field_cuts_bytes(const fc_field *field) {
    return field->stated_separator != NULL && field->separator.size == 0;
}

/* In a printed list, an escape may spell any character. */
static inline bool fc_has_only_ascii(const fc_field *field, const fc_batch *batch) {
    return batch->is_ascii && !field->is_printed;
}

/* One of the field's cells, for each row. */
static inline const fc_text *fc_cells_of(const fc_field *field, size_t cell,
                                         const fc_batch *batch) {
    return batch->cells[batch->slots.of_cells[field->node.cells[cell]]];
}

/* For a field that has been read: its cells are the join's, and written as that table is. */
void fc_field_take_from(fc_field *field, fc_join *join, fc_arena *arena);

/* Adds an array of strings to a set. Running out of memory shows in the arena. */
void fc_read_word_list(fc_object *object, const fc_json *array, fc_words *words, fc_arena *arena);

/* The value that it would have without its default. This tells what was missing. The program
 * `keeps_cells`. */
bool fc_field_without_default(const fc_field *field, fc_batch *batch, fc_value *value) FC_CHECKED;

/* The members of FC_FIELD that have files of their own. */
fc_kernel fc_field_evaluate;
void fc_field_state(const fc_node *node, fc_part_meaning *part);
void fc_field_warn(const fc_node *node, fc_object *object, fc_arena *arena);
