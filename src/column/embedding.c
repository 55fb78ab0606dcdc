/* Table rows, combined. */
#include "column/embedding.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static void read_embedding(fc_column *column, fc_scope *scope) {
    fc_embedding_options *options = column->options;
    fc_object *object = &scope->object;
    fc_column_read_source(column, scope);
    int combiner = FC_COMBINE_MEAN;
    fc_get_choice(object, "combiner", FC_LIST("mean", "sum", "sqrtn"), &combiner);
    options->combiner = (fc_combiner)combiner;
    double max_norm = 0;
    if (fc_get_number(object, "max_norm", &max_norm) &&
        !(max_norm >= FLT_MIN && max_norm <= FLT_MAX))
        fc_object_fault(object, fc_member(object, "max_norm"), "bad-value",
                        "\"max_norm\" must be above 0, and within float32");
    options->max_norm = (float)max_norm;
    fc_embedding_table_read(&options->declared, column->name, scope);
    fc_column *owner = scope->table_owner(scope, options->declared.name);
    if (owner == NULL)
        return;
    fc_embedding_options *first = owner->options;
    options->owner = owner;
    options->table = &first->declared;
    if (owner != column)
        options->is_shared = first->is_shared = true;
}

static void check_agreement(const fc_column *column, fc_object *object) {
    const fc_embedding_options *options = column->options;
    const char *member = fc_embedding_table_difference(&options->declared, options->table);
    if (member != NULL)
        fc_object_fault(object, fc_member(object, member), "table-mismatch",
                        "it shares the table %s with %s, but their \"%s\" differ; make them agree",
                        FC_NAME(options->table->name), FC_NAME(options->owner->name), member);
    else if (!column->is_provisional && column->num_ids != options->table->rows)
        fc_object_fault(object, fc_member(object, "column"), "table-mismatch",
                        "it shares the table %s with %s, but has %" PRId64 " ids, not %" PRId64
                        "; give both the same, as with \"vocabulary_of\"",
                        FC_NAME(options->table->name), FC_NAME(options->owner->name),
                        column->num_ids, options->table->rows);
}

static void bind_embedding(fc_column *column, fc_scope *scope) {
    const fc_embedding_options *options = column->options;
    if (!fc_column_bind_source(column, scope))
        return;
    if (options->owner == column)
        fc_embedding_table_bind(options->table, column, scope);
    else
        check_agreement(column, &scope->object);
    column->width = options->table->dimension;
    if (options->table->origin != FC_TABLE_FILE)
        column->random_table = &options->table->random;
    column->tensorflow_name =
        fc_arena_format(scope->arena, "%s_%sembedding", column->inputs[0].column->tensorflow_name,
                        options->is_shared ? "shared_" : "");
}

static fc_status prepare_embedding(fc_column *column, fc_error *error) {
    return fc_embedding_table_generate(((fc_embedding_options *)column->options)->table, error);
}

static float norm_factor(const fc_embedding_options *options, const float *vector, size_t size) {
    if (options->max_norm == 0)
        return 1;
    double squares = 0;
    for (size_t j = 0; j < size; j++)
        squares += (double)vector[j] * vector[j];
    return sqrt(squares) > options->max_norm ? (float)(options->max_norm / sqrt(squares)) : 1;
}

/* Returns whether the result is finite. */
static bool combine(const fc_embedding_options *options, const fc_value *ids, size_t row,
                    float *restrict out) {
    const size_t size = (size_t)options->table->dimension;
    const bool averages = options->combiner != FC_COMBINE_SUM;
    double total = 0;
    memset(out, 0, size * sizeof *out);
    for (size_t i = fc_value_start(ids, row); i < fc_value_start(ids, row + 1); i++) {
        float weight = ids->weights != NULL ? ids->weights[i] : 1;
        if (ids->integers[i] < 0 || (averages && weight <= 0))
            continue;
        const float *vector = options->table->numbers + (size_t)ids->integers[i] * size;
        float factor = weight * norm_factor(options, vector, size);
        for (size_t j = 0; j < size; j++)
            out[j] += vector[j] * factor;
        total += options->combiner == FC_COMBINE_SQRTN ? (double)weight * weight : weight;
    }
    float divisor = !averages || total == 0                 ? 1
                    : options->combiner == FC_COMBINE_SQRTN ? (float)sqrt(total)
                                                            : (float)total;
    bool finite = isfinite(divisor);
    for (size_t j = 0; j < size; j++) {
        out[j] /= divisor;
        finite &= fabsf(out[j]) < INFINITY;
    }
    return finite;
}

static bool expand_embedding(const fc_column *column, fc_batch *batch, const fc_value *ids,
                             fc_value *numbers) {
    const fc_embedding_options *options = column->options;
    const size_t size = (size_t)column->width;
    float *floats = fc_batch_alloc(batch, batch->rows * size, sizeof *floats);
    if (floats == NULL)
        return false;
    bool is_lookup =
        ids->offsets == NULL && ids->stride == 1 && ids->weights == NULL && options->max_norm == 0;
    for (size_t row = 0; row < batch->rows; row++) {
        float *out = floats + row * size;
        if (is_lookup && ids->integers[row] >= 0)
            memcpy(out, options->table->numbers + (size_t)ids->integers[row] * size,
                   size * sizeof *out);
        else if (!combine(options, ids, row, out))
            fc_batch_reject(batch, row, "column %s: the weighted sum does not fit float32",
                            FC_NAME(column->name));
    }
    *numbers = (fc_value){FC_KIND_FLOAT32, batch->rows * size, .floats = floats, .stride = size};
    return true;
}

static void release_embedding(fc_column *column) {
    fc_buffer_free(&((fc_embedding_options *)column->options)->declared.storage);
}

const fc_column_type FC_EMBEDDING = {
    .name = "embedding",
    .members = FC_LIST("column", "dimension", "combiner", "max_norm", "weights", "table",
                       "initializer", "seed"),
    .role = FC_ROLE_ENCODED,
    .options_size = sizeof(fc_embedding_options),
    .read = read_embedding,
    .bind = bind_embedding,
    .prepare = prepare_embedding,
    .evaluate = fc_column_pass_ids,
    .expand = expand_embedding,
    .release = release_embedding,
};
