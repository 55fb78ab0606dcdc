/* Reading a field's declaration. */
#include <math.h>

#include "arrow/library.h"
#include "base/digits.h"
#include "model/field/parse.h"
#include "model/field/time.h"
#include "json/groups.h"

enum { TIME = FC_KIND_FLOAT64 + 1 };

static const fc_member_row MEMBERS[] = {
    {"from", "The cell's name, or a list of names for a vector. By default, the field's name.",
     .schema = FC_SCHEMA_OF_NAME_OR_NAMES},
    {"dtype", "Unset, it follows from how the columns read the field.",
     FC_CHOICE_IN(fc_field, stated_dtype, "string", "int64", "float32", "float64", "time"),
     .usual = -1, .is_unstated = true},
    {"separator",
     "The cell is a list, cut at this text: a space for runs of white space, the empty string for "
     "single bytes.",
     FC_STRING_IN(fc_field, stated_separator)},
    {"list", "The cell is a list as programs print it: [1, 2], ['a', 'b'], {a,b} or [0.1 0.2].",
     FC_BOOLEAN_IN(fc_field, is_printed)},
    {"shape", "A fixed shape, such as [1, 2]. A list without one may have any length.",
     .schema = FC_SCHEMA_OF_SHAPE(1)},
    {"default",
     "Stands for a missing cell: a value of the dtype, or a flat array with one for each element.",
     .schema = "'type': ['string', 'number', 'array'], 'items': {'type': ['string', 'number']}"},
    {"na_values", "Cells that count as missing, in place of the input's.",
     .schema = FC_SCHEMA_OF_STRINGS},
    {"normalize", "The Unicode normal form. Unset, words are compared as bytes.",
     FC_CHOICE_IN(fc_field, normalize, "nfc", "nfkc"), .usual = FC_NORMALIZE_NONE},
    {"lower", "Lowers the ASCII letters.", FC_BOOLEAN_IN(fc_field, lower)},
    {"map",
     "Replaces whole values before they are parsed, such as {\"yes\": 1, \"no\": 0}. null makes "
     "one missing.",
     .schema = "'type': 'object', 'additionalProperties': {'not': {'type': ['array', 'object']}}"},
    {"base", "16 reads an int64 from hex digits.", FC_INTEGER_IN(fc_field, base, 2, 36),
     .usual = 10,
     .schema = "'anyOf': [{'enum': [10, 16, '10', '16']}, {'$ref': '#/definitions/template'}]"},
    {"unit", "A text that may stand before or after the number, such as $ or %.",
     FC_STRING_IN(fc_field, unit)},
    {"format", "For a time: a strptime format, or unix. By default, ISO 8601 or 9 Mar 2024.",
     FC_STRING_IN(fc_field, time_format)},
    {0},
};

static bool add_word(fc_words *words, const char *word, fc_arena *arena) {
    arena->out_of_memory |= fc_words_add(words, fc_text_of(word)) < 0;
    return !arena->out_of_memory;
}

void fc_read_word_list(fc_object *object, const fc_json *array, fc_words *words, fc_arena *arena) {
    if (array == NULL || !fc_as_array(object, array, &(size_t){0}))
        return;
    const char *word = "";
    for (const fc_json *item = array->child; item != NULL; item = item->next)
        if (fc_as_string(object, item, &word) && !add_word(words, word, arena))
            return;
}

static void read_from(fc_field *field, fc_object *object, fc_arena *arena) {
    const fc_json *from = fc_member(object, "from");
    fc_expanded single = {.name = field->node.name};
    fc_expansion names = {&single, 1};
    if (fc_json_is_array(from)) {
        names = (fc_expansion){0};
        fc_expand_names(object, from, arena, &names);
        field->node.shape = fc_shape_vector((int64_t)names.count);
        fc_exclusive(object, "from", "separator");
    } else {
        fc_as_string(object, from, &single.name);
    }
    field->from = fc_arena_alloc(arena, names.count, sizeof *field->from);
    for (size_t i = 0; field->from != NULL && i < names.count; i++)
        field->from[field->from_count++] = fc_text_of(names.items[i].name);
}

/* Programs print numbers in one way, whatever the file around them does. */
static void make_numbers_plain(fc_field *field, fc_arena *arena) {
    fc_dialect *own = fc_arena_alloc(arena, 1, sizeof *own);
    if (own == NULL)
        return;
    *own = *field->dialect;
    own->decimal = FC_PLAIN_NUMBERS.decimal;
    own->thousands = FC_PLAIN_NUMBERS.thousands;
    field->dialect = own;
}

static void read_list(fc_field *field, fc_object *object, fc_arena *arena) {
    if (fc_exclusive(object, "list", "separator") && fc_json_is_array(fc_member(object, "from")))
        fc_exclusive(object, "from", "list");
    make_numbers_plain(field, arena);
}

void fc_field_take_from(fc_field *field, fc_join *join, fc_arena *arena) {
    field->join = join;
    FC_APPEND(arena, field->node.inputs, field->node.input_count, &join->node);
    field->dialect = &join->dialect;
    if (field->own_na_values == NULL)
        field->na_values = &join->na_values;
    if (field->is_printed)
        make_numbers_plain(field, arena);
}

static void read_shape(fc_field *field, fc_object *object) {
    field->is_split = field->node.shape.is_list =
        field->stated_separator != NULL || field->is_printed;
    field->separator = fc_text_of(field->stated_separator != NULL ? field->stated_separator : "");
    const fc_json *shape = fc_member(object, "shape");
    if (!fc_as_shape(object, shape, false, &field->node.shape) || object->failed)
        return;
    int64_t size = fc_shape_size(&field->node.shape);
    if (size > (int64_t)FC_MAX_RECORD_BYTES)
        fc_object_fault(object, shape, "limit",
                        "\"shape\" has more elements than fit the limit of 16 MiB a record");
    else if (field->is_split || size == (int64_t)field->from_count)
        return;
    else if (field->dialect->is_typed && field->from_count == 1)
        field->is_split = true; /* a typed list needs no separator */
    else
        fc_object_fault(object, shape, "bad-shape",
                        "\"shape\" %s does not fit the field's %zu cell(s); give a \"separator\", "
                        "\"list\": true, or a name for each element in \"from\"",
                        FC_SHAPE(&field->node.shape), field->from_count);
}

static void read_dtype(fc_field *field, fc_object *object) {
    int dtype = fc_field_states_dtype(field) ? field->stated_dtype : FC_KIND_TEXT;
    const int64_t base = field->base;
    if (field->time_format != NULL) {
        const char *fault = fc_time_format_fault(field->time_format);
        if (fault != NULL)
            fc_object_fault(object, fc_member(object, "format"), "bad-value", FC_CAUSE,
                            FC_REASON_ARGS(fault));
        if (fc_field_states_dtype(field) && dtype != TIME)
            fc_object_fault(object, fc_member(object, "format"), "conflict",
                            "\"format\" is for times; set \"dtype\" to \"time\"");
        dtype = TIME;
    }
    if (fc_member(object, "base") != NULL) {
        if (base != 10 && base != 16)
            fc_object_fault(object, fc_member(object, "base"), "bad-value",
                            "\"base\" must be 10 or 16");
        if ((fc_field_states_dtype(field) || dtype == TIME) && dtype != FC_KIND_INT64)
            fc_object_fault(object, fc_member(object, "base"), "conflict",
                            "\"base\" is for integers; set \"dtype\" to \"int64\"");
        dtype = FC_KIND_INT64;
    }
    field->is_time = dtype == TIME;
    field->node.kind = field->is_time ? FC_KIND_INT64 : (fc_kind)dtype;
}

/* Reads the members that do not depend on the dtype. */
static void read_field(fc_node *node, fc_scope *scope) {
    fc_field *field = node->options;
    fc_object *object = &scope->object;
    fc_arena *arena = scope->arena;
    read_from(field, object, arena);
    if (field->is_printed)
        read_list(field, object, arena);
    read_shape(field, object);
    read_dtype(field, object);
    const fc_json *own = fc_member(object, "na_values");
    if (own != NULL &&
        (field->own_na_values = fc_arena_zeroed(arena, 1, sizeof(fc_words))) != NULL) {
        fc_read_word_list(object, own, field->own_na_values, arena);
        field->na_values = field->own_na_values;
    }
}

/* All that tells the dtype of a field whose values nothing reads. */
static bool has_numeric_default(const fc_object *object) {
    const fc_json *node = fc_member(object, "default");
    return node != NULL && fc_json_is_number(fc_json_is_array(node) ? node->child : node);
}

static void infer_kind(fc_field *field, fc_object *object) {
    if (fc_field_states_dtype(field) || field->node.kind != FC_KIND_TEXT)
        return;
    field->is_time = field->node.uses & FC_USE_TIME;
    if (field->node.uses & (FC_USE_INTEGER | FC_USE_TIME))
        field->node.kind = FC_KIND_INT64;
    else if ((field->node.uses & FC_USE_NUMBER) && (field->node.uses & FC_USE_WORD))
        fc_object_fault(object, object->node != NULL ? NULL : field->node.first_use,
                        "ambiguous-dtype",
                        "it is read both as a number and as a word; state its \"dtype\" in "
                        "\"fields\" (\"int64\" serves both), or declare a second field \"from\" "
                        "the same cell");
    else if ((field->node.uses & FC_USE_NUMBER) ||
             (field->node.uses <= FC_USE_PRESENCE &&
              (has_numeric_default(object) || field->unit != NULL)))
        field->node.kind = FC_KIND_FLOAT32;
}

static void check_unit(const fc_field *field, fc_object *object) {
    const fc_json *node = fc_member(object, "unit");
    fc_text unit = fc_text_of(field->unit);
    if (strspn(field->unit, "+-.,()") == unit.size || strpbrk(field->unit, "0123456789") != NULL ||
        fc_text_trim(unit).size < unit.size)
        fc_object_fault(object, node, "bad-value",
                        "\"unit\" must be a text such as \"$\" or \"kg\", without digits or blanks "
                        "around it");
    else if (field->node.kind == FC_KIND_TEXT || field->is_time || field->base != 10)
        fc_object_fault(object, node, "conflict",
                        "\"unit\" is for decimal numbers; remove it, or set \"dtype\" to "
                        "\"float32\", \"float64\" or \"int64\"");
}

/* Reads a JSON value of the field's dtype. */
static bool read_item(const fc_field *field, fc_object *object, const fc_json *node,
                      fc_arena *arena, fc_item *item) {
    *item = (fc_item){0};
    if (field->node.kind == FC_KIND_INT64)
        return fc_as_integer(object, node, INT64_MIN, INT64_MAX, &item->integer);
    if (field->node.kind == FC_KIND_TEXT) {
        const char *string = "";
        if (!fc_as_string(object, node, &string))
            return false;
        /* A copy, since kernels read past a text's end. */
        item->text = (fc_text){fc_arena_copy(arena, fc_text_of(string)), strlen(string)};
        return item->text.data != NULL;
    }
    if (!fc_as_number(object, node, &item->number))
        return false;
    if (field->node.kind == FC_KIND_FLOAT32)
        item->number = (float)item->number;
    return isfinite(item->number) ||
           fc_object_fault(object, node, "bad-value",
                           "%s does not fit float32; set \"dtype\" to \"float64\"",
                           FC_NUMBER(fc_json_number(node)));
}

static void read_default(fc_field *field, fc_object *object, fc_arena *arena) {
    const fc_json *node = fc_member(object, "default");
    if (node == NULL)
        return;
    size_t count = fc_json_is_array(node) ? (size_t)fc_json_count(node) : 1;
    if (fc_json_is_array(node) && !field->node.shape.is_list &&
        (int64_t)count != fc_shape_size(&field->node.shape)) {
        fc_object_fault(object, node, "bad-shape",
                        "\"default\" has %zu elements, but the shape is %s; give one value, or a "
                        "flat array with one for each element",
                        count, FC_SHAPE(&field->node.shape));
        return;
    }
    field->defaults = fc_arena_alloc(arena, count, sizeof *field->defaults);
    node = fc_json_is_array(node) ? node->child : node;
    for (size_t i = 0; field->defaults != NULL && i < count; i++, node = node->next) {
        fc_item *item = &field->defaults[field->default_count];
        if (!read_item(field, object, node, arena, item))
            return;
        bool is_empty_item =
            field->node.shape.is_list && field->node.kind == FC_KIND_TEXT && !item->text.size;
        field->default_count += !is_empty_item;
    }

    field->node.defaults =
        fc_value_of_items(field->node.kind, field->defaults, field->default_count, arena);
}

/* A map's value is a number, or text that stands in for the cell's. */
static bool read_map_value(const fc_field *field, fc_object *object, const fc_json *node,
                           fc_arena *arena, fc_item *item) {
    if (fc_json_is_number(node) && field->node.kind != FC_KIND_TEXT)
        return read_item(field, object, node, arena, item);
    char digits[FC_DIGITS_BYTES] = "";
    const char *string = fc_json_is_true(node) ? "true" : fc_json_is_false(node) ? "false" : digits;
    double number = 0;
    if (fc_json_is_number(node) && fc_as_number(object, node, &number))
        *(number == floor(number) && fabs(number) < 0x1p53 ? fc_print_int64(digits, (int64_t)number)
                                                           : fc_print_float64(digits, number)) =
            '\0';
    else if (fc_json_is_string(node))
        string = fc_json_string(node);
    else if (!fc_json_is_bool(node) && !fc_json_is_null(node))
        return fc_object_fault(object, node, "wrong-type",
                               "each value of \"map\" must be a number, a string or null");
    *item = (fc_item){.text = {fc_arena_copy(arena, fc_text_of(string)), strlen(string)}};
    if (item->text.data == NULL || field->node.kind == FC_KIND_TEXT)
        return item->text.data != NULL;
    const char *fault = fc_parse_item(field, item->text, arena, item);
    return fault == NULL || fc_object_fault(object, node, "bad-value", "in \"map\", %s " FC_CAUSE,
                                            FC_NAME(string), FC_REASON_ARGS(fault));
}

static void read_map(fc_field *field, fc_object *object, fc_arena *arena) {
    const fc_json *map = fc_member(object, "map");
    if (map == NULL)
        return;
    if (!fc_json_is_object(map)) {
        fc_object_fault(object, map, "wrong-type", "\"map\" must be an object: {\"yes\": 1}");
        return;
    }
    field->map_values = fc_arena_alloc(arena, (size_t)fc_json_count(map), sizeof(fc_item));
    for (const fc_json *entry = map->child; field->map_values && entry != NULL; entry = entry->next)
        if (read_map_value(field, object, entry, arena, &field->map_values[field->map.count]) &&
            !add_word(&field->map, entry->string, arena))
            return;
}

/* Settles the dtype, now that every use is known, and reads the members that are values of it. */
static void bind_field(fc_node *node, fc_scope *scope) {
    fc_field *field = node->options;
    infer_kind(field, &scope->object);
    if (field->unit != NULL && !scope->object.failed)
        check_unit(field, &scope->object);
    if (scope->object.failed)
        return;
    read_default(field, &scope->object, scope->arena);
    read_map(field, &scope->object, scope->arena);
    /* A command with Arrow does not yet know whether its rows will be typed. */
    if (scope->object.failed || !(field->dialect->is_typed || FC_ARROW_READING != NULL))
        return;
    field->na_index = fc_index_by_value(field, field->na_values, false, scope->arena);
    field->map_index = fc_index_by_value(field, &field->map,
                                         field->lower && node->kind == FC_KIND_TEXT, scope->arena);
}

static void release_field(fc_node *node) {
    fc_field *field = node->options;
    if (field->own_na_values != NULL)
        fc_words_free(field->own_na_values);
    fc_words_free(&field->map);
    fc_value_index_free(field->na_index);
    fc_value_index_free(field->map_index);
}

const fc_node_type FC_FIELD = {
    .name = "field",
    .help = "Turns cells into typed values.",
    .members = MEMBERS,
    .role = FC_ROLE_FIELD,
    .read = read_field,
    .bind = bind_field,
    .evaluate = fc_field_evaluate,
    .state = fc_field_state,
    .warn = fc_field_warn,
    .release = release_field,
};
