#include "source/typed/arrow.h"

#include <stdlib.h>

#include "base/c_locale.h"
#include "base/limits.h"

enum {
    DAY = 86400,
    UUID_BYTES = 16,
    MOST_DECIMAL_BYTES = 32,
    MOST_DECIMAL_DIGITS = 80,
    MOST_PLACES = 1000,
    MOST_NESTED = 64
};

static void read_bit(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    (void)arena;
    *out = (featcol_value){FEATCOL_IS_BOOL,
                           .as.integer = ((const uint8_t *)self->values)[at / 8] >> at % 8 & 1};
}

static void read_days(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    FC_READERS[FEATCOL_INT32](self, at, arena, out);
    *out = (featcol_value){FEATCOL_IS_DATE, .as.time = {out->as.integer * DAY}};
}

static void read_long_date(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    fc_read_ticks(self, at, arena, out);
    out->kind = FEATCOL_IS_DATE;
}

/* A view holds a short text itself, and else says where that lies. `offsets` is the list of the
 * buffers, whose last has the sizes of the others. */
static void read_view(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    (void)arena;
    struct {
        uint32_t size, prefix, buffer, start;
    } view;
    const char *bytes = (const char *)self->values + at * sizeof view;
    const char *const *buffers = self->offsets;
    memcpy(&view, bytes, sizeof view);
    *out = (featcol_value){FEATCOL_IS_TEXT, .as.text = {bytes + sizeof view.size, view.size}};
    if (view.size <= sizeof view - sizeof view.size)
        return;
    int64_t room = 0;
    if (view.buffer < self->scale)
        memcpy(&room, buffers[self->scale] + view.buffer * sizeof room, sizeof room);
    if ((int64_t)view.start + view.size <= room)
        out->as.text.data = buffers[view.buffer] + view.start;
    else
        *out = fc_unreadable("is a text whose view is damaged");
}

bool fc_array_holds_texts(const fc_array *view) {
    return view->read == fc_read_bytes || view->read == read_view;
}

/* Divides a number of that many limbs, the lowest first, and returns the remainder. */
static char take_digit(uint32_t *limbs, size_t count, bool *is_zero) {
    uint64_t rest = 0;
    *is_zero = true;
    for (size_t i = count; i-- > 0;) {
        uint64_t part = rest << 32 | limbs[i];
        limbs[i] = (uint32_t)(part / 10);
        rest = part % 10;
        *is_zero &= limbs[i] == 0;
    }
    return (char)('0' + rest);
}

static void read_decimal(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    uint32_t limbs[MOST_DECIMAL_BYTES / sizeof(uint32_t)];
    size_t count = self->width / sizeof *limbs;
    memcpy(limbs, (const char *)self->values + at * self->width, self->width);
    bool is_negative = limbs[count - 1] >> 31;
    for (size_t i = 0, carry = 1; is_negative && i < count; i++) {
        limbs[i] = ~limbs[i] + (uint32_t)carry;
        carry &= limbs[i] == 0;
    }
    size_t room = MOST_DECIMAL_DIGITS + (size_t)labs(self->scale);
    char *text = fc_arena_alloc(arena, room, 1);
    out->kind = FEATCOL_IS_NULL;
    if (text == NULL)
        return;
    char *first = text + room;
    for (int64_t zeros = self->scale; zeros < 0; zeros++)
        *--first = '0';
    bool is_zero = false;
    for (int64_t place = 0; !is_zero || place <= self->scale; place++) {
        if (place == self->scale && place > 0)
            *--first = '.';
        *--first = take_digit(limbs, count, &is_zero);
    }
    if (self->scale < 0 && *first == '0')
        first = text + room - 1;
    if (is_negative)
        *--first = '-';
    *out = (featcol_value){FEATCOL_IS_DECIMAL, .as.text = {first, (size_t)(text + room - first)}};
}

static void read_uuid(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    enum { TEXT_BYTES = 2 * UUID_BYTES + 4 };
    const uint8_t *bytes = (const uint8_t *)self->values + at * UUID_BYTES;
    char *text = fc_arena_alloc(arena, TEXT_BYTES, 1);
    *out = (featcol_value){FEATCOL_IS_TEXT, .as.text = {text, text != NULL ? TEXT_BYTES : 0}};
    for (size_t i = 0; text != NULL && i < UUID_BYTES; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0)
            *text++ = '-';
        *text++ = "0123456789abcdef"[bytes[i] >> 4];
        *text++ = "0123456789abcdef"[bytes[i] & 15];
    }
}

static void read_entry(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    self->read_index(self, at, arena, out);
    if (out->kind == FEATCOL_IS_INTEGER && (uint64_t)out->as.integer < self->items->length)
        fc_array_read(self->items, (size_t)out->as.integer, arena, out);
    else
        *out = fc_unreadable("has an index outside its dictionary");
}

static void read_member(const fc_array *self, size_t at, fc_arena *arena, featcol_value *out) {
    fc_array_read(self->items, at, arena, out);
}

/* A format that ends with a colon is followed by parameters. */
typedef struct {
    const char *format;
    int64_t buffers;
    fc_array_reader *read; /* else that of `type` */
    featcol_type type;
    size_t offset_width;
    int64_t scale;
} layout;

static const layout LAYOUTS[] = {
    {"u", 3, fc_read_bytes, .offset_width = 4},
    {"U", 3, fc_read_bytes, .offset_width = 8},
    {"z", 3, fc_read_bytes, .offset_width = 4},
    {"Z", 3, fc_read_bytes, .offset_width = 8},
    {"vu", 3, read_view},
    {"vz", 3, read_view},
    {"w:", 2, fc_read_bytes},
    {"l", 2, .type = FEATCOL_INT64},
    {"L", 2, .type = FEATCOL_UINT64},
    {"i", 2, .type = FEATCOL_INT32},
    {"I", 2, .type = FEATCOL_UINT32},
    {"s", 2, .type = FEATCOL_INT16},
    {"S", 2, .type = FEATCOL_UINT16},
    {"c", 2, .type = FEATCOL_INT8},
    {"C", 2, .type = FEATCOL_UINT8},
    {"g", 2, .type = FEATCOL_FLOAT64},
    {"f", 2, .type = FEATCOL_FLOAT32},
    {"e", 2, .type = FEATCOL_FLOAT16},
    {"n", 0, .type = FEATCOL_NOTHING},
    {"b", 2, read_bit},
    {"d:", 2, read_decimal},
    {"tdD", 2, read_days},
    {"tdm", 2, read_long_date, .scale = 1000},
    {"tss:", 2, fc_read_ticks, .scale = 1},
    {"tsm:", 2, fc_read_ticks, .scale = 1000},
    {"tsu:", 2, fc_read_ticks, .scale = 1000000},
    {"tsn:", 2, fc_read_ticks, .scale = 1000000000},
    {"+l", 2, fc_read_list, .offset_width = 4},
    {"+L", 2, fc_read_list, .offset_width = 8},
    {"+w:", 1, fc_read_list},
};

static const layout *layout_of(const char *format) {
    size_t size = strcspn(format, ":");
    fc_text head = {format, size + (format[size] == ':')};
    for (const layout *each = LAYOUTS; each < LAYOUTS + FC_COUNT(LAYOUTS); each++)
        if (*each->format == *format && fc_text_equal(head, fc_text_of(each->format)))
            return each;
    return NULL;
}

static const char *name_of_refused(const char *format) {
    static const char *const NAMES[][2] = {{"+s", "a struct"},        {"+m", "a map"},
                                           {"+u", "a union"},         {"+v", "a list view"},
                                           {"+r", "run-end encoded"}, {"tt", "a time of day"},
                                           {"tD", "a duration"},      {"ti", "an interval"}};
    for (size_t i = 0; i < FC_COUNT(NAMES); i++)
        if (strncmp(format, NAMES[i][0], 2) == 0)
            return NAMES[i][1];
    return "of an unknown type";
}

/* "d:PRECISION,SCALE" or "d:PRECISION,SCALE,BITS"; "w:BYTES" or "+w:ITEMS". */
static bool read_parameters(const char *format, fc_array *view) {
    const char *colon = strchr(format, ':');
    char *rest = NULL;
    if (colon == NULL || *format == 't')
        return true;
    long first = strtol(colon + 1, &rest, 10);
    view->width = (size_t)first;
    if (*format != 'd')
        return first >= 0 && first <= INT32_MAX;
    view->scale = *rest == ',' ? strtol(rest + 1, &rest, 10) : INT32_MAX;
    long bits = *rest == ',' ? strtol(rest + 1, &rest, 10) : 128;
    view->width = (size_t)bits / 8;
    return view->scale >= -MOST_PLACES && view->scale <= MOST_PLACES &&
           (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

/* Metadata is a count of pairs, and then each key and value after its size. */
static fc_text take_sized(const char **at) {
    int32_t size;
    memcpy(&size, *at, sizeof size);
    fc_text text = {*at + sizeof size, (size_t)FC_MAX(size, 0)};
    *at = text.data + text.size;
    return text;
}

static fc_text extension_of(const struct ArrowSchema *schema) {
    int32_t pairs = 0;
    const char *at = schema->metadata;
    if (at != NULL) {
        memcpy(&pairs, at, sizeof pairs);
        at += sizeof pairs;
    }
    for (; pairs > 0; pairs--) {
        fc_text key = take_sized(&at);
        fc_text value = take_sized(&at);
        if (fc_text_equal(key, fc_text_of("ARROW:extension:name")))
            return value;
    }
    return fc_text_of("");
}

/* Returns false if the values may mean something else than their storage does. */
static bool heed_extension(const struct ArrowSchema *schema, fc_array *view) {
    fc_text name = extension_of(schema);
    if (FC_SPELLS(name, "arrow.uuid") && strcmp(schema->format, "w:16") == 0)
        view->read = read_uuid;
    else if (FC_SPELLS(name, "arrow.bool8") && strcmp(schema->format, "c") == 0)
        view->read = FC_READERS[FEATCOL_BOOL];
    else
        return FC_SPELLS(name, "", "arrow.json", "arrow.fixed_shape_tensor");
    return true;
}

static bool is_whole(const struct ArrowSchema *schema, const struct ArrowArray *array) {
    return schema != NULL && array != NULL && schema->format != NULL && array->length >= 0 &&
           array->offset >= 0 && array->offset < INT64_MAX / MOST_DECIMAL_BYTES - array->length &&
           schema->n_children >= 0 && schema->n_children == array->n_children &&
           (array->n_children == 0 || (schema->children != NULL && array->children != NULL)) &&
           (array->n_buffers == 0 || array->buffers != NULL);
}

static const uint8_t *validity_of(const struct ArrowArray *array) {
    return array->null_count != 0 && array->n_buffers > 0 ? array->buffers[0] : NULL;
}

static void find_buffers(const layout *how, const struct ArrowArray *array, fc_array *view) {
    if (how->buffers > 0)
        view->validity = validity_of(array);
    if (how->offset_width > 0)
        view->offsets = array->buffers[1];
    if (how->read == read_view) {
        view->values = array->buffers[1];
        view->offsets = array->buffers + 2;
        view->scale = array->n_buffers - 3;
    } else if (how->buffers > 1) {
        view->values = array->buffers[how->buffers - 1];
    }
}

static fc_array view_of(const struct ArrowSchema *schema, const struct ArrowArray *array, int depth,
                        fc_arena *arena);

/* Gives the view its items, or else makes it as unreadable as they are. */
static fc_array with_items(fc_array view, const struct ArrowSchema *schema,
                           const struct ArrowArray *array, int depth, fc_arena *arena) {
    fc_array *items = fc_arena_alloc(arena, 1, sizeof *items);
    if (items == NULL)
        return (fc_array){0};
    *items = view_of(schema, array, depth + 1, arena);
    view.items = items;
    return items->read != NULL ? view : *items;
}

static fc_array view_of(const struct ArrowSchema *schema, const struct ArrowArray *array, int depth,
                        fc_arena *arena) {
    static const fc_array DAMAGED = {.values = "not as Arrow's C data interface specifies"};
    if (!is_whole(schema, array))
        return DAMAGED;
    const layout *how = layout_of(schema->format);
    if (how == NULL || depth > FC_MAX_RANK + 1)
        return (fc_array){.values =
                              how != NULL ? "nested too deeply" : name_of_refused(schema->format)};
    fc_array view = {how->read != NULL ? how->read : FC_READERS[how->type],
                     (size_t)array->length,
                     (size_t)array->offset,
                     (size_t)(array->offset + array->length),
                     .width = how->offset_width,
                     .scale = how->scale};
    if (array->n_buffers < how->buffers || !read_parameters(schema->format, &view) ||
        array->n_children != (how->read == fc_read_list) ||
        (array->length > 0 && how->buffers > 1 && array->buffers[1] == NULL))
        return DAMAGED;
    if (!heed_extension(schema, &view))
        return (fc_array){.values = "of an extension type"};
    find_buffers(how, array, &view);
    if (how->read == fc_read_list)
        return with_items(view, schema->children[0], array->children[0], depth, arena);
    if (schema->dictionary == NULL)
        return view;
    view.read_index = view.read;
    view.read = read_entry;
    return with_items(view, schema->dictionary, array->dictionary, depth, arena);
}

static bool has_null_rows(const struct ArrowArray *batch) {
    const uint8_t *bits = validity_of(batch);
    for (int64_t at = batch->offset; bits != NULL && at < batch->offset + batch->length; at++)
        if (!(bits[at / 8] >> at % 8 & 1))
            return true;
    return false;
}

/* A table's columns in the making. */
typedef struct {
    fc_text *names;
    fc_array *columns;
    size_t count;
    fc_arena *arena;
} listing;

/* A struct, or the batch itself. Its rows and nulls are its members' too. */
typedef struct owner {
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
    const char *name;
    const struct owner *outer; /* NULL for the batch */
    int depth;
} owner;

static fc_array within(const owner *self, fc_array member, fc_arena *arena) {
    const size_t length = (size_t)self->array->length;
    const size_t offset = (size_t)self->array->offset;
    if (member.length < offset + length)
        return (fc_array){.values = "shorter than its batch"};
    if (self->outer == NULL) {
        member.offset += offset;
        member.length = length;
        return member;
    }
    fc_array *items = fc_arena_alloc(arena, 1, sizeof *items);
    if (items == NULL)
        return (fc_array){0};
    *items = member;
    const fc_array view = {read_member, length, offset, .validity = validity_of(self->array),
                           .items = items};
    return within(self->outer, view, arena);
}

/* A struct is listed before its members, so that it is refused by its name. */
static void list_members(listing *listed, const owner *self) {
    fc_arena *arena = listed->arena;
    for (int64_t i = 0; i < self->schema->n_children; i++) {
        const struct ArrowSchema *schema = self->schema->children[i];
        const struct ArrowArray *array = self->array->children[i];
        const char *name = schema != NULL && schema->name != NULL ? schema->name : "";
        if (self->outer != NULL)
            name = fc_arena_format(arena, "%s.%s", self->name, name);
        fc_array view = view_of(schema, array, 0, arena);
        view = view.read != NULL ? within(self, view, arena) : view;
        view.is_struct = schema != NULL && is_whole(schema, array) &&
                         strcmp(schema->format, "+s") == 0 && self->depth < MOST_NESTED;
        if (name == NULL ||
            !FC_APPEND(arena, listed->names, (size_t){listed->count}, fc_text_of(name)) ||
            !FC_APPEND(arena, listed->columns, listed->count, view))
            return;
        if (view.is_struct)
            list_members(listed, &(owner){schema, array, name, self, self->depth + 1});
    }
}

fc_status fc_arrow_table(const struct ArrowSchema *schema, const struct ArrowArray *batch,
                         fc_arena *arena, fc_typed_table *table, fc_error *error) {
    if (!is_whole(schema, batch) || schema->release == NULL || batch->release == NULL)
        return fc_fail(error, FC_BAD_USAGE, "the Arrow array or its schema is released or damaged");
    if (strcmp(schema->format, "+s") != 0 || has_null_rows(batch))
        return fc_fail(error, FC_BAD_DATA,
                       "the Arrow data is no table of named columns; give a record batch, or a "
                       "struct array without null rows");
    listing listed = {.arena = arena};
    list_members(&listed, &(owner){schema, batch});
    *table = (fc_typed_table){{listed.names, listed.count}, listed.columns, (size_t)batch->length};
    return arena->out_of_memory ? fc_fail_memory(error) : FC_OK;
}

fc_status fc_arrow_next(struct ArrowArrayStream *stream, fc_arrow_batch *batch, fc_error *error) {
    *batch = (fc_arrow_batch){0};
    if (stream == NULL || stream->release == NULL)
        return fc_fail(error, FC_BAD_USAGE, "the Arrow stream has been released");
    int code = stream->get_schema(stream, &batch->schema);
    if (code != 0)
        batch->schema.release = NULL;
    else if ((code = stream->get_next(stream, &batch->array)) != 0)
        batch->array.release = NULL;
    if (code == 0)
        return FC_OK;
    const char *why = stream->get_last_error(stream);
    fc_error_set(error, FC_SYSTEM, "cannot read the Arrow stream: %s",
                 FC_PATH(why != NULL ? why : fc_errno_text(code)));
    error->system_code = code;
    return FC_SYSTEM;
}

void fc_arrow_release(fc_arrow_batch *batch) {
    if (batch->array.release != NULL)
        batch->array.release(&batch->array);
    if (batch->schema.release != NULL)
        batch->schema.release(&batch->schema);
    *batch = (fc_arrow_batch){0};
}
