/* Lists item by item, cut or padded to one length. The steps that are kept become the rows of a
 * batch of their own, which is then written as any dense output is. */

#include "model/join/join.h"
#include "model/output/entries.h"
#include "tensor/cast.h"

static void check_columns(const fc_output *output, fc_scope *scope) {
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_node *column = output->columns[i].column;
        if (column->type->role == FC_ROLE_CATEGORICAL && output->column_count > 1)
            fc_output_refuse(scope, column,
                             "yields ids, so it must stand alone; wrap it in an indicator or "
                             "embedding column, or give it an output of its own");
        else if (fc_shape_is_scalar(&column->shape))
            fc_output_refuse(scope, column,
                             "is no list; give its field a \"separator\" or \"list\"");
        else if (output->holds_ids && column->is_weighted)
            fc_output_refuse(scope, column,
                             "would lose its weights; wrap it in an indicator or embedding column, "
                             "or use a ragged output");
    }
}

static const fc_member_row MEMBERS[] = {
    FC_OUTPUT_MEMBERS,
    {"length", "The steps in each row.", FC_INTEGER_IN(fc_output, sequence.length, 1, INT64_MAX),
     .is_required = true, .is_unstated = true},
    {"keep", "Which items of a longer list are kept. Without it, such a list is a bad row.",
     FC_CHOICE_IN(fc_output, sequence.keep, "first", "last"), .usual = FC_KEEP_ALL},
    {"pad", "The side on which a shorter list is padded.",
     FC_CHOICE_IN(fc_output, sequence.pad, "right", "left")},
    {"pad_value", "By default 0, or -1 for ids unless id 0 is reserved.",
     .schema = "'anyOf': [{'$ref': '#/definitions/number'}, {'$ref': '#/definitions/integer'}]"},
    FC_ORDER_MEMBER,
    {0},
};

static void bind_sequence(fc_output *output, fc_scope *scope) {
    fc_object *object = &scope->object;
    const fc_node *first = output->columns[0].column;
    output->holds_ids = output->column_count == 1 && first->type->role == FC_ROLE_CATEGORICAL;
    check_columns(output, scope);
    fc_output_read_dtype(output, scope);
    fc_output_read_pad(output, scope);
    if (!output->has_pad && output->holds_ids && !first->reserves_zero &&
        !fc_output_set_pad(output, -1))
        fc_object_fault(
            object, fc_member(object, "dtype"), "bad-value",
            "%s cannot hold the padding of -1; set \"pad_value\", or a signed \"dtype\"",
            FC_DTYPE_NAMES[output->dtype]);
    fc_output_place(output, scope);
    output->is_fixed = true;
    output->shape = (fc_shape){.rank = output->holds_ids ? 1 : 2,
                               .dims = {output->sequence.length, output->width}};
    fc_output_add_part(output, FC_PART_VALUES, "", output->dtype);
    fc_output_add_part(output, FC_PART_LENGTHS, ".length", FC_INT64);
}

typedef struct {
    size_t count;
    uint32_t *rows;      /* for each step, whose it is */
    uint32_t *positions; /* and its item's place in that row */
    int64_t *lengths;    /* for each row, its steps */
} steps;

static const fc_value *value_of(const fc_output *output, const fc_batch *batch, size_t column) {
    return fc_value_of(output->columns[column].column, batch);
}

/* The length that all columns have in the row; 0, and a bad row, if they differ. */
static size_t common_length(const fc_output *output, fc_batch *batch, size_t row) {
    size_t length = fc_value_length(value_of(output, batch, 0), row);
    for (size_t i = 1; i < output->column_count; i++) {
        size_t other = fc_value_length(value_of(output, batch, i), row);
        if (other == length)
            continue;
        fc_batch_reject(batch, row, "wrong-length",
                        "output %s: column %s has %zu item(s) but column %s has %zu; a sequence "
                        "needs lists of equal length",
                        FC_NAME(output->name), FC_NAME(output->columns[0].column->name), length,
                        FC_NAME(output->columns[i].column->name), other);
        return 0;
    }
    return length;
}

/* A dropped value takes its step along, unless another column has something there. All columns of a
 * join have just the steps of its keys, so that they line up from one output to the next. */
static bool is_step(const fc_output *output, const fc_batch *batch, size_t row, size_t position) {
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_node *column = output->columns[i].column;
        const fc_value *value = value_of(output, batch, i);
        const size_t item = fc_value_start(value, row) + position;
        if (column->list_join != NULL
                ? fc_match_of_item(column, value, batch, row, item) != FC_NO_ID
                : column->type->role == FC_ROLE_NUMERIC || value->integers[item] != FC_NO_ID)
            return true;
    }
    return false;
}

static void keep_steps(const fc_output *output, fc_batch *batch, size_t row, steps *kept) {
    uint32_t *positions = kept->positions + kept->count;
    size_t count = 0;
    for (size_t position = 0, length = common_length(output, batch, row); position < length;
         position++)
        if (is_step(output, batch, row, position))
            positions[count++] = (uint32_t)position;
    size_t room = (size_t)output->sequence.length;
    if (count > room && output->sequence.keep == FC_KEEP_ALL)
        fc_batch_reject(
            batch, row, "wrong-length",
            "output %s: column %s has %zu items, more than the \"length\" of %zu; raise "
            "it, or set \"keep\" to \"first\" or \"last\"",
            FC_NAME(output->name), FC_NAME(output->columns[0].column->name), count, room);
    if (count > room && output->sequence.keep == FC_KEEP_LAST)
        memmove(positions, positions + count - room, room * sizeof *positions);
    count = FC_MIN(count, room);
    kept->lengths[row] = (int64_t)count;
    while (count-- > 0)
        kept->rows[kept->count++] = (uint32_t)row;
}

/* The value's items at the kept steps, one a row. */
static bool gather(const fc_value *value, const steps *kept, fc_batch *batch, fc_value *gathered) {
    size_t size = fc_kind_size(value->kind);
    char *items = fc_batch_alloc(batch, kept->count, size);
    uint8_t *missing = fc_batch_alloc(batch, kept->count, 1);
    float *weights = fc_batch_alloc(batch, kept->count, sizeof *weights);
    if (items == NULL || missing == NULL || weights == NULL)
        return false;
    for (size_t i = 0; i < kept->count; i++) {
        size_t from = fc_value_start(value, kept->rows[i]) + kept->positions[i];
        memcpy(items + i * size, (const char *)value->items + from * size, size);
        missing[i] = fc_value_is_missing(value, from);
        weights[i] = value->weights != NULL ? value->weights[from] : 1;
    }
    *gathered = (fc_value){value->kind,
                           kept->count,
                           .items = items,
                           .stride = 1,
                           .missing = value->missing != NULL ? missing : NULL,
                           .weights = value->weights != NULL ? weights : NULL};
    return true;
}

/* For a column that is in step with a join: marks the steps for which that gave it nothing, and
 * makes their gathered items harmless. NULL if the arena gives no memory. */
static const bool *find_gaps(const fc_node *column, const steps *kept, fc_batch *batch,
                             fc_value *gathered) {
    const fc_value *value = fc_value_of(column, batch);
    const size_t size = fc_kind_size(value->kind);
    bool *gaps = fc_batch_alloc(batch, kept->count, sizeof *gaps);
    for (size_t i = 0; gaps != NULL && i < kept->count; i++) {
        size_t item = fc_value_start(value, kept->rows[i]) + kept->positions[i];
        gaps[i] = column->type->role != FC_ROLE_NUMERIC
                      ? value->integers[item] == FC_NO_ID
                      : fc_value_is_missing(value, item) &&
                            fc_match_of_item(column, value, batch, kept->rows[i], item) < 0;
        if (gaps[i])
            memset((char *)gathered->items + i * size, 0, size);
        if (gaps[i] && gathered->missing != NULL)
            ((uint8_t *)gathered->missing)[i] = false;
    }
    return gaps;
}

static void pad_gaps(const fc_output *output, const fc_placement *placement, const bool *gaps,
                     size_t count, char *elements) {
    const size_t size = fc_dtype_size(output->dtype);
    for (size_t i = 0; i < count; i++)
        if (gaps[i])
            fc_repeat(output->pad_element, size, (size_t)placement->width,
                      elements + (i * (size_t)output->width + (size_t)placement->offset) * size);
}

/* The steps' elements, end to end. NULL if the arena gives no memory. */
static const char *write_steps(const fc_output *output, const steps *kept, fc_batch *batch) {
    fc_batch of_steps = *batch;
    of_steps.rows = kept->count;
    of_steps.owners = kept->rows;
    char *dense =
        fc_batch_zeroed(batch, kept->count * (size_t)output->width, fc_dtype_size(output->dtype));
    const char *elements = dense;
    for (size_t i = 0; elements != NULL && i < output->column_count; i++) {
        const fc_node *column = output->columns[i].column;
        const bool *gaps = NULL;
        fc_value value;
        if (!gather(value_of(output, batch, i), kept, batch, &value) ||
            (column->list_join != NULL && (gaps = find_gaps(column, kept, batch, &value)) == NULL))
            return NULL;
        if (output->holds_ids)
            elements = fc_output_cast_ids(output, column, &value, &of_steps);
        else if (!fc_write_dense(output, &output->columns[i], &value, &of_steps, dense))
            return NULL;
        if (gaps != NULL && elements != NULL)
            pad_gaps(output, &output->columns[i], gaps, kept->count, (char *)elements);
    }
    batch->fault_count = of_steps.fault_count;
    return elements;
}

static bool evaluate_sequence(const fc_output *output, fc_batch *batch, fc_block *block) {
    size_t most = value_of(output, batch, 0)->count;
    steps kept = {0, fc_batch_alloc(batch, most, sizeof *kept.rows),
                  fc_batch_alloc(batch, most, sizeof *kept.positions),
                  fc_batch_alloc(batch, batch->rows, sizeof *kept.lengths)};
    size_t length = (size_t)output->sequence.length;
    size_t step_bytes = (size_t)output->width * fc_dtype_size(output->dtype);
    char *rows = fc_batch_alloc(batch, batch->rows * length, step_bytes);
    if (kept.rows == NULL || kept.positions == NULL || kept.lengths == NULL || rows == NULL)
        return false;
    for (size_t row = 0; row < batch->rows; row++)
        keep_steps(output, batch, row, &kept);
    const char *elements = write_steps(output, &kept, batch);
    if (elements == NULL)
        return false;
    *block =
        (fc_block){rows, batch->rows * length * (size_t)output->width, .lengths = kept.lengths};
    fc_repeat(output->pad_element, fc_dtype_size(output->dtype), block->count, rows);
    for (size_t row = 0; row < batch->rows; row++) {
        size_t count = (size_t)kept.lengths[row];
        size_t first = row * length + (output->sequence.pad == FC_PAD_LEFT ? length - count : 0);
        memcpy(rows + first * step_bytes, elements, count * step_bytes);
        elements += count * step_bytes;
    }
    return true;
}

const fc_output_type FC_SEQUENCE = {"sequence", "Lists item by item, cut or padded to one length.",
                                    MEMBERS, bind_sequence, evaluate_sequence};
