/* Table rows, combined. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/digits.h"
#include "model/column/embedding_table.h"

typedef struct {
    enum { MEAN, SUM, SQRTN } combiner;
    float max_norm; /* 0 if there is none */
    fc_embedding_table declared;
    fc_embedding_table *table; /* the first declaration of the table, which holds its numbers */
    bool is_shared;
} embedding;

static const fc_member_row MEMBERS[] = {
    FC_SOURCE_MEMBER,
    {"dimension", "The width of a table row.",
     FC_INTEGER_IN(embedding, declared.dimension, 1, INT32_MAX), .is_required = true},
    {"combiner", "How the rows of several ids are combined.",
     FC_CHOICE_IN(embedding, combiner, "mean", "sum", "sqrtn")},
    {"max_norm", "Scales each longer table row down to this length.",
     .schema = FC_SCHEMA_OF("number") ", 'exclusiveMinimum': 0"},
    {"weights", "A .npy file of shape [ids, dimension], relative to the spec's folder.",
     FC_STRING_IN(embedding, declared.weights), .excludes = FC_LIST("initializer", "seed"),
     .file_ending = ".npy", .is_alternative = true, .is_unstated = true},
    {"initializer", "Asks for a random table, which is never trained.",
     .schema = "'anyOf': [{'enum': ['truncated_normal']}, {'$ref': '#/definitions/template'}, "
               "{'type': 'object', 'required': ['uniform'], 'additionalProperties': false, "
               "'properties': {'uniform': {'description': '[low, high]', " FC_SCHEMA_OF_NUMBERS
               ", 'minItems': 2, 'maxItems': 2}}}]",
     .is_alternative = true},
    {"seed", "The seed of a random table.",
     FC_INTEGER_IN(embedding, declared.seed, INT64_MIN, INT64_MAX), .is_unstated = true},
    {"table",
     "The table's name; by default, the column's. Columns that name the same table share it.",
     FC_STRING_IN(embedding, declared.name), .is_unstated = true},
    {0},
};

static void read_embedding(fc_node *column, fc_scope *scope) {
    embedding *options = column->options;
    fc_object *object = &scope->object;
    fc_column_read_source(column, scope);
    double max_norm = 0;
    if (fc_get_number(object, "max_norm", &max_norm) &&
        !(max_norm >= FLT_MIN && max_norm <= FLT_MAX))
        fc_object_fault(object, fc_member(object, "max_norm"), "bad-value",
                        "\"max_norm\" must be above 0, and within float32");
    options->max_norm = (float)max_norm;
    fc_embedding_table_read(&options->declared, column->name, scope);
    fc_node *owner = scope->table_owner(scope, options->declared.name);
    if (owner == NULL)
        return;
    embedding *first = owner->options;
    column->lender = owner != column ? owner : NULL;
    options->table = &first->declared;
    if (owner != column)
        options->is_shared = first->is_shared = true;
}

static void check_agreement(const fc_node *column, fc_object *object) {
    const embedding *options = column->options;
    const char *member = fc_embedding_table_difference(&options->declared, options->table);
    if (member != NULL)
        fc_object_fault(object, fc_member(object, member), "table-mismatch",
                        "it shares the table %s with %s, but their \"%s\" differ; make them agree",
                        FC_NAME(options->table->name), FC_NAME(column->lender->name), member);
    else if (!column->is_provisional && column->num_ids != options->table->rows)
        fc_object_fault(object, fc_member(object, "column"), "table-mismatch",
                        "it shares the table %s with %s, but has %" PRId64 " ids, not %" PRId64
                        "; give both the same, as with \"vocabulary_of\"",
                        FC_NAME(options->table->name), FC_NAME(column->lender->name),
                        column->num_ids, options->table->rows);
}

static void bind_embedding(fc_node *column, fc_scope *scope) {
    const embedding *options = column->options;
    if (!fc_column_bind_source(column, scope))
        return;
    if (column->lender == NULL)
        fc_embedding_table_bind(options->table, column, scope);
    else
        check_agreement(column, &scope->object);
    column->width = options->table->dimension;
    if (options->table->origin != FC_TABLE_FILE)
        column->random_table = &options->table->random;
    column->tensorflow_name =
        fc_arena_format(scope->arena, "%s_%sembedding", column->inputs[0]->tensorflow_name,
                        options->is_shared ? "shared_" : "");
}

static bool prepare_embedding(const fc_node *column, fc_buffer *prepared) {
    const fc_random_table *random = column->random_table;
    return random == NULL || prepared[random->owner].size > 0 ||
           fc_embedding_table_generate(((const embedding *)column->options)->table,
                                       &prepared[random->owner]);
}

/* Unknown ids touch no row of a table, whose size is not settled. */
static bool stand_in_embedding(const fc_node *column, fc_batch *batch, fc_value *value) {
    *value = *fc_value_of(column->inputs[0], batch);
    int64_t *ids = fc_batch_alloc(batch, value->count, sizeof *ids);
    for (size_t i = 0; ids != NULL && i < value->count; i++)
        ids[i] = FC_MIN(value->integers[i], FC_UNKNOWN_ID);
    return (value->integers = ids) != NULL;
}

static float norm_factor(const embedding *options, const float *vector, size_t size) {
    if (options->max_norm == 0)
        return 1;
    double squares = 0;
    for (size_t j = 0; j < size; j++)
        squares += (double)vector[j] * vector[j];
    return sqrt(squares) > options->max_norm ? (float)(options->max_norm / sqrt(squares)) : 1;
}

/* Returns whether the result is finite. */
static bool combine(const embedding *options, const float *table, const fc_value *ids, size_t row,
                    float *restrict out) {
    const size_t size = (size_t)options->table->dimension;
    const bool averages = options->combiner != SUM;
    double total = 0;
    memset(out, 0, size * sizeof *out);
    for (size_t i = fc_value_start(ids, row); i < fc_value_start(ids, row + 1); i++) {
        float weight = ids->weights != NULL ? ids->weights[i] : 1;
        if (ids->integers[i] < 0 || (averages && weight <= 0))
            continue;
        const float *vector = table + (size_t)ids->integers[i] * size;
        float factor = weight * norm_factor(options, vector, size);
        for (size_t j = 0; j < size; j++)
            out[j] += vector[j] * factor;
        total += options->combiner == SQRTN ? (double)weight * weight : weight;
    }
    float divisor = !averages || total == 0      ? 1
                    : options->combiner == SQRTN ? (float)sqrt(total)
                                                 : (float)total;
    bool finite = isfinite(divisor);
    for (size_t j = 0; j < size; j++) {
        out[j] /= divisor;
        finite &= fabsf(out[j]) < INFINITY;
    }
    return finite;
}

static bool expand_embedding(const fc_node *column, fc_batch *batch, const fc_value *ids,
                             fc_value *numbers) {
    const embedding *options = column->options;
    const float *table =
        column->random_table != NULL
            ? (const float *)batch->slots.prepared[column->random_table->owner].data
            : options->table->numbers;
    const size_t size = (size_t)column->width;
    float *floats = fc_batch_alloc(batch, batch->rows * size, sizeof *floats);
    if (floats == NULL)
        return false;
    bool is_lookup =
        ids->offsets == NULL && ids->stride == 1 && ids->weights == NULL && options->max_norm == 0;
    for (size_t row = 0; row < batch->rows; row++) {
        float *out = floats + row * size;
        if (is_lookup && ids->integers[row] >= 0)
            memcpy(out, table + (size_t)ids->integers[row] * size, size * sizeof *out);
        else if (!combine(options, table, ids, row, out))
            fc_batch_reject(batch, row, "out-of-range",
                            "column %s: the weighted sum does not fit float32",
                            FC_NAME(column->name));
    }
    *numbers = (fc_value){FC_KIND_FLOAT32, batch->rows * size, .floats = floats, .stride = size};
    return true;
}

static void state_embedding(const fc_node *column, fc_part_meaning *part) {
    const embedding *options = column->options;
    const fc_embedding_table *table = options->table;
    fc_state_items(
        part, "max_norm",
        (fc_value){FC_KIND_FLOAT32, options->max_norm > 0, .floats = &options->max_norm});
    if (table->origin == FC_TABLE_UNIFORM)
        fc_state_as(part, "initializer", "uniform from %s to %s", FC_NUMBER(table->low),
                    FC_NUMBER(table->high));
    else if (table->origin == FC_TABLE_TRUNCATED_NORMAL)
        fc_state_as(part, "initializer", "\"truncated_normal\"");
    if (table->origin != FC_TABLE_FILE) {
        fc_state_member(part, MEMBERS, "seed", options);
        fc_state_member(part, MEMBERS, "table", options);
    } else if (part->lender != NULL) {
        fc_borrow_fact(part, "weights");
    } else { /* Before a fit, `rows` need not be the file's. */
        fc_add_fact(part, (fc_fact){"weights",
                                    .items = {FC_KIND_FLOAT32, table->storage.size / sizeof(float),
                                              .floats = table->numbers},
                                    .may_grow = true});
    }
}

static bool has_gained_rows(const fc_node *column, const fc_node *before, fc_growth *growth) {
    const fc_embedding_table *now = ((const embedding *)column->options)->table;
    const fc_embedding_table *then = ((const embedding *)before->options)->table;
    if (column->is_provisional || before->is_provisional || now->dimension != then->dimension ||
        now->rows <= then->rows)
        return false;
    *growth = (fc_growth){"table row", (uint64_t)(now->rows - then->rows)};
    return memcmp(now->numbers, then->numbers,
                  (size_t)(then->rows * then->dimension) * sizeof(float)) == 0;
}

static void release_embedding(fc_node *column) {
    fc_buffer_free(&((embedding *)column->options)->declared.storage);
}

const fc_node_type FC_EMBEDDING = {
    .name = "embedding",
    .help = "The table rows of a row's ids, combined.",
    .members = MEMBERS,
    .role = FC_ROLE_ENCODED,
    .options_size = sizeof(embedding),
    .read = read_embedding,
    .bind = bind_embedding,
    .prepare = prepare_embedding,
    .evaluate = fc_column_pass_ids,
    .expand = expand_embedding,
    .stand_in = stand_in_embedding,
    .state = state_embedding,
    .has_grown = has_gained_rows,
    .release = release_embedding,
};
