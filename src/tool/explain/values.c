#include "tool/explain/values.h"

#include <inttypes.h>
#include <time.h>

#include "model/field/typed.h"
#include "tool/common/decimal.h"
#include "tool/common/grid.h"
#include "tool/common/layout.h"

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

static const fc_text *own_cell(const fc_field *field, size_t cell, const fc_batch *batch) {
    if (batch->typed == NULL)
        return fc_cells_of(field, cell, batch);
    fc_text *text = fc_arena_alloc(batch->arena, 1, sizeof *text);
    if (text != NULL)
        *text = fc_spell(fc_typed_of(field, cell, batch), FC_MAX_RECORD_BYTES, batch->arena);
    return text != NULL && text->data != NULL ? text : NULL;
}

void fc_write_cells(const fc_field *field, const fc_batch *batch, bool all, fc_buffer *out) {
    const fc_join *join = field->join;
    /* A field has several cells, or its join several keys, but never both. */
    const bool is_by_key = join != NULL && fc_join_is_of_list(join);
    const size_t count = is_by_key ? fc_value_of(&join->node, batch)->count : field->from_count;
    const fc_text *cells = NULL;
    for (size_t i = 0; value_goes_on(is_by_key, i, count, all, out); i++) {
        if (i == 0 || !is_by_key)
            cells = join != NULL ? fc_joined_cells(join, field->table_cells[i], batch)
                                 : own_cell(field, i, batch);
        if (cells != NULL) /* else the arena knows why */
            write_text(cells[is_by_key ? i : 0], all, out);
    }
}

static void write_match(const fc_join *join, int64_t row, fc_buffer *out) {
    if (row < 0)
        fc_buffer_add(out, "no match");
    else
        fc_buffer_format(out, "%s:%" PRIu64, FC_PATH(join->path),
                         fc_side_table_line(&join->table, (size_t)row));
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

static void write_use_of_default(const fc_field *field, const fc_batch *batch, fc_buffer *out) {
    const fc_value *value = fc_value_of(&field->node, batch);
    fc_batch again = *batch;
    fc_value bare;
    again.faults = &(const fc_fault *){NULL};
    if (!fc_field_without_default(field, &again, &bare))
        return; /* the arena knows why */
    size_t own = bare.count - fc_value_count_missing(&bare);
    size_t filled = value->count - fc_value_count_missing(value) - own;
    if (filled > 0 && filled == value->count)
        fc_buffer_add(out, " (the default)");
    else if (filled > 0)
        fc_buffer_format(out, " (the default for %zu)", filled);
}

static void write_id(const fc_node *column, const fc_value *ids, size_t item, fc_buffer *out) {
    if (ids->integers[item] == FC_NO_ID) {
        fc_buffer_add(out, "no id");
        return;
    }
    fc_buffer_format(out, "id %" PRId64, ids->integers[item]);
    fc_write_id_name(column, ids->integers[item], " = ", out);
    if (ids->weights != NULL)
        fc_buffer_format(out, " (weight %s)", FC_ELEMENT(FC_FLOAT32, ids->weights, item));
}

void fc_write_value(const fc_node *node, const fc_batch *batch, bool all, fc_buffer *out) {
    const fc_value *value = fc_value_of(node, batch);
    const fc_field *field = fc_is_field(node) ? fc_field_of(node) : NULL;
    for (size_t i = 0; value_goes_on(node->shape.is_list, i, value->count, all, out); i++) {
        if (fc_is_join(node))
            write_match(fc_join_of(node), value->integers[i], out);
        else if (node->num_ids > 0)
            write_id(node, value, i, out);
        else
            write_item(value, i, all, out);
        if (field != NULL && field->is_time && !fc_value_is_missing(value, i))
            write_date(value->integers[i], out);
    }
    if (field != NULL)
        write_use_of_default(field, batch, out);
}
