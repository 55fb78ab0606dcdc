#include "model/field/printed.h"

#include "base/digits.h"
#include "model/field/literal.h"

static const char NOT_CLOSED[] = "is a list that is never closed; mend the cell";
static const char UNEVEN[] = "holds lists of unequal length or depth; flatten them";
static const char HOLDS_RECORDS[] =
    "holds records or tuples; write each of their members as a list of its own";

typedef struct {
    fc_printed *list;
    fc_text rest;
    char opener, closer;
    int leaf_depth;    /* the brackets around the items; 0 until one is met */
    size_t word_count; /* of the items that are no numbers; counted only if it matters */
    bool counts_words;
} reader;

static bool take(reader *self, char byte) {
    self->rest = fc_text_past_spaces(self->rest);
    bool is_there = self->rest.size > 0 && self->rest.data[0] == byte;
    self->rest = fc_text_after(self->rest, is_there);
    return is_there;
}

static bool is_null(fc_text item) {
    return item.size == 4 &&
           (memcmp(item.data, "None", 4) == 0 || memcmp(item.data, "null", 4) == 0 ||
            memcmp(item.data, "NULL", 4) == 0);
}

static bool is_elision(fc_text item) {
    return fc_text_equal(item, fc_text_of("..."));
}

static bool is_number(fc_text item) {
    item = fc_text_after(item, item.size > 1 && item.data[0] == '+');
    return fc_read_float64(item.data, item.size, &(double){0}) != FC_DIGITS_MALFORMED ||
           FC_SPELLS(item, "true", "false");
}

static void store(reader *self, fc_text item) {
    fc_printed *list = self->list;
    if (list->count++ < list->room)
        list->items[list->count - 1] = item;
}

static const char *add_bare(reader *self, fc_text item) {
    if (is_elision(item))
        return "has \"...\" where NumPy left items out; write the whole list, with tolist()";
    self->word_count += self->counts_words && !is_null(item) && !is_number(item);
    /* A nan is stored as it is, until it is known what it stands among. */
    if (item.size > 0)
        store(self, (fc_text){item.data, is_null(item) ? 0 : item.size});
    return NULL;
}

static void add_quoted(reader *self, fc_text item) {
    item = self->list->trims ? fc_text_trim(item) : item;
    self->list->has_quotes = true;
    self->word_count++;
    if (item.size > 0)
        store(self, item);
}

static bool ends_item(const reader *self, fc_text rest) {
    return rest.size == 0 || rest.data[0] == ',' || rest.data[0] == self->closer ||
           fc_is_space(rest.data[0]);
}

static fc_text take_token(const reader *self, fc_text *rest) {
    fc_text token = {rest->data, 0};
    while (!ends_item(self, fc_text_after(*rest, token.size)))
        token.size++;
    *rest = fc_text_after(*rest, token.size);
    return token;
}

/* Takes NumPy's `np.str_(` and the like off the front. */
static bool take_wrapper(fc_text *rest) {
    if (!fc_text_starts_with(*rest, fc_text_of("np.")))
        return false;
    size_t size = strlen("np.");
    while (size < rest->size && (fc_is_letter(rest->data[size]) || fc_is_digit(rest->data[size]) ||
                                 rest->data[size] == '_'))
        size++;
    bool is_call = size < rest->size && rest->data[size] == '(';
    *rest = fc_text_after(*rest, is_call ? size + 1 : 0);
    return is_call;
}

static bool begins_quoted(const reader *self, fc_text rest) {
    return self->opener == '[' && fc_begins_literal(rest);
}

/* Whether blanks part what comes before the next comma: numbers, or nulls before a quoted item. */
static bool are_spaced(const reader *self) {
    fc_text rest = self->rest;
    while (self->opener == '[' && rest.size > 0 && !begins_quoted(self, rest)) {
        fc_text token = take_token(self, &rest);
        if (token.size == 0)
            return true;
        if (!is_number(token) && !is_null(token) && !is_elision(token))
            return false;
        rest = fc_text_past_spaces(rest);
    }
    return self->opener == '[';
}

static const char *read_spaced(reader *self, int64_t *length) {
    const char *fault = NULL;
    while (fault == NULL && !ends_item(self, self->rest) && !begins_quoted(self, self->rest)) {
        fault = add_bare(self, take_token(self, &self->rest));
        self->rest = fc_text_past_spaces(self->rest);
        ++*length;
    }
    return fault;
}

static const char *read_bare(reader *self, int64_t *length) {
    fc_text after = self->rest;
    fc_text item = take_token(self, &after);
    fc_text next = fc_text_past_spaces(after);
    if (!ends_item(self, next) && are_spaced(self))
        return read_spaced(self, length);
    while (!ends_item(self, next)) {
        (void)take_token(self, &next);
        item.size = (size_t)(next.data - item.data);
        next = fc_text_past_spaces(next);
    }
    self->rest = next;
    ++*length;
    if (item.size > 0 && (item.data[0] == '{' || item.data[0] == '[' ||
                          (item.data[0] == '(' && !fc_text_holds(item, ")"))))
        return HOLDS_RECORDS;
    if (fc_text_ends_with(item, fc_text_of(")")) && take_wrapper(&item))
        item.size--;
    else if (fc_text_equal(item, fc_text_of("np.True_")) ||
             fc_text_equal(item, fc_text_of("np.False_")))
        item = (fc_text){item.data + strlen("np."), item.size - strlen("np._")};
    return add_bare(self, item);
}

static const char *read_item(reader *self, int64_t *length) {
    fc_text rest = self->rest;
    const bool is_wrapped = take_wrapper(&rest);
    if (!fc_begins_literal(rest))
        return read_bare(self, length);
    const bool may_be_text = self->opener == '{' && rest.data[0] != '"'; /* {'tis,so} */
    fc_text item;
    const char *fault = fc_take_literal(&rest, self->opener == '[', self->list->arena, &item);
    if (fault == NULL && is_wrapped && fc_text_starts_with(rest, fc_text_of(")")))
        rest = fc_text_after(rest, 1);
    if (fault == NULL && rest.size > 0 && rest.data[0] == ':')
        return HOLDS_RECORDS;
    if (fault == NULL && !ends_item(self, rest))
        fault = "has text after an item's closing quote; put a backslash before a quote within it";
    if (fault != NULL)
        return may_be_text ? read_bare(self, length) : fault;
    self->rest = rest;
    ++*length;
    add_quoted(self, item);
    return NULL;
}

/* Reads on from just after an opening bracket, which makes `depth` of them. */
static const char *read_list(reader *self, int depth) {
    fc_shape *shape = &self->list->shape;
    if (depth > FC_MAX_RANK)
        return "holds lists that are nested too deeply; flatten them";
    const bool is_first = depth > shape->rank;
    shape->rank = FC_MAX(shape->rank, depth);
    int64_t length = 0;
    while (!take(self, self->closer)) {
        const char *fault = NULL;
        if (self->rest.size == 0)
            return NOT_CLOSED;
        if (take(self, self->opener)) {
            fault = read_list(self, depth + 1);
            length++;
        } else {
            fault = read_item(self, &length);
            fault =
                fault == NULL && self->leaf_depth > 0 && self->leaf_depth != depth ? UNEVEN : fault;
            self->leaf_depth = depth;
        }
        if (fault != NULL)
            return fault;
        (void)take(self, ',');
    }
    if (is_first)
        shape->dims[depth - 1] = length;
    return shape->dims[depth - 1] == length ? NULL : UNEVEN;
}

static void blank_nans(fc_printed *list) {
    for (fc_text *item = list->items; item < list->items + FC_MIN(list->count, list->room); item++)
        item->size = FC_SPELLS(*item, "nan") ? 0 : item->size;
}

const char *fc_read_printed(fc_text text, fc_printed *list) {
    if (fc_text_equal(text, fc_text_of("set()"))) /* to Python, {} is no set */
        text = fc_text_of("{}");
    reader self = {list, text, '[', ']'};
    if (!take(&self, '[')) {
        self = (reader){list, text, '{', '}'};
        if (!take(&self, '{'))
            return "is not a list in square brackets or braces; mend the cell, or give the field a "
                   "\"separator\" in place of \"list\"";
    }
    /* Where items are read as numbers, a nan is missing anyway. */
    self.counts_words =
        !list->has_numbers && (fc_text_holds(text, "nan") || fc_text_holds(text, "NaN"));
    const char *fault = read_list(&self, 1);
    if (fault != NULL)
        return fault;
    if (fc_text_past_spaces(self.rest).size > 0)
        return "has text after its closing bracket; mend the cell, or quote the item with a "
               "bracket";
    if (self.counts_words && self.word_count == 0)
        blank_nans(list);
    return self.leaf_depth == 0 || self.leaf_depth == list->shape.rank ? NULL : UNEVEN;
}
