#include "model/column/embedding_table.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "tensor/npy.h"

static void read_initializer(fc_embedding_table *table, fc_object *object, const fc_json *node) {
    const fc_json *range = fc_json_count(node) == 1 ? fc_json_member(node, "uniform") : NULL;
    table->origin = range != NULL ? FC_TABLE_UNIFORM : FC_TABLE_TRUNCATED_NORMAL;
    if (fc_json_is_string(node))
        fc_as_choice(object, node, FC_LIST("truncated_normal"), &(int){0});
    else if (range == NULL || !fc_json_is_array(range) || fc_json_count(range) != 2)
        fc_object_fault(
            object, node, "bad-value",
            "\"initializer\" must be \"truncated_normal\" or {\"uniform\": [low, high]}");
    else if (fc_as_number(object, range->child, &table->low) &&
             fc_as_number(object, range->child->next, &table->high) &&
             !(-FLT_MAX <= table->low && table->low <= table->high && table->high <= FLT_MAX))
        fc_object_fault(object, range, "bad-value",
                        "\"uniform\" must be [low, high], in that order and within float32");
}

void fc_embedding_table_read(fc_embedding_table *table, const char *column, fc_scope *scope) {
    fc_object *object = &scope->object;
    table->name = table->name != NULL ? table->name : column;
    table->weights = table->weights != NULL ? table->weights : "";
    const fc_json *initializer = fc_member(object, "initializer");
    if (initializer != NULL)
        read_initializer(table, object, initializer);
    else if (fc_member(object, "weights") == NULL && object->has_strays)
        object->failed = true;
    else if (fc_member(object, "weights") == NULL && !object->failed)
        fc_object_fault(object, NULL, "missing-member",
                        "it has no table; name a trained one in \"weights\", or ask for a random "
                        "one, which is never trained, with \"initializer\": \"truncated_normal\"");
}

const char *fc_embedding_table_difference(const fc_embedding_table *a,
                                          const fc_embedding_table *b) {
    return a->dimension != b->dimension                                       ? "dimension"
           : strcmp(a->weights, b->weights) != 0                              ? "weights"
           : a->origin != b->origin || a->low != b->low || a->high != b->high ? "initializer"
           : a->seed != b->seed                                               ? "seed"
                                                                              : NULL;
}

/* Makes the file's numbers float32 in C order, unless they are. */
static bool convert(fc_embedding_table *table, const fc_npy_header *header) {
    size_t rows = (size_t)header->shape.dims[0];
    size_t dimension = (size_t)header->shape.dims[1];
    fc_buffer_drop_front(&table->storage, header->data_offset); /* which also aligns them */
    if (header->dtype != FC_FLOAT32 || header->fortran_order) {
        fc_buffer converted = {0};
        float *numbers = fc_buffer_extend(&converted, rows * dimension * sizeof *numbers);
        if (numbers == NULL)
            return false;
        for (size_t i = 0; i < rows * dimension; i++)
            numbers[i] = (float)fc_element_float64(
                header->dtype, table->storage.data,
                header->fortran_order ? i % dimension * rows + i / dimension : i);
        fc_buffer_free(&table->storage);
        table->storage = converted;
    }
    table->numbers = (const float *)table->storage.data;
    return true;
}

static bool load(fc_embedding_table *table, const fc_node *column, fc_scope *scope) {
    fc_object *object = &scope->object;
    const fc_json *node = fc_member(object, "weights");
    const char *path = scope->load(scope, node, &table->storage);
    if (path == NULL)
        return false;
    fc_npy_header header;
    const char *fault = fc_npy_read_header(fc_buffer_text(&table->storage), &header);
    if (fault == NULL && header.data_bytes != table->storage.size - header.data_offset)
        fault = "it is cut short, or has bytes after its data";
    if (fault != NULL)
        return fc_object_fault(object, node, "bad-table",
                               "\"weights\" %s cannot be used: %s; write it with numpy.save",
                               FC_PATH(path), fault);
    fc_shape wanted = {.rank = 2, .dims = {table->rows, table->dimension}};
    if (column->is_provisional)
        wanted.dims[0] = header.shape.dims[0];
    if (!fc_shape_equal(&header.shape, &wanted))
        return fc_object_fault(
            object, node, "bad-table",
            "\"weights\" %s has the shape %s, not %s; it needs a row for each id "
            "of %s, each \"dimension\" wide",
            FC_PATH(path), FC_SHAPE(&header.shape), FC_SHAPE(&wanted),
            FC_NAME(column->inputs[0]->name));
    if (!convert(table, &header))
        return !(scope->arena->out_of_memory = true);
    for (int64_t i = 0, count = fc_shape_size(&wanted); i < count; i++)
        if (!isfinite(table->numbers[i]))
            return fc_object_fault(object, node, "bad-table",
                                   "\"weights\" %s has a NaN or infinity in row %" PRId64,
                                   FC_PATH(path), i / table->dimension);
    return true;
}

void fc_embedding_table_bind(fc_embedding_table *table, const fc_node *column, fc_scope *scope) {
    table->rows = column->num_ids;
    table->random = (fc_random_table){
        table->name, {.rank = 2, .dims = {table->rows, table->dimension}}, column->index};
    if (table->origin == FC_TABLE_FILE)
        load(table, column, scope);
    else if ((uint64_t)fc_shape_size(&table->random.shape) >
             FC_MAX_RANDOM_TABLE_BYTES / sizeof(float))
        fc_object_fault(&scope->object, fc_member(&scope->object, "dimension"), "limit",
                        "a table of %s is over the limit of 4 GiB a random table; use fewer ids or "
                        "a smaller \"dimension\"",
                        FC_SHAPE(&table->random.shape));
}

/* Stored tensors depend on every step from here on, so none may change. */
static double next_fraction(uint64_t *state) {
    uint64_t bits = fc_scramble(*state);
    *state += FC_GOLDEN_RATIO;
    return (double)(bits >> 11) * 0x1p-53;
}

/* By rejection: a point from -2 to 2 is kept as often as the bell curve is high there. */
static double truncated_normal(uint64_t *state) {
    for (;;) {
        double x = 4 * next_fraction(state) - 2;
        if (next_fraction(state) < exp(-x * x / 2))
            return x;
    }
}

/* One stream, seeded with XXH3 of the table's name under `seed`, gives each position in C order
 * the seed of a stream of its own. So a value does not depend on how many rows follow it. */
bool fc_embedding_table_generate(const fc_embedding_table *table, fc_buffer *out) {
    size_t count = (size_t)(table->rows * table->dimension);
    float *numbers = fc_buffer_extend(out, count * sizeof *numbers);
    if (numbers == NULL)
        return false;
    uint64_t seeds = fc_xxh3(table->name, strlen(table->name), (uint64_t)table->seed);
    double root = sqrt((double)table->dimension);
    for (size_t i = 0; i < count; i++) {
        uint64_t state = fc_scramble(seeds + i * FC_GOLDEN_RATIO);
        numbers[i] = (float)(table->origin == FC_TABLE_UNIFORM
                                 ? table->low + (table->high - table->low) * next_fraction(&state)
                                 : truncated_normal(&state) / root);
    }
    return true;
}
