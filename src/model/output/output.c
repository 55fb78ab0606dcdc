#include "model/output/output.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tensor/cast.h"
#include "json/groups.h"

extern const fc_output_type FC_DENSE, FC_IDS, FC_SPARSE, FC_RAGGED, FC_SEQUENCE;
const fc_output_type *const FC_OUTPUT_TYPES[] = {&FC_DENSE,  &FC_IDS,      &FC_SPARSE,
                                                 &FC_RAGGED, &FC_SEQUENCE, NULL};

/* The name goes into file names, with a suffix. */
enum { LONGEST_NAME = 200 };

static bool read_columns(fc_output *output, fc_scope *scope) {
    fc_expansion names = {0};
    if (!fc_expand_names(&scope->object, fc_require(&scope->object, "columns"), scope->arena,
                         &names))
        return false;
    output->columns = fc_arena_zeroed(scope->arena, names.count, sizeof *output->columns);
    bool usable = output->columns != NULL;
    for (size_t i = 0; output->columns != NULL && i < names.count; i++) {
        fc_node *column = scope->column(scope, names.items[i].node, names.items[i].name);
        if (column != NULL) {
            output->columns[output->column_count++].column = column;
            output->is_provisional |= column->is_provisional;
        }
        usable &= column != NULL && !column->failed;
    }
    return usable;
}

void fc_output_bind(fc_output *output, fc_scope *scope) {
    fc_object *object = &scope->object;
    if (!fc_text_is_identifier(fc_text_of(output->name)) || strlen(output->name) > LONGEST_NAME)
        fc_object_fault(object, NULL, "bad-name",
                        "this cannot name a tensor; use up to 200 letters, digits and \"_\", with "
                        "no digit first");
    const char *names[FC_COUNT(FC_OUTPUT_TYPES)] = {0};
    for (size_t i = 0; FC_OUTPUT_TYPES[i] != NULL; i++)
        names[i] = FC_OUTPUT_TYPES[i]->name;
    int chosen = 0;
    if (!fc_object_type(object, names, &chosen))
        return;
    output->type = FC_OUTPUT_TYPES[chosen];
    fc_object_check(object, FC_MEMBER_NAMES(output->type->members), FC_LIST("type", "description"));
    fc_read_members(object, output->type->members, output);
    output->states_shape = fc_as_shape(object, fc_member(object, "shape"), true, &output->shape);
    if (read_columns(output, scope))
        output->type->bind(output, scope);
}

uint64_t fc_output_row_bytes(const fc_output *output) {
    uint64_t elements = output->is_fixed ? (uint64_t)fc_shape_size(&output->shape) : 0;
    return FC_MIN(elements, UINT64_C(1) << 40) * fc_dtype_size(output->dtype);
}

/* `offset` holds the listed position while sorting, so that ties stay as listed. */
static int compare_placements(const void *left, const void *right) {
    const fc_placement *a = left;
    const fc_placement *b = right;
    int order = strcmp(a->column->tensorflow_name, b->column->tensorflow_name);
    return order != 0 ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

bool fc_output_place(fc_output *output, fc_scope *scope) {
    for (size_t i = 0; i < output->column_count; i++)
        output->columns[i].offset = (int64_t)i;
    if (output->order == FC_BY_TENSORFLOW_NAME)
        qsort(output->columns, output->column_count, sizeof *output->columns, compare_placements);
    for (fc_placement *at = output->columns; at < output->columns + output->column_count; at++) {
        bool is_step = fc_output_is_sequence(output) && at->column->type->role == FC_ROLE_NUMERIC;
        at->offset = output->width;
        at->width = output->holds_ids || is_step ? 1 : at->column->width;
        if (__builtin_add_overflow(output->width, at->width, &output->width))
            return fc_object_fault(&scope->object, fc_member(&scope->object, "columns"), "limit",
                                   "its width does not fit int64; use fewer buckets");
    }
    return true;
}

void fc_output_read_dtype(fc_output *output, fc_scope *scope) {
    int dtype = output->stated_dtype >= 0 ? output->stated_dtype
                : output->holds_ids       ? FC_INT64
                                          : FC_FLOAT32;
    output->dtype = (fc_dtype)dtype;
    for (size_t i = 0; output->holds_ids && i < output->column_count; i++) {
        const fc_node *column = output->columns[i].column;
        if (column->num_ids - 1 > FC_DTYPES[dtype].highest)
            fc_object_fault(&scope->object, fc_member(&scope->object, "dtype"), "id-range",
                            "the ids of %s go up to %" PRId64 ", which does not fit %s; choose a "
                            "wider \"dtype\"",
                            FC_NAME(column->name), column->num_ids - 1, FC_DTYPE_NAMES[dtype]);
    }
}

void fc_output_fit_shape(fc_output *output, fc_scope *scope) {
    const fc_json *node = fc_member(&scope->object, "shape");
    const fc_shape stated = output->shape;
    output->is_fixed = true;
    output->shape = fc_shape_vector(output->width);
    if (scope->object.failed || !output->states_shape)
        return;
    fc_shape shape = stated;
    int64_t *unknown = NULL;
    for (int i = 0; i < shape.rank; i++)
        if (shape.dims[i] == -1)
            *(unknown = &shape.dims[i]) = 1;
    if (unknown != NULL)
        *unknown = output->width / fc_shape_size(&shape);
    if (fc_shape_size(&shape) == output->width)
        output->shape = shape;
    else if (!output->is_provisional)
        fc_object_fault(&scope->object, node, "bad-shape",
                        "\"shape\" %s does not fit the %" PRId64 " slots of its columns; change "
                        "one or the other",
                        FC_SHAPE(&stated), output->width);
}

bool fc_output_set_pad(fc_output *output, int64_t pad) {
    const fc_dtype_info *dtype = &FC_DTYPES[output->dtype];
    output->pad_id = pad;
    return fc_cast(FC_KIND_INT64, &pad, 1, output->dtype, output->pad_element) &&
           pad >= dtype->lowest && pad <= dtype->highest;
}

void fc_output_read_pad(fc_output *output, fc_scope *scope) {
    const fc_json *node = fc_member(&scope->object, "pad_value");
    int64_t integer = 0;
    double number = 0;
    bool fits = true;
    if (output->holds_ids || !FC_DTYPES[output->dtype].is_float) {
        output->has_pad = fc_as_integer(&scope->object, node, INT64_MIN, INT64_MAX, &integer);
        fits = fc_output_set_pad(output, integer);
    } else {
        output->has_pad = fc_as_number(&scope->object, node, &number);
        fits = fc_cast(FC_KIND_FLOAT64, &number, 1, output->dtype, output->pad_element);
    }
    if (!fits)
        fc_object_fault(&scope->object, node, "bad-value",
                        "\"pad_value\" does not fit %s; change it, or the \"dtype\"",
                        FC_DTYPE_NAMES[output->dtype]);
}

void fc_output_add_coo_parts(fc_output *output) {
    fc_output_add_part(output, FC_PART_COORDINATES, ".indices", FC_INT64);
    fc_output_add_part(output, FC_PART_VALUES, ".values", output->dtype);
    fc_output_add_part(output, FC_PART_SHAPE, ".dense_shape", FC_INT64);
}

void fc_output_add_part(fc_output *output, fc_part_role role, const char *suffix, fc_dtype dtype) {
    output->parts[output->part_count++] = (fc_part){role, suffix, dtype};
}

void fc_output_refuse(fc_scope *scope, const fc_node *column, const char *reason) {
    const fc_json *node = fc_member(&scope->object, "columns");
    for (const fc_json *item = node->child; item != NULL; item = item->next)
        if (fc_json_is_string(item) && strcmp(fc_json_string(item), column->name) == 0)
            node = item;
    fc_object_fault(&scope->object, node, "wrong-column", "the %s column %s " FC_CAUSE,
                    column->type->name, FC_NAME(column->name), FC_REASON_ARGS(reason));
}

void fc_output_expect_width(fc_scope *scope, const fc_node *column) {
    if (column->type->role == FC_ROLE_NUMERIC && column->shape.is_list)
        fc_output_refuse(scope, column,
                         "is a list of any length; give its field a \"shape\", reduce it with sum "
                         "or mean in \"expr\", or use a sequence output");
}
