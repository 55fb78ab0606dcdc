/* Reading a field's declaration. */
#include <math.h>

#include "base/digits.h"
#include "field/parse.h"
#include "field/time.h"
#include "json/groups.h"

const char *const FC_FIELD_MEMBERS[] = {
    "description", "from",  "dtype", "separator", "shape",  "default", "na_values",
    "normalize",   "lower", "map",   "base",      "format", NULL};

static bool add_word(fc_words *words, const char *word, fc_arena *arena) {
    arena->out_of_memory |= fc_words_add(words, fc_text_of(word)) < 0;
    return !arena->out_of_memory;
}

void fc_read_word_list(fc_object *object, const cJSON *array, fc_words *words, fc_arena *arena) {
    if (array == NULL || !fc_as_array(object, array, &(size_t){0}))
        return;
    const char *word = "";
    for (const cJSON *item = array->child; item != NULL; item = item->next)
        if (fc_as_string(object, item, &word) && !add_word(words, word, arena))
            return;
}

static void read_from(fc_field *field, fc_object *object, fc_arena *arena) {
    const cJSON *from = fc_member(object, "from");
    fc_expanded single = {.name = field->name};
    fc_expansion names = {&single, 1};
    if (cJSON_IsArray(from)) {
        names = (fc_expansion){0};
        fc_expand_names(object, from, arena, &names);
        field->shape = fc_shape_vector((int64_t)names.count);
        fc_exclusive(object, "from", "separator");
    } else {
        fc_as_string(object, from, &single.name);
    }
    field->from = fc_arena_alloc(arena, names.count, sizeof *field->from);
    for (size_t i = 0; field->from != NULL && i < names.count; i++)
        field->from[field->from_count++] = fc_text_of(names.items[i].name);
}

static void read_shape(fc_field *field, fc_object *object) {
    const char *separator = "";
    field->is_split = field->shape.is_list = fc_get_string(object, "separator", &separator);
    field->separator = fc_text_of(separator);
    const cJSON *shape = fc_member(object, "shape");
    if (!fc_as_shape(object, shape, false, &field->shape) || object->failed)
        return;
    int64_t size = fc_shape_size(&field->shape);
    if (size > (int64_t)FC_MAX_RECORD_BYTES)
        fc_object_fault(object, shape, "limit",
                        "\"shape\" has more elements than fit the limit of 16 MiB a record");
    else if (!field->is_split && size != (int64_t)field->from_count)
        fc_object_fault(
            object, shape, "bad-shape",
            "\"shape\" %s does not fit the field's %zu cell(s); give a \"separator\", or "
            "a name for each element in \"from\"",
            FC_SHAPE(&field->shape), field->from_count);
}

static void read_dtype(fc_field *field, fc_object *object) {
    enum { TIME = FC_KIND_FLOAT64 + 1 };
    int dtype = FC_KIND_TEXT;
    int64_t base = 10;
    field->states_dtype = fc_get_choice(
        object, "dtype", FC_LIST("string", "int64", "float32", "float64", "time"), &dtype);
    if (fc_get_string(object, "format", &field->time_format)) {
        const char *fault = fc_time_format_fault(field->time_format);
        if (fault != NULL)
            fc_object_fault(object, fc_member(object, "format"), "bad-value", "%s", fault);
        if (field->states_dtype && dtype != TIME)
            fc_object_fault(object, fc_member(object, "format"), "conflict",
                            "\"format\" is for times; set \"dtype\" to \"time\"");
        dtype = TIME;
    }
    if (fc_get_integer(object, "base", 2, 36, &base)) {
        if (base != 10 && base != 16)
            fc_object_fault(object, fc_member(object, "base"), "bad-value",
                            "\"base\" must be 10 or 16");
        if ((field->states_dtype || dtype == TIME) && dtype != FC_KIND_INT64)
            fc_object_fault(object, fc_member(object, "base"), "conflict",
                            "\"base\" is for integers; set \"dtype\" to \"int64\"");
        dtype = FC_KIND_INT64;
    }
    field->is_hex = base == 16;
    field->is_time = dtype == TIME;
    field->kind = field->is_time ? FC_KIND_INT64 : (fc_kind)dtype;
}

void fc_field_read(fc_field *field, fc_object *object, const fc_words *na_values, fc_arena *arena) {
    if (object->node != NULL)
        fc_object_check(object, FC_FIELD_MEMBERS, NULL);
    read_from(field, object, arena);
    read_shape(field, object);
    read_dtype(field, object);
    const cJSON *own = fc_member(object, "na_values");
    fc_read_word_list(object, own, &field->own_na_values, arena);
    field->na_values = own != NULL ? &field->own_na_values : na_values;
    int form = FC_NORMALIZE_NONE;
    fc_get_choice(object, "normalize", FC_LIST("nfc", "nfkc"), &form);
    field->normalize = (fc_normal_form)form;
    fc_get_bool(object, "lower", &field->lower);
    field->failed = object->failed;
    field->has_strays = object->has_strays;
}

/* All that tells the dtype of a field whose values nothing reads. */
static bool has_numeric_default(const fc_object *object) {
    const cJSON *node = fc_member(object, "default");
    return node != NULL && cJSON_IsNumber(cJSON_IsArray(node) ? node->child : node);
}

static void infer_kind(fc_field *field, fc_object *object) {
    if (field->states_dtype || field->kind != FC_KIND_TEXT)
        return;
    if (field->uses & FC_USE_INTEGER)
        field->kind = FC_KIND_INT64;
    else if ((field->uses & FC_USE_NUMBER) && (field->uses & FC_USE_WORD))
        fc_object_fault(object, object->node != NULL ? NULL : field->first_use, "ambiguous-dtype",
                        "it is read both as a number and as a word; state its \"dtype\" in "
                        "\"fields\" (\"int64\" serves both), or declare a second field \"from\" "
                        "the same cell");
    else if ((field->uses & FC_USE_NUMBER) ||
             (field->uses <= FC_USE_PRESENCE && has_numeric_default(object)))
        field->kind = FC_KIND_FLOAT32;
}

/* Reads a JSON value of the field's dtype. */
static bool read_item(const fc_field *field, fc_object *object, const cJSON *node, fc_arena *arena,
                      fc_item *item) {
    *item = (fc_item){0};
    if (field->kind == FC_KIND_INT64)
        return fc_as_integer(object, node, INT64_MIN, INT64_MAX, &item->integer);
    if (field->kind == FC_KIND_TEXT) {
        const char *string = "";
        if (!fc_as_string(object, node, &string))
            return false;
        /* A copy, since kernels read past a text's end. */
        item->text = (fc_text){fc_arena_copy(arena, fc_text_of(string)), strlen(string)};
        return item->text.data != NULL;
    }
    if (!fc_as_number(object, node, &item->number))
        return false;
    if (field->kind == FC_KIND_FLOAT32)
        item->number = (float)item->number;
    return isfinite(item->number) ||
           fc_object_fault(object, node, "bad-value",
                           "%s does not fit float32; set \"dtype\" to \"float64\"",
                           FC_NUMBER(node->valuedouble));
}

static void read_default(fc_field *field, fc_object *object, fc_arena *arena) {
    const cJSON *node = fc_member(object, "default");
    if (node == NULL)
        return;
    size_t count = cJSON_IsArray(node) ? (size_t)cJSON_GetArraySize(node) : 1;
    if (cJSON_IsArray(node) && !field->shape.is_list &&
        (int64_t)count != fc_shape_size(&field->shape)) {
        fc_object_fault(object, node, "bad-shape",
                        "\"default\" has %zu elements, but the shape is %s; give one value, or a "
                        "flat array with one for each element",
                        count, FC_SHAPE(&field->shape));
        return;
    }
    field->defaults = fc_arena_alloc(arena, count, sizeof *field->defaults);
    node = cJSON_IsArray(node) ? node->child : node;
    for (size_t i = 0; field->defaults != NULL && i < count; i++, node = node->next) {
        fc_item *item = &field->defaults[field->default_count];
        if (!read_item(field, object, node, arena, item))
            return;
        bool is_empty_item =
            field->shape.is_list && field->kind == FC_KIND_TEXT && !item->text.size;
        field->default_count += !is_empty_item;
    }
    field->has_default = field->default_count > 0;
}

/* A map's value is a number, or text that stands in for the cell's. */
static bool read_map_value(const fc_field *field, fc_object *object, const cJSON *node,
                           fc_arena *arena, fc_item *item) {
    if (cJSON_IsNumber(node) && field->kind != FC_KIND_TEXT)
        return read_item(field, object, node, arena, item);
    char digits[FC_DIGITS_BYTES] = "";
    const char *string = cJSON_IsTrue(node) ? "true" : cJSON_IsFalse(node) ? "false" : digits;
    double number = 0;
    if (cJSON_IsNumber(node) && fc_as_number(object, node, &number))
        *(number == floor(number) && fabs(number) < 0x1p53 ? fc_print_int64(digits, (int64_t)number)
                                                           : fc_print_float64(digits, number)) =
            '\0';
    else if (cJSON_IsString(node))
        string = node->valuestring;
    else if (!cJSON_IsBool(node) && !cJSON_IsNull(node))
        return fc_object_fault(object, node, "wrong-type",
                               "each value of \"map\" must be a number, a string or null");
    *item = (fc_item){.text = {fc_arena_copy(arena, fc_text_of(string)), strlen(string)}};
    if (item->text.data == NULL || field->kind == FC_KIND_TEXT)
        return item->text.data != NULL;
    const char *fault = fc_parse_item(field, item->text, arena, item);
    return fault == NULL ||
           fc_object_fault(object, node, "bad-value", "in \"map\", %s %s", FC_NAME(string), fault);
}

static void read_map(fc_field *field, fc_object *object, fc_arena *arena) {
    const cJSON *map = fc_member(object, "map");
    if (map == NULL)
        return;
    if (!cJSON_IsObject(map)) {
        fc_object_fault(object, map, "wrong-type", "\"map\" must be an object: {\"yes\": 1}");
        return;
    }
    field->map_values = fc_arena_alloc(arena, (size_t)cJSON_GetArraySize(map), sizeof(fc_item));
    for (const cJSON *entry = map->child; field->map_values && entry != NULL; entry = entry->next)
        if (read_map_value(field, object, entry, arena, &field->map_values[field->map.count]) &&
            !add_word(&field->map, entry->string, arena))
            return;
}

void fc_field_bind(fc_field *field, fc_object *object, fc_arena *arena) {
    if (!field->failed)
        infer_kind(field, object);
    if (!field->failed && !object->failed) {
        read_default(field, object, arena);
        read_map(field, object, arena);
    }
    field->failed |= object->failed || field->has_strays;
}

void fc_field_release(fc_field *field) {
    fc_words_free(&field->own_na_values);
    fc_words_free(&field->map);
}
