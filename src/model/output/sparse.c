/* The same slots as a dense output has, with only the entries stored. */
#include "model/output/entries.h"
#include "tensor/cast.h"

static const fc_member_row MEMBERS[] = {
    FC_OUTPUT_MEMBERS,
    FC_ORDER_MEMBER,
    {"layout", "csr for SciPy; coo gives a tf.SparseTensor's parts.",
     FC_CHOICE_IN(fc_output, layout, "csr", "coo"), .is_unstated = true},
    {0},
};

static void bind_sparse(fc_output *output, fc_scope *scope) {
    for (size_t i = 0; i < output->column_count; i++)
        fc_output_expect_width(scope, output->columns[i].column);
    fc_output_read_dtype(output, scope);
    fc_output_place(output, scope);
    if (output->layout == FC_COO) {
        fc_output_add_coo_parts(output);
        return;
    }
    fc_output_add_part(output, FC_PART_OFFSETS, ".indptr", FC_INT64);
    fc_output_add_part(output, FC_PART_INDICES, ".indices",
                       output->width <= INT32_MAX ? FC_INT32 : FC_INT64);
    fc_output_add_part(output, FC_PART_VALUES, ".data", output->dtype);
    fc_output_add_part(output, FC_PART_SHAPE, ".shape", FC_INT64);
}

static inline bool is_stored(const fc_value *slots, size_t entry) {
    return slots->integers != NULL ? slots->integers[entry] >= 0
                                   : slots->missing == NULL || !slots->missing[entry];
}

FC_VECTORISED static void count_entries(const fc_entries *entries, size_t rows,
                                        uint64_t *restrict counts) {
    const fc_value slots = entries->slots;
    if (entries->elements == NULL) {
        for (size_t row = 0; row < rows; row++)
            counts[row] += slots.integers[row] >= 0;
        return;
    }
    for (size_t row = 0; row < rows; row++)
        for (size_t i = fc_value_start(&slots, row); i < fc_value_start(&slots, row + 1); i++)
            counts[row] += is_stored(&slots, i);
}

/* A block in the making. `next` holds where each row's next entry goes. */
typedef struct {
    size_t rows;
    size_t element_size;
    uint64_t *next;
    int64_t *indices;
    char *values;
    int64_t one;
} filling;

static void store_entries(const fc_entries *entries, int64_t offset, filling self) {
    const fc_value slots = entries->slots;
    const size_t size = self.element_size;
    for (size_t row = 0; entries->elements == NULL && row < self.rows; row++) {
        if (slots.integers[row] < 0)
            continue;
        size_t at = self.next[row]++;
        self.indices[at] = offset + slots.integers[row];
        fc_copy_element(self.values + at * size, &self.one, size);
    }
    for (size_t row = 0; entries->elements != NULL && row < self.rows; row++) {
        size_t start = fc_value_start(&slots, row);
        for (size_t i = start; i < fc_value_start(&slots, row + 1); i++) {
            if (!is_stored(&slots, i))
                continue;
            size_t at = self.next[row]++;
            self.indices[at] = offset + (slots.integers ? slots.integers[i] : (int64_t)(i - start));
            fc_copy_element(self.values + at * size, entries->elements + i * size, size);
        }
    }
}

/* The usual case of a wide model: every column has one id in every row, so that the indices are a
 * matrix and the values all 1. */
static bool is_full_matrix(const fc_entries *entries, size_t columns, size_t rows, size_t count) {
    for (size_t i = 0; i < columns; i++)
        if (entries[i].elements != NULL)
            return false;
    return count == rows * columns;
}

static void store_matrix(const fc_output *output, const fc_entries *entries, filling self) {
    const size_t columns = output->column_count;
    for (size_t i = 0; i < columns; i++) {
        const int64_t *ids = entries[i].slots.integers;
        const int64_t offset = output->columns[i].offset;
        for (size_t row = 0; row < self.rows; row++)
            self.indices[row * columns + i] = offset + ids[row];
    }
    fc_repeat(&self.one, self.element_size, self.rows * columns, self.values);
}

/* Turns each row's count into its start. Returns false, with the block empty, if a row is over the
 * limit. */
static bool lay_out_rows(const fc_output *output, fc_batch *batch, uint64_t *counts,
                         uint32_t *offsets) {
    size_t most = FC_MAX_ROW_BYTES / (fc_dtype_size(output->dtype) + sizeof(int32_t));
    bool fits = true;
    for (size_t row = 0; row < batch->rows; row++) {
        if (counts[row] > most)
            fc_batch_reject(batch, row, "limit",
                            "output %s: the row is over the limit of 64 MiB of output",
                            FC_NAME(output->name));
        fits &= counts[row] <= most;
    }
    for (size_t row = 0; fits && row < batch->rows; row++) {
        offsets[row + 1] = offsets[row] + (uint32_t)counts[row];
        counts[row] = offsets[row];
    }
    return fits;
}

static bool evaluate_sparse(const fc_output *output, fc_batch *batch, fc_block *block) {
    filling self = {.rows = batch->rows, .element_size = fc_dtype_size(output->dtype)};
    fc_entries *entries = fc_batch_alloc(batch, output->column_count, sizeof *entries);
    uint32_t *offsets = fc_batch_zeroed(batch, batch->rows + 1, sizeof *offsets);
    self.next = fc_batch_zeroed(batch, batch->rows, sizeof *self.next);
    if (entries == NULL || offsets == NULL || self.next == NULL)
        return false;
    for (size_t i = 0; i < output->column_count; i++) {
        const fc_node *column = output->columns[i].column;
        if (!fc_column_entries(output, column, fc_value_of(column, batch), false, batch,
                               &entries[i]))
            return false;
        count_entries(&entries[i], batch->rows, self.next);
    }
    bool fits = lay_out_rows(output, batch, self.next, offsets);
    size_t count = offsets[batch->rows];
    self.indices = fc_batch_alloc(batch, count, sizeof *self.indices);
    self.values = fc_batch_alloc(batch, count, self.element_size);
    if (self.indices == NULL || self.values == NULL)
        return false;
    (void)fc_cast(FC_KIND_INT64, &(int64_t){1}, 1, output->dtype, &self.one);
    if (is_full_matrix(entries, output->column_count, batch->rows, count))
        store_matrix(output, entries, self);
    else
        for (size_t i = 0; fits && i < output->column_count; i++)
            store_entries(&entries[i], output->columns[i].offset, self);
    *block = (fc_block){self.values, count, offsets, .indices = self.indices};
    return true;
}

const fc_output_type FC_SPARSE = {
    "sparse", "Any columns as a sparse matrix. A categorical column counts as its indicator.",
    MEMBERS, bind_sparse, evaluate_sparse};
