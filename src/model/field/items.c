#include "model/field/items.h"

#include <stdlib.h>

#include "base/settings.h"
#include "model/field/parse.h"
#include "model/field/printed.h"
#include "model/field/typed.h"

static bool is_missing_cell(const fc_field *field, fc_text cell) {
    return cell.size == 0 || fc_words_find(field->na_values, cell) >= 0;
}

static bool checks_encoding(const fc_field *field, const fc_batch *batch) {
    return !batch->is_ascii && batch->typed == NULL && field->node.kind == FC_KIND_TEXT &&
           field->dialect->check_utf8;
}

static void check_encoding(const fc_field *field, fc_batch *batch, size_t row, fc_text cell) {
    if (!fc_text_is_utf8(cell))
        fc_batch_reject(batch, row, "bad-encoding",
                        "field %s: %s is not valid UTF-8; state the file's \"encoding\" in "
                        "\"input\" or with %s, such as \"windows-1252\"",
                        FC_NAME(field->node.name), FC_QUOTE(cell), FC_SETTINGS.encoding);
}

/* Room for the items' texts, and for what they stand for if they may be typed numbers. */
static bool make_room(const fc_field *field, fc_batch *batch, size_t count, fc_item_room *room) {
    bool has_numbers = batch->typed != NULL && field->node.kind != FC_KIND_TEXT;
    *room =
        (fc_item_room){fc_batch_alloc(batch, count, sizeof(fc_text)),
                       has_numbers ? fc_batch_zeroed(batch, count, sizeof(void *)) : NULL, count};
    return room->texts != NULL && (!has_numbers || room->values != NULL);
}

static fc_item_room part_of(const fc_item_room *room, size_t first, size_t count) {
    return (fc_item_room){room->texts + first, room->values != NULL ? room->values + first : NULL,
                          count};
}

/* Few cells even look like one, and they are picked out without a branch. */
static void blank_na_values(const fc_words *na_values, fc_text *texts, size_t count) {
    enum { GROUP = 256 };
    for (size_t done = 0; na_values->count > 0 && done < count; done += GROUP) {
        fc_text *suspects[GROUP];
        size_t suspect_count = 0;
        for (fc_text *text = texts + done; text < texts + FC_MIN(done + GROUP, count); text++) {
            suspects[suspect_count] = text;
            suspect_count += fc_words_may_hold(na_values, *text) ? 1 : 0;
        }
        fc_text copies[GROUP];
        int64_t places[GROUP];
        for (size_t i = 0; i < suspect_count; i++)
            copies[i] = *suspects[i];
        if (suspect_count > 0)
            fc_words_find_all(na_values, copies, suspect_count, places);
        for (size_t i = 0; i < suspect_count; i++)
            suspects[i]->size *= places[i] < 0;
    }
}

static bool join_cells(const fc_field *field, fc_batch *batch, fc_item_room *room,
                       fc_value *items) {
    size_t stride = field->from_count;
    *items = (fc_value){.count = batch->rows * stride, .stride = stride};
    if (!make_room(field, batch, items->count, room))
        return false;
    for (size_t i = 0; i < stride; i++) {
        if (batch->typed != NULL) {
            fc_typed_cells(field, i, batch, part_of(room, i, 0), stride);
            continue;
        }
        const fc_text *cells = fc_cells_of(field, i, batch);
        for (size_t row = 0; row < batch->rows; row++)
            room->texts[row * stride + i] = cells[row];
    }
    blank_na_values(field->na_values, room->texts, items->count);
    return true;
}

/* The texts of a field's one cell. NULL if the arena gives no memory. */
static const fc_text *list_cells(const fc_field *field, fc_batch *batch) {
    if (batch->typed == NULL)
        return fc_cells_of(field, 0, batch);
    fc_text *cells = fc_batch_alloc(batch, batch->rows, sizeof *cells);
    if (cells != NULL)
        fc_typed_cells(field, 0, batch, (fc_item_room){cells}, 1);
    return cells;
}

/* The row's typed value, if that has items of its own; NULL if its text is to be cut. */
static const featcol_value *typed_list(const fc_field *field, const fc_batch *batch, size_t row) {
    const featcol_value *value = batch->typed != NULL ? &fc_typed_of(field, 0, batch)[row] : NULL;
    return value != NULL && !fc_typed_is_cut(field, value) ? value : NULL;
}

/* Takes the next item, which may be empty, and its separator off the front of `rest`. */
static fc_text take_item(const fc_field *field, fc_text *rest) {
    fc_text separator = field->separator;
    fc_text item = {rest->data, 0};
    if (separator.size == 0) {
        *rest = fc_text_after(*rest, 1);
        return (fc_text){item.data, 1};
    }
    if (separator.size > 1) {
        const char *found = memmem(rest->data, rest->size, separator.data, separator.size);
        item.size = found != NULL ? (size_t)(found - rest->data) : rest->size;
    } else if (separator.data[0] == ' ') {
        while (item.size < rest->size && !fc_is_space(item.data[item.size]))
            item.size++;
    } else {
        while (item.size < rest->size && item.data[item.size] != separator.data[0])
            item.size++;
    }
    *rest = fc_text_after(*rest, FC_MIN(item.size + separator.size, rest->size));
    return field->dialect->syntax.trim ? fc_text_trim(item) : item;
}

static size_t read_printed(const fc_field *field, fc_batch *batch, size_t row, fc_text cell,
                           fc_item_room into) {
    fc_printed list = {into.texts, into.room, field->dialect->syntax.trim,
                       field->node.kind != FC_KIND_TEXT, batch->arena};
    const char *fault = fc_read_printed(cell, &list);
    if (fault == NULL && list.shape.rank > 1 && !fc_shape_equal(&list.shape, &field->node.shape))
        fault = FC_NESTED_WRONGLY;
    if (fault != NULL)
        fc_batch_reject(batch, row, "bad-cell", "field %s: %s " FC_CAUSE, FC_NAME(field->node.name),
                        FC_QUOTE(cell), FC_REASON_ARGS(fault));
    return fault == NULL ? list.count : 0;
}

/* Counts the cell's items, and stores those that there is room for. */
static size_t split(const fc_field *field, fc_batch *batch, size_t row, fc_text cell,
                    fc_item_room into) {
    if (typed_list(field, batch, row) != NULL)
        return fc_typed_items(field, batch, row, into);
    if (field->is_printed)
        return read_printed(field, batch, row, cell, into);
    if (field->stated_separator == NULL) { /* it takes only typed lists */
        into.texts[0] = cell;
        return 1;
    }
    size_t count = 0;
    while (cell.size > 0) {
        fc_text item = take_item(field, &cell);
        if (item.size > 0 && count++ < into.room)
            into.texts[count - 1] = item;
    }
    return count;
}

static bool is_missing_list(const fc_field *field, fc_text cell) {
    return is_missing_cell(field, cell) ||
           ((field->node.kind != FC_KIND_TEXT || field->is_printed) &&
            fc_is_missing_marker(fc_text_trim(cell)) && fc_words_find(&field->map, cell) < 0);
}

static void fill_missing(fc_text *texts, size_t count, fc_text cell) {
    for (size_t i = 0; i < count; i++)
        texts[i] = (fc_text){cell.data, 0};
}

static void reject_length(const fc_field *field, fc_batch *batch, size_t row, fc_text cell,
                          size_t count) {
    const featcol_value *list = typed_list(field, batch, row);
    fc_batch_reject(batch, row, "wrong-length",
                    "field %s: %s has %zu item(s), but its \"shape\" %s needs %zu; %s",
                    FC_NAME(field->node.name),
                    FC_QUOTE(list != NULL ? fc_typed_show(list, batch) : cell), count,
                    FC_SHAPE(&field->node.shape), (size_t)fc_shape_size(&field->node.shape),
                    list == NULL && field->stated_separator == NULL && !field->is_printed
                        ? "to cut a text into items, give the field a \"separator\""
                        : "without a shape, a list may have any length");
}

static bool split_fixed(const fc_field *field, fc_batch *batch, fc_item_room *room,
                        fc_value *items) {
    const fc_text *cells = list_cells(field, batch);
    size_t stride = (size_t)fc_shape_size(&field->node.shape);
    *items = (fc_value){.count = batch->rows * stride, .stride = stride};
    if (cells == NULL || !make_room(field, batch, items->count, room))
        return false;
    for (size_t row = 0; row < batch->rows; row++) {
        fc_item_room into = part_of(room, row * stride, stride);
        bool missing = is_missing_list(field, cells[row]);
        size_t count = missing ? stride : split(field, batch, row, cells[row], into);
        if (count != stride)
            reject_length(field, batch, row, cells[row], count);
        if (missing || count != stride)
            fill_missing(into.texts, stride, cells[row]);
    }
    return true;
}

static size_t most_items(const fc_field *field, const fc_batch *batch, size_t row, fc_text cell) {
    const featcol_value *list = typed_list(field, batch, row);
    return list != NULL && list->kind == FEATCOL_IS_LIST
               ? list->as.list.count
               : cell.size / (fc_field_cuts_bytes(field) ? 1 : 2) + 1;
}

static bool split_variable(const fc_field *field, fc_batch *batch, fc_item_room *room,
                           fc_items *items) {
    const fc_text *cells = list_cells(field, batch);
    bool has_ids = field->node.uses & (FC_USE_WORD | FC_USE_INTEGER);
    size_t limit = has_ids ? FC_MAX_ROW_IDS : FC_MAX_RECORD_BYTES;
    size_t most = 0;
    for (size_t row = 0; cells != NULL && row < batch->rows; row++)
        most +=
            FC_MAX(FC_MIN(most_items(field, batch, row, cells[row]), limit), field->default_count);
    uint32_t *offsets = fc_batch_alloc(batch, batch->rows + 1, sizeof *offsets);
    bool *lacks_list = fc_batch_alloc(batch, batch->rows, sizeof *lacks_list);
    if (cells == NULL || offsets == NULL || lacks_list == NULL ||
        !make_room(field, batch, most, room))
        return false;
    offsets[0] = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        fc_item_room into = part_of(room, offsets[row], limit);
        size_t count = field->default_count;
        lacks_list[row] = is_missing_list(field, cells[row]);
        if (lacks_list[row])
            fill_missing(into.texts, count, cells[row]);
        else
            count = split(field, batch, row, cells[row], into);
        if (count > limit) {
            fc_batch_reject(batch, row, "limit", "field %s: its %zu items are over the limit of %s",
                            FC_NAME(field->node.name), count,
                            has_ids ? "2^20 (1,048,576) ids a row in one column"
                                    : "2^24 in a list");
            if (into.values != NULL)
                memset(into.values, 0, limit * sizeof(void *));
        }
        offsets[row + 1] = offsets[row] + (uint32_t)(count > limit ? 0 : count);
    }
    *items =
        (fc_items){{.count = offsets[batch->rows], .offsets = offsets}, .lacks_list = lacks_list};
    return true;
}

/* With `checks_cells`, the items are cells whose encoding has not been checked. */
static bool normalize_all(const fc_field *field, fc_batch *batch, const fc_value *items,
                          fc_text *texts, bool checks_cells) {
    for (size_t i = 0; i < items->count; i++) {
        if (texts[i].size <= FC_MAX_COMBINING_MARKS &&
            fc_is_surely_normal(field->normalize, texts[i]))
            continue;
        if (checks_cells)
            check_encoding(field, batch, i, texts[i]);
        if (!fc_can_normalize(field->normalize, texts[i]))
            fc_batch_reject_item(batch, items, i, "limit",
                                 "field %s: %s is over the limit of %d combining marks in a row; "
                                 "mend the cell, or do without \"normalize\"",
                                 FC_NAME(field->node.name), FC_QUOTE(texts[i]),
                                 FC_MAX_COMBINING_MARKS);
        else if ((texts[i] = fc_normalize(field->normalize, texts[i], batch->arena)).data == NULL)
            return false;
    }
    return true;
}

static bool lower_all(fc_text *texts, size_t count, fc_batch *batch) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += texts[i].size;
    char *lowered = fc_batch_alloc(batch, size, 1);
    for (size_t i = 0; lowered != NULL && i < count; lowered += texts[i++].size) {
        for (size_t at = 0; at < texts[i].size; at++)
            lowered[at] = fc_lower(texts[i].data[at]);
        texts[i].data = lowered;
    }
    return lowered != NULL;
}

bool fc_field_items(const fc_field *field, fc_batch *batch, fc_items *items) {
    const bool normalizes =
        field->normalize != FC_NORMALIZE_NONE && !fc_has_only_ascii(field, batch);
    const bool are_cells = batch->typed == NULL && !field->is_split && field->from_count == 1 &&
                           field->na_values->count == 0;
    /* Normalizing decodes each text anyway. */
    const bool checks_later = checks_encoding(field, batch) && are_cells && normalizes;
    for (size_t i = 0; checks_encoding(field, batch) && !checks_later && i < field->from_count; i++)
        for (size_t row = 0; row < batch->rows; row++)
            check_encoding(field, batch, row, fc_cells_of(field, i, batch)[row]);
    if (are_cells && !normalizes && !field->lower) {
        *items =
            (fc_items){{.count = batch->rows, .texts = fc_cells_of(field, 0, batch), .stride = 1}};
        return true;
    }
    fc_item_room room;
    *items = (fc_items){0};
    fc_value *value = &items->value;
    if (!(!field->is_split            ? join_cells(field, batch, &room, value)
          : field->node.shape.is_list ? split_variable(field, batch, &room, items)
                                      : split_fixed(field, batch, &room, value)))
        return false;
    value->texts = room.texts;
    items->typed = room.values;
    return (!normalizes || normalize_all(field, batch, value, room.texts, checks_later)) &&
           (!field->lower || lower_all(room.texts, value->count, batch));
}
