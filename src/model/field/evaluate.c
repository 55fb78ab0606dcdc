/* A field's items to its value: map, parse, default. */

#include "model/field/coded.h"
#include "model/field/items.h"
#include "model/field/joined.h"
#include "model/field/parse.h"
#include "model/field/signs.h"
#include "model/field/typed.h"
#include "model/field/usual.h"

/* What stands for a missing item; NULL if nothing does. */
static const fc_item *default_for(const fc_field *field, const fc_batch *batch,
                                  const fc_items *items, size_t item) {
    if (field->default_count <= 1)
        return field->default_count > 0 ? field->defaults : NULL;
    size_t row = fc_value_row_of(&items->value, batch->rows, item);
    /* A list's several defaults stand for the whole list, not for an item that it lacks. */
    if (field->node.shape.is_list && !items->lacks_list[row])
        return NULL;
    return &field->defaults[item - fc_value_start(&items->value, row)];
}

/* For each item, its place in the map, or -1. */
static int64_t *look_up(const fc_field *field, fc_batch *batch, const fc_value *items) {
    int64_t *places = fc_batch_alloc(batch, items->count, sizeof *places);
    if (places != NULL)
        fc_words_find_all(&field->map, items->texts, items->count, places);
    return places;
}

static bool evaluate_texts(const fc_field *field, fc_batch *batch, const fc_items *read,
                           fc_value *value) {
    const fc_value *items = &read->value;
    *value = *items;
    if (field->map.count == 0 && field->default_count == 0)
        return true;
    const int64_t *places = look_up(field, batch, items);
    fc_text *texts = fc_batch_alloc(batch, items->count, sizeof *texts);
    if (places == NULL || texts == NULL)
        return false;
    for (size_t i = 0; i < items->count; i++) {
        bool is_mapped = places[i] >= 0 && items->texts[i].size > 0;
        texts[i] = is_mapped ? field->map_values[places[i]].text : items->texts[i];
        const fc_item *fallback = texts[i].size == 0 ? default_for(field, batch, read, i) : NULL;
        if (fallback != NULL)
            texts[i] = fallback->text;
    }
    value->texts = texts;
    return true;
}

/* One field's numbers in the making. */
typedef struct {
    const fc_field *field;
    fc_batch *batch;
    const fc_items *read;
    const fc_value *items;       /* its value */
    const featcol_value **typed; /* as in fc_items */
    const int64_t *places;       /* NULL without a map */
    void *numbers;
    uint8_t *missing;
} parsing;

__attribute__((cold)) static void reject(const parsing *self, size_t item, const char *fault) {
    const fc_field *field = self->field;
    bool is_typed = self->typed != NULL && self->typed[item] != NULL;
    fc_text text =
        is_typed ? fc_typed_show(self->typed[item], self->batch) : self->items->texts[item];
    bool names_cell = fc_text_equal_ignoring_case(text, field->from[item % field->from_count]);
    if (names_cell && !field->dialect->header && self->typed == NULL)
        fault = "is not a number but the cell's name; set \"header\": true";
    fc_batch_reject_item(self->batch, self->items, item, "bad-cell", "field %s: %s " FC_CAUSE,
                         FC_NAME(field->node.name), FC_QUOTE(text), FC_REASON_ARGS(fault));
}

static void parse_slowly(const parsing *self, size_t i) {
    const fc_field *field = self->field;
    fc_text text = self->items->texts[i];
    fc_item item = {.is_missing = true};
    const char *fault = NULL;
    if (text.size > 0 && self->typed != NULL && self->typed[i] != NULL)
        fault = fc_typed_number(field, self->typed[i], self->batch, &item);
    else if (text.size > 0 && self->places != NULL && self->places[i] >= 0)
        item = field->map_values[self->places[i]];
    else if (text.size > 0)
        fault = fc_parse_counted(field, text, self->batch, &item);
    if (fault != NULL)
        reject(self, i, fault);
    const fc_item *fallback =
        item.is_missing ? default_for(field, self->batch, self->read, i) : NULL;
    if (fallback != NULL)
        item = *fallback;
    self->missing[i] = item.is_missing;
    fc_store_number(field->node.kind, self->numbers, i, &item);
}

static void parse_quickly(const parsing *self) {
    const size_t size = fc_kind_size(self->field->node.kind);
    for (size_t done = 0, count = self->items->count; done < count; done += FC_USUAL_ITEMS) {
        const fc_numbers made = {self->items->texts + done, FC_MIN(count - done, FC_USUAL_ITEMS),
                                 (char *)self->numbers + done * size, self->missing + done};
        uint32_t others[FC_USUAL_ITEMS];
        size_t other_count = fc_parse_usual(self->field, self->batch->simd, &made, others);
        for (size_t i = 0; i < other_count; i++)
            parse_slowly(self, done + others[i]);
    }
}

static bool evaluate_numbers(const fc_field *field, fc_batch *batch, const fc_items *read,
                             fc_value *value) {
    const fc_value *items = &read->value;
    parsing self = {field, batch, read, items, read->typed};
    self.numbers = fc_batch_alloc(batch, items->count, fc_kind_size(field->node.kind));
    self.missing = fc_batch_alloc(batch, items->count, 1);
    if (self.numbers == NULL || self.missing == NULL ||
        (field->map.count > 0 && (self.places = look_up(field, batch, items)) == NULL))
        return false;
    if (field->map.count > 0 || field->default_count > 1 || field->base == 16 || field->is_time ||
        (self.typed != NULL && items->count > 0 && self.typed[0] != NULL))
        for (size_t i = 0; i < items->count; i++)
            parse_slowly(&self, i);
    else
        parse_quickly(&self);
    *value = fc_value_like(items, field->node.kind, self.numbers);
    value->missing = memchr(self.missing, 1, items->count) != NULL ? self.missing : NULL;
    return true;
}

static bool evaluate(const fc_field *field, fc_batch *batch, fc_value *value) {
    if (field->join != NULL)
        return fc_joined_value(field, batch, value);
    if (batch->typed != NULL && fc_typed_usual_value(field, batch, value))
        return true;
    fc_items items;
    return fc_field_items(field, batch, &items) &&
           (field->node.kind == FC_KIND_TEXT ? evaluate_texts(field, batch, &items, value)
                                             : evaluate_numbers(field, batch, &items, value));
}

bool fc_field_evaluate(const fc_node *node, fc_batch *batch, fc_value *value) {
    if (fc_coded_of(node, batch) != NULL)
        return fc_words_of_entries(node, batch, value);
    if (!evaluate(fc_field_of(node), batch, value))
        return false;
    if (fc_gives_words(node) && fc_field_of(node)->join == NULL) /* that has looked itself */
        fc_look_for_signs(fc_field_of(node), batch, value);
    return true;
}

bool fc_field_without_default(const fc_field *field, fc_batch *batch, fc_value *value) {
    fc_field bare = *field;
    bare.default_count = 0;
    bare.node.options = &bare;
    *value = *fc_value_of(&field->node, batch);
    return field->default_count == 0 || evaluate(&bare, batch, value);
}
