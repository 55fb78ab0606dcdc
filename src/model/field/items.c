#include "model/field/items.h"

#include <stdlib.h>

#include "base/settings.h"
#include "model/field/parse.h"

static bool is_missing_cell(const fc_field *field, fc_text cell) {
    return cell.size == 0 || fc_words_find(field->na_values, cell) >= 0;
}

static void check_encoding(const fc_field *field, fc_batch *batch) {
    if (batch->is_ascii || field->node.kind != FC_KIND_TEXT || !field->dialect->check_utf8)
        return;
    for (size_t i = 0; i < field->from_count; i++) {
        const fc_text *cells = fc_cells_of(field, i, batch);
        for (size_t row = 0; row < batch->rows; row++)
            if (!fc_text_is_utf8(cells[row]))
                fc_batch_reject(batch, row, "bad-encoding",
                                "field %s: %s is not valid UTF-8; state the file's \"encoding\" in "
                                "\"input\" or with %s, such as \"windows-1252\"",
                                FC_NAME(field->node.name), FC_QUOTE(cells[row]),
                                FC_SETTINGS.encoding);
    }
}

static fc_text *join_cells(const fc_field *field, fc_batch *batch, fc_value *items) {
    size_t stride = field->from_count;
    fc_text *texts = fc_batch_alloc(batch, batch->rows * stride, sizeof *texts);
    for (size_t i = 0; texts != NULL && i < stride; i++) {
        const fc_text *cells = fc_cells_of(field, i, batch);
        for (size_t row = 0; row < batch->rows; row++)
            texts[row * stride + i] = (fc_text){
                cells[row].data, is_missing_cell(field, cells[row]) ? 0 : cells[row].size};
    }
    *items = (fc_value){.count = batch->rows * stride, .texts = texts, .stride = stride};
    return texts;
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

/* Counts the cell's items, and stores the first `room` of them. */
static size_t split(const fc_field *field, fc_text cell, fc_text *texts, size_t room) {
    size_t count = 0;
    while (cell.size > 0) {
        fc_text item = take_item(field, &cell);
        if (item.size > 0 && count++ < room)
            texts[count - 1] = item;
    }
    return count;
}

static bool is_missing_list(const fc_field *field, fc_text cell) {
    return is_missing_cell(field, cell) ||
           (field->node.kind != FC_KIND_TEXT && fc_is_missing_marker(fc_text_trim(cell)) &&
            fc_words_find(&field->map, cell) < 0);
}

static void fill_missing(fc_text *texts, size_t count, fc_text cell) {
    for (size_t i = 0; i < count; i++)
        texts[i] = (fc_text){cell.data, 0};
}

static fc_text *split_fixed(const fc_field *field, fc_batch *batch, fc_value *items) {
    const fc_text *cells = fc_cells_of(field, 0, batch);
    size_t stride = (size_t)fc_shape_size(&field->node.shape);
    fc_text *texts = fc_batch_alloc(batch, batch->rows * stride, sizeof *texts);
    for (size_t row = 0; texts != NULL && row < batch->rows; row++) {
        bool missing = is_missing_list(field, cells[row]);
        size_t count = missing ? stride : split(field, cells[row], texts + row * stride, stride);
        if (count != stride)
            fc_batch_reject(batch, row, "wrong-length",
                            "field %s: %s has %zu item(s), but its \"shape\" %s needs %zu; without "
                            "a shape, a list may have any length",
                            FC_NAME(field->node.name), FC_QUOTE(cells[row]), count,
                            FC_SHAPE(&field->node.shape), stride);
        if (missing || count != stride)
            fill_missing(texts + row * stride, stride, cells[row]);
    }
    *items = (fc_value){.count = batch->rows * stride, .texts = texts, .stride = stride};
    return texts;
}

static fc_text *split_variable(const fc_field *field, fc_batch *batch, fc_value *items) {
    const fc_text *cells = fc_cells_of(field, 0, batch);
    size_t limit = field->node.uses & (FC_USE_WORD | FC_USE_INTEGER) ? FC_MAX_ROW_IDS : SIZE_MAX;
    size_t most = 0;
    for (size_t row = 0; row < batch->rows; row++)
        most += FC_MAX(FC_MIN(cells[row].size / (field->separator.size > 0 ? 2 : 1) + 1, limit),
                       field->default_count);
    fc_text *texts = fc_batch_alloc(batch, most, sizeof *texts);
    uint32_t *offsets = fc_batch_alloc(batch, batch->rows + 1, sizeof *offsets);
    if (texts == NULL || offsets == NULL)
        return NULL;
    offsets[0] = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t count = field->default_count;
        if (is_missing_list(field, cells[row]))
            fill_missing(texts + offsets[row], count, cells[row]);
        else
            count = split(field, cells[row], texts + offsets[row], limit);
        if (count > limit)
            fc_batch_reject(batch, row, "limit",
                            "field %s: its %zu items are over the limit of 2^20 (1,048,576) ids a "
                            "row in one column",
                            FC_NAME(field->node.name), count);
        offsets[row + 1] = offsets[row] + (uint32_t)(count > limit ? 0 : count);
    }
    *items = (fc_value){.count = offsets[batch->rows], .texts = texts, .offsets = offsets};
    return texts;
}

static bool normalize_all(const fc_field *field, fc_batch *batch, const fc_value *items,
                          fc_text *texts) {
    for (size_t i = 0; i < items->count; i++) {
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

bool fc_field_items(const fc_field *field, fc_batch *batch, fc_value *items) {
    check_encoding(field, batch);
    bool normalizes = field->normalize != FC_NORMALIZE_NONE && !batch->is_ascii;
    if (!field->is_split && field->from_count == 1 && field->na_values->count == 0 && !normalizes &&
        !field->lower) {
        *items =
            (fc_value){.count = batch->rows, .texts = fc_cells_of(field, 0, batch), .stride = 1};
        return true;
    }
    fc_text *texts = !field->is_split            ? join_cells(field, batch, items)
                     : field->node.shape.is_list ? split_variable(field, batch, items)
                                                 : split_fixed(field, batch, items);
    return texts != NULL && (!normalizes || normalize_all(field, batch, items, texts)) &&
           (!field->lower || lower_all(texts, items->count, batch));
}
