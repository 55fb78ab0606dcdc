/* Typed values on their way into a field. Each gives what its text would in a quoted CSV cell. In a
 * string field it becomes that text. In any other, a number or a time is not printed to be parsed
 * again: it passes the textual steps as a placeholder, and is converted at the end. */
#pragma once

#include "model/field/field.h"

#define FC_NESTED_WRONGLY                                                                          \
    "holds lists that are not as the field's \"shape\" says; state that, or flatten them"

/* Where a row's items go. Those beyond `room` are only counted. */
typedef struct {
    fc_text *texts;
    const featcol_value **values; /* NULL, or for each placeholder what it stands for */
    size_t room;
} fc_item_room;

/* One of the field's typed cells, for each row. */
static inline const featcol_value *fc_typed_of(const fc_field *field, size_t cell,
                                               const fc_batch *batch) {
    return batch->typed[batch->slots.of_cells[field->node.cells[cell]]];
}

/* Stores the texts of one of the field's cells, and what they stand for, `stride` apart. A missing
 * cell is empty, and a list of several items is a placeholder. A refusal shows in the arena. */
void fc_typed_cells(const fc_field *field, size_t cell, fc_batch *batch, fc_item_room into,
                    size_t stride);
/* Whether a field that has lists cuts the value's text, rather than take its items. */
static inline bool fc_typed_is_cut(const fc_field *field, const featcol_value *value) {
    return value->kind == FEATCOL_IS_TEXT ||
           (value->kind != FEATCOL_IS_LIST && (fc_field_cuts_bytes(field) || field->is_printed));
}
/* Counts the items of a list, or of a lone value, and stores them. */
size_t fc_typed_items(const fc_field *field, fc_batch *batch, size_t row, fc_item_room into);
/* What a value that was a placeholder gives, after `map`. Returns NULL, or as fc_parse_item. */
const char *fc_typed_number(const fc_field *field, const featcol_value *value, fc_batch *batch,
                            fc_item *item);
/* Whether the field does nothing to a number, or to a word of ASCII without blanks around it. */
static inline bool fc_takes_values_as_they_are(const fc_field *field) {
    return !field->is_split && field->from_count == 1 && field->na_values->count == 0 &&
           field->map.count == 0 &&
           (field->node.kind != FC_KIND_TEXT || (!field->lower && field->default_count == 0));
}
/* The quick way for the usual field and the usual values: texts that need no care, in a string
 * field, and else numbers and nulls. If it returns false, it has changed nothing but the arena. */
bool fc_typed_usual_value(const fc_field *field, fc_batch *batch, fc_value *value);
/* A still quicker way for such a field, from the `numbers` of a frame. Likewise if it fails. */
static inline bool fc_may_take_numbers(const fc_node *node) {
    const fc_field *field = fc_field_of(node);
    return fc_is_field(node) && node->kind != FC_KIND_TEXT && field->join == NULL &&
           !field->is_time && field->base == 10 && fc_takes_values_as_they_are(field);
}
bool fc_value_of_numbers(const fc_field *field, const fc_value *given, fc_batch *batch,
                         fc_value *value);
/* NULL, or why a value that is no text and not missing, and is spelt so, cannot be a word. */
const char *fc_why_no_word(const featcol_value *value, fc_text text);
/* The value as a message shows it. */
fc_text fc_typed_show(const featcol_value *value, fc_batch *batch);
