#include "model/field/typed.h"

#include "model/field/signs.h"

/* No spec can hold a NUL byte, so this is in no `na_values` or `map`. */
static const char NULS[1 + FC_SLACK];
static const fc_text PLACEHOLDER = {NULS, 1};
static const fc_text MISSING = {NULS, 0};

/* The row that is being read. */
typedef struct {
    const fc_field *field;
    fc_batch *batch;
    size_t row;
} reading;

fc_text fc_typed_show(const featcol_value *value, fc_batch *batch) {
    enum { ENOUGH = 100 };
    fc_text text = fc_spell(value, ENOUGH, batch->arena);
    return text.data != NULL ? text : MISSING;
}

__attribute__((cold)) static fc_text reject(const reading *at, const featcol_value *value,
                                            const char *reason) {
    fc_batch_reject(at->batch, at->row, "bad-cell", "field %s: %s " FC_CAUSE,
                    FC_NAME(at->field->node.name), FC_QUOTE(fc_typed_show(value, at->batch)),
                    FC_REASON_ARGS(reason));
    return MISSING;
}

/* A copy, since kernels read past a text's end, and the caller's buffer may end there. */
static inline fc_text copy_text(const reading *at, fc_text text) {
    if (text.size > FC_MAX_RECORD_BYTES) {
        fc_batch_reject(at->batch, at->row, "limit", "field %s: %s is over the limit of 16 MiB",
                        FC_NAME(at->field->node.name), FC_QUOTE(text));
        return MISSING;
    }
    char *copy = fc_batch_alloc(at->batch, text.size, 1);
    if (copy == NULL)
        return MISSING;
    if (!fc_copy_is_ascii(copy, text) && at->field->node.kind == FC_KIND_TEXT &&
        at->field->dialect->check_utf8 && !fc_text_is_utf8(text))
        fc_batch_reject(at->batch, at->row, "bad-encoding",
                        "field %s: %s is not valid UTF-8; decode it, or set \"encoding\" to "
                        "\"bytes\" in \"input\"",
                        FC_NAME(at->field->node.name), FC_QUOTE(text));
    return (fc_text){copy, text.size};
}

const char *fc_why_no_word(const featcol_value *value, fc_text text) {
    static const char FRACTION[] = "has a fraction, and the field is a string; pass it as text, or "
                                   "give the field a \"dtype\" of numbers";
    if (value->kind == FEATCOL_IS_TIME)
        return "is a time, and the field is a string; set its \"dtype\" to \"time\", or pass text";
    if (value->kind == FEATCOL_IS_DECIMAL)
        return memchr(text.data, '.', text.size) != NULL ? FRACTION : NULL;
    if (!fc_is_float(value) || fc_is_whole(value, &(int64_t){0}))
        return NULL;
    return value->as.number != floor(value->as.number)
               ? FRACTION
               : "is a float too large to be exact; pass an integer or text";
}

static fc_text word_of(const reading *at, const featcol_value *value, bool may_map) {
    const fc_field *field = at->field;
    int64_t key =
        may_map ? fc_find_by_value(field->map_index, &field->map, value, at->batch->arena) : -1;
    if (key >= 0)
        return fc_words_at(&field->map, (size_t)key);
    if (value->kind == FEATCOL_IS_BOOL)
        fc_note_sign(&field->node, at->batch, FC_SIGN_BOOL);
    fc_text text = fc_spell(value, 0, at->batch->arena);
    const char *fault = text.data != NULL ? fc_why_no_word(value, text) : NULL;
    return fault != NULL ? reject(at, value, fault) : text.data != NULL ? text : MISSING;
}

/* The text of a value that is no text, or else a placeholder. `is_item` unless it is yet to be cut.
 */
static fc_text stand_in_for(const reading *at, const featcol_value *value, bool is_item) {
    if (value->kind == FEATCOL_IS_NULL || fc_is_nan(value))
        return MISSING;
    if (value->kind == FEATCOL_IS_LIST)
        return reject(at, value, "is a list; give the field a \"separator\" or a \"shape\"");
    if ((unsigned)value->kind >= FEATCOL_IS_UNREADABLE) {
        fc_text why = value->kind == FEATCOL_IS_UNREADABLE ? fc_text_in(value)
                                                           : fc_text_of("is of no known kind");
        fc_batch_reject(at->batch, at->row, "bad-cell", "field %s: the value %s",
                        FC_NAME(at->field->node.name),
                        fc_text_show(why, false, (char[256]){0}, 256));
        return MISSING;
    }
    return at->field->node.kind == FC_KIND_TEXT ? word_of(at, value, is_item) : PLACEHOLDER;
}

static bool is_marked_missing(const reading *at, const featcol_value *value) {
    const fc_field *field = at->field;
    return field->na_index != NULL &&
           fc_find_by_value(field->na_index, field->na_values, value, at->batch->arena) >= 0;
}

static inline fc_text whole_text(const reading *at, fc_text text) {
    const fc_field *field = at->field;
    if (text.size > 0 && (fc_is_blank(text.data[0]) || fc_is_blank(text.data[text.size - 1])) &&
        field->node.kind == FC_KIND_TEXT && !field->is_split && field->dialect->syntax.trim)
        fc_note_sign(&field->node, at->batch, FC_SIGN_BLANKS);
    return copy_text(at, text);
}

/* A list of one item is written as that item is, so it is missing if that is. */
static const featcol_value *unwrapped(const fc_field *field, const featcol_value *value) {
    int depth = field->node.shape.is_list ? 1 : field->from_count == 1 ? field->node.shape.rank : 0;
    for (; depth > 0 && !field->is_printed && value->kind == FEATCOL_IS_LIST &&
           value->as.list.count == 1;
         depth--)
        value = value->as.list.items;
    return value;
}

/* `is_listed` if the value was the one item of a list. */
static fc_text other_cell(const reading *at, const featcol_value *value, bool is_listed) {
    const fc_field *field = at->field;
    bool has_lists = field->is_split || (field->from_count == 1 && field->node.shape.rank > 0);
    if (value->kind == FEATCOL_IS_LIST && has_lists && value->as.list.count == 0 &&
        !field->is_printed)
        return MISSING;
    if (value->kind == FEATCOL_IS_LIST && has_lists)
        return field->is_split ? PLACEHOLDER
                               : reject(at, value, "does not have the field's \"shape\"");
    if (value->kind == FEATCOL_IS_TEXT) {
        bool trims = !field->is_split && field->dialect->syntax.trim;
        return copy_text(at, trims ? fc_text_trim(fc_text_in(value)) : fc_text_in(value));
    }
    if (is_marked_missing(at, value))
        return MISSING;
    bool is_cut = field->is_split && !is_listed && fc_typed_is_cut(field, value);
    fc_text text = stand_in_for(at, value, !is_cut);
    return is_cut && text.data == NULS && text.size > 0 ? fc_typed_show(value, at->batch) : text;
}

void fc_typed_cells(const fc_field *field, size_t cell, fc_batch *batch, fc_item_room into,
                    size_t stride) {
    const featcol_value *values = fc_typed_of(field, cell, batch);
    for (reading at = {field, batch, 0}; at.row < batch->rows; at.row++) {
        const featcol_value *value = &values[at.row];
        fc_text *text = &into.texts[at.row * stride];
        bool is_listed = value->kind == FEATCOL_IS_LIST;
        if (value->kind == FEATCOL_IS_TEXT)
            *text = whole_text(&at, fc_text_in(value));
        else
            *text = other_cell(&at, value = unwrapped(field, value), is_listed);
        if (into.values != NULL)
            into.values[at.row * stride] = text->data == NULS && text->size > 0 ? value : NULL;
    }
}

typedef struct {
    reading at;
    fc_item_room into;
    size_t count;
} listing;

/* Empty items are dropped, as after a separator. But a NaN would be written "nan", which is a
 * missing number, and a null holds its place where the shape is fixed or the list is printed. */
static void add_item(listing *self, const featcol_value *value) {
    const fc_field *field = self->at.field;
    fc_text text = value->kind != FEATCOL_IS_TEXT  ? stand_in_for(&self->at, value, true)
                   : self->count < self->into.room ? copy_text(&self->at, fc_text_in(value))
                                                   : fc_text_in(value);
    if (value->kind == FEATCOL_IS_TEXT && field->dialect->syntax.trim)
        text = fc_text_trim(text);
    bool holds_place = field->node.shape.is_list && !field->is_printed
                           ? fc_is_nan(value) && field->node.kind != FC_KIND_TEXT
                           : value->kind != FEATCOL_IS_TEXT;
    if ((text.size == 0 && !holds_place) || self->count++ >= self->into.room)
        return;
    bool is_number = field->node.kind != FC_KIND_TEXT && value->kind != FEATCOL_IS_TEXT;
    self->into.texts[self->count - 1] = is_number ? PLACEHOLDER : text;
    if (self->into.values != NULL)
        self->into.values[self->count - 1] = is_number ? value : NULL;
}

static void add_items(listing *self, const featcol_value *list, int depth) {
    const fc_shape *shape = &self->at.field->node.shape;
    for (size_t i = 0; i < list->as.list.count; i++) {
        const featcol_value *item = &list->as.list.items[i];
        if (item->kind != FEATCOL_IS_LIST) {
            add_item(self, item);
        } else if (depth + 1 < shape->rank && list->as.list.count == (size_t)shape->dims[depth] &&
                   item->as.list.count == (size_t)shape->dims[depth + 1]) {
            add_items(self, item, depth + 1);
        } else {
            (void)reject(&self->at, list, FC_NESTED_WRONGLY);
            return;
        }
    }
}

size_t fc_typed_items(const fc_field *field, fc_batch *batch, size_t row, fc_item_room into) {
    const featcol_value *value = &fc_typed_of(field, 0, batch)[row];
    listing self = {{field, batch, row}, into};
    if (value->kind == FEATCOL_IS_LIST)
        add_items(&self, value, 0);
    else
        add_item(&self, value);
    return self.count;
}
