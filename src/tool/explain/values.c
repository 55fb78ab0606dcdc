#include "tool/explain/values.h"

#include <inttypes.h>
#include <time.h>

#include "field/parse.h"
#include "tool/describe/grid.h"
#include "tool/describe/layout.h"
#include "tool/inspect/decimal.h"

enum { MOST_ITEMS = 12 };

bool fc_list_goes_on(size_t index, size_t count, bool all, fc_buffer *out) {
    if (index == 0)
        fc_buffer_add(out, "[");
    if (index == count) {
        fc_buffer_add(out, "]");
        return false;
    }
    if (index == MOST_ITEMS && !all) {
        fc_buffer_format(out, ", ... %s more]", FC_GROUPED(count - index));
        return false;
    }
    fc_buffer_add(out, index > 0 ? ", " : "");
    return true;
}

/* The same, but with nothing around a value that is no list. */
static bool value_goes_on(bool is_list, size_t index, size_t count, bool all, fc_buffer *out) {
    return is_list || count != 1 ? fc_list_goes_on(index, count, all, out) : index == 0;
}

static void write_text(fc_text text, bool all, fc_buffer *out) {
    enum { MOST_ESCAPED_BYTES = 4, SPARE = 16 };
    size_t capacity = all ? MOST_ESCAPED_BYTES * text.size + SPARE : 96;
    char *room = fc_buffer_reserve(out, capacity);
    if (room != NULL)
        out->size += strlen(fc_text_show(text, true, room, capacity));
}

void fc_write_cells(const fc_field *field, const fc_batch *batch, bool all, fc_buffer *out) {
    for (size_t i = 0; value_goes_on(false, i, field->from_count, all, out); i++)
        write_text(batch->cells[field->cells[i]][0], all, out);
}

static void write_item(const fc_value *value, size_t item, bool all, fc_buffer *out) {
    if (fc_value_is_missing(value, item))
        fc_buffer_add(out, "missing");
    else if (value->kind == FC_KIND_TEXT)
        write_text(value->texts[item], all, out);
    else
        fc_buffer_add(out, FC_ELEMENT(fc_kind_dtype(value->kind), value->items, item));
}

static void write_date(time_t seconds, fc_buffer *out) {
    struct tm parts;
    char text[64];
    if (gmtime_r(&seconds, &parts) != NULL && strftime(text, sizeof text, "%F %T", &parts) > 0)
        fc_buffer_format(out, " (%s UTC)", text);
}

static bool took_default(const fc_field *field, const fc_batch *batch) {
    fc_text cell = batch->cells[field->cells[0]][0];
    bool is_marker = field->kind != FC_KIND_TEXT && fc_is_missing_marker(cell) &&
                     field->map.count == 0 && !field->is_split;
    return field->has_default && field->from_count == 1 &&
           (cell.size == 0 || is_marker || fc_words_find(field->na_values, cell) >= 0);
}

void fc_write_field_value(const fc_field *field, const fc_batch *batch, bool all, fc_buffer *out) {
    const fc_value *value = &batch->values[field->slot];
    for (size_t i = 0; value_goes_on(field->shape.is_list, i, value->count, all, out); i++) {
        write_item(value, i, all, out);
        if (field->is_time && !fc_value_is_missing(value, i))
            write_date(value->integers[i], out);
    }
    if (took_default(field, batch))
        fc_buffer_add(out, " (the default)");
}

static void write_id(const fc_column *column, const fc_value *ids, size_t item, fc_buffer *out) {
    if (ids->integers[item] == FC_NO_ID) {
        fc_buffer_add(out, "no id");
        return;
    }
    fc_buffer_format(out, "id %" PRId64, ids->integers[item]);
    fc_write_id_name(column, ids->integers[item], " = ", out);
    if (ids->weights != NULL)
        fc_buffer_format(out, " (weight %s)", FC_ELEMENT(FC_FLOAT32, ids->weights, item));
}

void fc_write_column_value(const fc_column *column, const fc_batch *batch, bool all,
                           fc_buffer *out) {
    const fc_value *value = &batch->values[column->slot];
    for (size_t i = 0; value_goes_on(column->shape.is_list, i, value->count, all, out); i++) {
        if (column->type->role == FC_ROLE_NUMERIC)
            write_item(value, i, all, out);
        else
            write_id(column, value, i, out);
    }
}
