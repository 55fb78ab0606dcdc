#include "model/column/column.h"

#include <inttypes.h>

#include "model/field/field.h"
#include "model/node/learner.h"

extern const fc_node_type FC_NUMERIC, FC_BUCKETIZED, FC_HASH_BUCKET, FC_VOCABULARY, FC_IDENTITY,
    FC_CROSSED, FC_WEIGHTED, FC_INDICATOR, FC_EMBEDDING, FC_ID_COUNT, FC_TARGET_MEAN;

const fc_node_type *const FC_COLUMN_TYPES[] = {
    &FC_NUMERIC,  &FC_BUCKETIZED, &FC_HASH_BUCKET, &FC_VOCABULARY, &FC_IDENTITY,    &FC_CROSSED,
    &FC_WEIGHTED, &FC_INDICATOR,  &FC_EMBEDDING,   &FC_ID_COUNT,   &FC_TARGET_MEAN, NULL,
};

const fc_node_type *fc_column_type_of(const fc_json *declaration) {
    const char *name = fc_json_string(fc_json_member(declaration, "type"));
    const fc_node_type *const *type = FC_COLUMN_TYPES;
    while (*type != NULL && (name == NULL || strcmp((*type)->name, name) != 0))
        type++;
    return *type;
}

void fc_column_read(fc_node *column, fc_scope *scope) {
    fc_object *object = &scope->object;
    const char *names[FC_COUNT(FC_COLUMN_TYPES)] = {0};
    for (size_t i = 0; FC_COLUMN_TYPES[i] != NULL; i++)
        names[i] = FC_COLUMN_TYPES[i]->name;
    int chosen = 0;
    if (!fc_object_type(object, names, &chosen))
        return;
    const fc_node_type *type = FC_COLUMN_TYPES[chosen];
    fc_object_check_against(object, FC_MEMBER_NAMES(type->members), FC_LIST("type", "description"),
                            FC_MEMBER_NAMES(FC_FIELD.members),
                            "it belongs to the field, under \"fields\"");
    column->options = fc_arena_zeroed(scope->arena, 1, type->options_size);
    if (column->options == NULL)
        return;
    column->type = type;
    column->kind = FC_KIND_INT64;

    fc_read_members(object, type->members, column->options);
    if (type->learner != NULL && type->learner->extends)
        fc_as_bool(object, fc_member(object, FC_COUNTED), &column->is_counted);
    type->read(column, scope);
}

void fc_reject_many_ids(const fc_node *column, fc_batch *batch, size_t row) {
    fc_batch_reject(batch, row, "limit",
                    "column %s: the row is over the limit of 2^20 (1,048,576) ids in one column",
                    FC_NAME(column->name));
}

void fc_column_tally(const fc_node *column, fc_batch *batch) {
    const fc_value *value = fc_value_of(column, batch);
    fc_tally *tally = fc_tally_of(column, batch);
    if (fc_id_source(column) != column)
        return;
    size_t empty_lists = fc_value_count_empty_lists(value, batch->rows);
    tally->values += value->count + empty_lists;
    tally->missing += empty_lists;
    for (size_t row = 0; column->num_ids > 0 && value->count > FC_MAX_ROW_IDS && row < batch->rows;
         row++)
        if (fc_value_length(value, row) > FC_MAX_ROW_IDS)
            fc_reject_many_ids(column, batch, row);
}

void fc_column_name_id(const fc_node *column, int64_t id, fc_buffer *out) {
    column = fc_id_source(column);
    if (id == 0 && column->reserves_zero)
        fc_buffer_add(out, "(missing)");
    else if (column->type->name_id != NULL)
        column->type->name_id(column, id, out);
    else
        fc_buffer_format(out, "%" PRId64, id);
}

void fc_node_add_input(fc_node *column, fc_scope *scope, fc_node *input) {
    if (input != NULL)
        FC_APPEND(scope->arena, column->inputs, column->input_count, input);
}

fc_node *fc_named_field(fc_scope *scope, const fc_json *node, unsigned use) {
    const char *name = "";
    return fc_as_string(&scope->object, node, &name) ? scope->field(scope, node, name, use) : NULL;
}

fc_node *fc_named_column(fc_scope *scope, const fc_json *node) {
    const char *name = "";
    return fc_as_string(&scope->object, node, &name) ? scope->column(scope, node, name) : NULL;
}

void fc_column_read_key(fc_node *column, fc_scope *scope, unsigned use) {
    const fc_json *key = fc_member(&scope->object, "key");
    fc_node_add_input(column, scope,
                      key != NULL ? fc_named_field(scope, key, use)
                                  : scope->field(scope, NULL, column->name, use));
}

void fc_column_read_source(fc_node *column, fc_scope *scope) {
    fc_node_add_input(column, scope, fc_named_column(scope, fc_require(&scope->object, "column")));
}

bool fc_column_bind_source(fc_node *column, fc_scope *scope) {
    const fc_node *source = column->inputs[0];
    column->shape = source->shape;
    column->width = column->num_ids = source->num_ids;
    column->reserves_zero = source->reserves_zero;
    column->is_weighted = source->is_weighted;
    return fc_expect_ids(source, scope);
}

bool fc_expect_ids(const fc_node *source, fc_scope *scope) {
    return source->type->role == FC_ROLE_CATEGORICAL ||
           fc_object_fault(&scope->object, fc_member(&scope->object, "column"), "wrong-source",
                           "\"column\" must be categorical, but %s is of type %s; name one that "
                           "yields ids, such as a vocabulary or bucketized column",
                           FC_NAME(source->name), source->type->name);
}

bool fc_expect_numeric(const fc_node *source, fc_scope *scope) {
    return source->type->role == FC_ROLE_NUMERIC ||
           fc_object_fault(&scope->object, fc_member(&scope->object, "column"), "wrong-source",
                           "\"column\" must be numeric, but %s is of type %s; to read a field, use "
                           "\"key\"",
                           FC_NAME(source->name), source->type->name);
}

bool fc_column_pass_ids(const fc_node *column, fc_batch *batch, fc_value *value) {
    *value = *fc_value_of(column->inputs[0], batch);
    return true;
}

bool fc_expect_numbers(const fc_node *field, fc_scope *scope, const char *member) {
    return field->kind != FC_KIND_TEXT ||
           fc_object_fault(&scope->object, fc_member(&scope->object, member), "wrong-dtype",
                           "it reads numbers, but the field %s is a string; change the field's "
                           "\"dtype\"",
                           FC_NAME(field->name));
}
