#include "model/output/entries.h"

#include <math.h>

#include "tensor/cast.h"

/* Stating int64 or float64 for a timestamp does not help if the output then rounds it. */
static uint64_t count_narrowed(const fc_value *value, fc_dtype dtype, const void *elements) {
    uint64_t count = 0;
    for (size_t i = 0; i < value->count; i++) {
        double number = fc_value_number(value, i);
        if (!(fabs(number) >= (double)FC_DTYPES[dtype].highest && fabs(number) < 0x1p63))
            continue;
        double stored = fc_element_float64(dtype, elements, i);
        count += value->kind == FC_KIND_INT64
                     ? stored >= 0x1p63 || (int64_t)stored != value->integers[i]
                     : number == floor(number) && stored != number;
    }
    return count;
}

static const void *cast_items(const fc_output *output, const fc_node *column, const fc_value *value,
                              fc_batch *batch) {
    if (fc_kind_dtype(value->kind) == output->dtype)
        return value->items;
    void *elements = fc_batch_alloc(batch, value->count, fc_dtype_size(output->dtype));
    if (elements == NULL)
        return NULL;
    bool all_fit = fc_cast(value->kind, value->items, value->count, output->dtype, elements);
    if (value->kind != FC_KIND_FLOAT32 && FC_DTYPES[output->dtype].is_float)
        fc_tally_of(column, batch)->narrowed += count_narrowed(value, output->dtype, elements);
    for (size_t i = 0; !all_fit && i < value->count; i++) {
        const char *item = (const char *)value->items + i * fc_kind_size(value->kind);
        if (!fc_value_is_missing(value, i) &&
            !fc_cast(value->kind, item, 1, output->dtype, &(int64_t){0}))
            fc_batch_reject_item(batch, value, i, "out-of-range",
                                 "column %s: %s does not fit %s; give output %s another \"dtype\"",
                                 FC_NAME(column->name), FC_ITEM(value, i),
                                 FC_DTYPE_NAMES[output->dtype], FC_NAME(output->name));
    }
    return elements;
}

const void *fc_output_cast_ids(const fc_output *output, const fc_node *column, const fc_value *ids,
                               fc_batch *batch) {
    for (size_t i = 0; FC_DTYPES[output->dtype].lowest == 0 && i < ids->count; i++)
        if (ids->integers[i] == FC_UNKNOWN_ID)
            fc_batch_reject_item(batch, ids, i, "out-of-range",
                                 "column %s: the -1 of an unknown word does not fit %s; give the "
                                 "column \"num_oov_buckets\", or output %s another \"dtype\"",
                                 FC_NAME(column->name), FC_DTYPE_NAMES[output->dtype],
                                 FC_NAME(output->name));
    return cast_items(output, column, ids, batch);
}

/* A missing float is NaN already; a missing int64 becomes one here. */
static void store_missing(const fc_output *output, const fc_node *column, const fc_value *value,
                          fc_batch *batch, char *elements) {
    for (size_t i = 0; i < value->count; i++) {
        if (!value->missing[i])
            continue;
        if (!FC_DTYPES[output->dtype].is_float)
            fc_batch_reject_item(
                batch, value, i, "missing-value",
                "column %s: the value is missing, and %s has no NaN; make \"fill\" "
                "a number, or give output %s a float \"dtype\"",
                FC_NAME(column->name), FC_DTYPE_NAMES[output->dtype], FC_NAME(output->name));
        else if (value->kind == FC_KIND_INT64)
            (void)fc_cast(FC_KIND_FLOAT32, &(float){NAN}, 1, output->dtype,
                          elements + i * fc_dtype_size(output->dtype));
    }
}

typedef struct {
    int64_t id;
    float weight;
} weighted_id;

enum { FEW_IDS = 48, RADIX_BITS = 7, RADIX = 1 << RADIX_BITS };

static void insertion_sort(weighted_id *ids, size_t count) {
    for (size_t i = 1; i < count; i++) {
        weighted_id moved = ids[i];
        size_t at = i;
        for (; at > 0 && ids[at - 1].id > moved.id; at--)
            ids[at] = ids[at - 1];
        ids[at] = moved;
    }
}

/* Stable, so that weights add up in the row's order, and linear in the count. Returns whichever of
 * the two arrays ends up sorted. */
static const weighted_id *sort_ids(weighted_id *ids, weighted_id *spare, size_t count,
                                   int64_t num_ids) {
    if (count <= FEW_IDS) {
        insertion_sort(ids, count);
        return ids;
    }
    for (int shift = 0; shift < 63 && (num_ids - 1) >> shift != 0; shift += RADIX_BITS) {
        uint32_t starts[RADIX + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(ids[i].id >> shift & (RADIX - 1)) + 1]++;
        for (size_t digit = 1; digit < RADIX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[ids[i].id >> shift & (RADIX - 1)]++] = ids[i];
        weighted_id *sorted = spare;
        spare = ids;
        ids = sorted;
    }
    return ids;
}

/* Gives each row's distinct ids in order, and the sum of each one's weights. */
static bool sum_by_id(const fc_node *column, const fc_value *ids, fc_batch *batch, fc_value *slots,
                      fc_value *sums) {
    size_t longest = 0;
    for (size_t row = 0; row < batch->rows; row++)
        longest = FC_MAX(longest, fc_value_length(ids, row));
    weighted_id *work = fc_batch_alloc(batch, 2 * longest, sizeof *work);
    uint32_t *offsets = fc_batch_zeroed(batch, batch->rows + 1, sizeof *offsets);
    int64_t *distinct = fc_batch_alloc(batch, ids->count, sizeof *distinct);
    float *totals = fc_batch_alloc(batch, ids->count, sizeof *totals);
    if (work == NULL || offsets == NULL || distinct == NULL || totals == NULL)
        return false;
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t present = 0;
        for (size_t i = fc_value_start(ids, row); i < fc_value_start(ids, row + 1); i++)
            if (ids->integers[i] >= 0)
                work[present++] =
                    (weighted_id){ids->integers[i], ids->weights ? ids->weights[i] : 1};
        const weighted_id *sorted = sort_ids(work, work + longest, present, column->num_ids);
        for (size_t i = 0; i < present; i++) {
            if (i == 0 || sorted[i].id != sorted[i - 1].id) {
                distinct[count] = sorted[i].id;
                totals[count++] = 0;
            }
            if (!isfinite(totals[count - 1] += sorted[i].weight))
                fc_batch_reject(batch, row, "out-of-range",
                                "column %s: the sum of weights does not fit float32",
                                FC_NAME(column->name));
        }
        offsets[row + 1] = (uint32_t)count;
    }
    *slots = (fc_value){FC_KIND_INT64, count, .integers = distinct, .offsets = offsets};
    *sums = fc_value_like(slots, FC_KIND_FLOAT32, totals);
    return true;
}

bool fc_column_entries(const fc_output *output, const fc_node *column, const fc_value *value,
                       bool stores_missing, fc_batch *batch, fc_entries *entries) {
    fc_value numbers = *value;
    *entries = (fc_entries){.slots = *value};
    if (fc_column_is_one_hot(column)) {
        if (value->offsets == NULL && value->stride == 1 && value->weights == NULL)
            return true;
        if (!sum_by_id(column, value, batch, &entries->slots, &numbers))
            return false;
    } else {
        if (column->type->expand != NULL && !column->type->expand(column, batch, value, &numbers))
            return false;
        entries->slots = numbers;
        entries->slots.items = NULL;
    }
    entries->elements = cast_items(output, column, &numbers, batch);
    if (entries->elements != NULL && stores_missing && numbers.missing != NULL)
        store_missing(output, column, &numbers, batch, (char *)entries->elements);
    return entries->elements != NULL;
}

bool fc_write_dense(const fc_output *output, const fc_placement *placement, const fc_value *value,
                    fc_batch *batch, char *rows) {
    fc_entries entries;
    if (!fc_column_entries(output, placement->column, value, true, batch, &entries))
        return false;
    const size_t size = fc_dtype_size(output->dtype);
    const size_t pitch = (size_t)output->width * size;
    const fc_value slots = entries.slots;
    char *first = rows + (size_t)placement->offset * size;
    if (slots.integers == NULL) {
        fc_spread(entries.elements, batch->rows, (size_t)placement->width * size, first, pitch);
        return true;
    }
    int64_t one;
    (void)fc_cast(FC_KIND_INT64, &(int64_t){1}, 1, output->dtype, &one);
    const size_t count = batch->rows;
    for (size_t row = 0; entries.elements == NULL && row < count; row++)
        if (slots.integers[row] >= 0)
            fc_copy_element(first + row * pitch + (size_t)slots.integers[row] * size, &one, size);
    for (size_t row = 0; entries.elements != NULL && row < count; row++)
        for (size_t i = fc_value_start(&slots, row); i < fc_value_start(&slots, row + 1); i++)
            if (slots.integers[i] >= 0)
                fc_copy_element(first + row * pitch + (size_t)slots.integers[i] * size,
                                entries.elements + i * size, size);
    return true;
}
