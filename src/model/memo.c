#include "model/memo.h"

#include "model/pass.h"

/* What a model's memos may take, so that a large table costs neither memory nor time at the start.
 */
#define MOST_BYTES (16 * FC_MIB)
enum { LEAST_BYTES_A_ROW = 24 };

/* What a node's kernel counts for one row. */
typedef struct {
    uint32_t missing, oov;
} counts;

/* Its row 0 is for a key without a match, and the table's rows follow. */
typedef struct fc_memo {
    const fc_node *join;
    fc_value layout; /* its kind and, unless it has offsets, its stride */
    fc_buffer items, missing, offsets, counts;
    /* A bool for each row: it has a fault or earns a warning, which only the kernel can tell. */
    fc_buffer is_irregular;
    bool has_irregular, has_missing, has_counts;
    bool has_unknown_id; /* an output that refuses it shows the word that gave it */
    fc_arena texts;
} memo;

static size_t row_of(int64_t match) {
    return (size_t)(FC_MAX(match, -1) + 1);
}

bool fc_memo_serves(const fc_node *node, const fc_batch *batch) {
    const memo *self = node->memo;
    if (batch->slots.stands_in && node->change != FC_SETTLED)
        return false;
    const fc_value *matches = fc_value_of(self->join, batch);
    for (size_t i = 0; self->has_irregular && i < matches->count; i++)
        if (self->is_irregular.data[row_of(matches->integers[i])])
            return false;
    return true;
}

/* Copies the items of each match, of `size` bytes each. NULL if the arena gives no memory. */
FC_ALWAYS_INLINE void *gather(const memo *self, const char *from, size_t size,
                              const fc_value *matches, size_t count, fc_batch *batch) {
    const uint32_t *offsets = (const uint32_t *)self->offsets.data;
    const int64_t *rows = matches->integers;
    const size_t stride = self->layout.stride;
    char *restrict items = fc_batch_alloc(batch, count + FC_SLACK / size, size);
    const size_t end = items != NULL ? matches->count : 0;
    for (size_t i = 0; stride == 1 && i < end; i++)
        memcpy(items + i * size, from + row_of(rows[i]) * size, size);
    for (size_t i = 0, done = 0; stride != 1 && i < end; i++) {
        const size_t row = row_of(rows[i]);
        const size_t first = stride > 0 ? row * stride : offsets[row];
        const size_t bytes = (stride > 0 ? stride : offsets[row + 1] - first) * size;
        if (bytes <= FC_SLACK) /* without a call, or a branch on the length */
            memcpy(items + done, from + first * size, FC_SLACK);
        else
            memcpy(items + done, from + first * size, bytes);
        done += bytes;
    }
    return items;
}

static bool lay_out(const memo *self, const fc_value *matches, fc_batch *batch, fc_value *value) {
    *value = self->layout;
    value->count = matches->count * value->stride;
    if (fc_join_is_of_list(fc_join_of(self->join)))
        *value = fc_value_like(matches, value->kind, NULL);
    if (self->layout.stride > 0)
        return true;
    const uint32_t *known = (const uint32_t *)self->offsets.data;
    uint32_t *offsets = fc_batch_zeroed(batch, batch->rows + 1, sizeof *offsets);
    for (size_t i = 0; offsets != NULL && i < batch->rows; i++) {
        size_t row = row_of(matches->integers[i]);
        value->count += known[row + 1] - known[row];
        offsets[i + 1] = (uint32_t)value->count;
    }
    return (value->offsets = offsets) != NULL;
}

bool fc_memo_recall(const fc_node *node, fc_batch *batch, fc_value *value) {
    const memo *self = node->memo;
    const fc_value *matches = fc_value_of(self->join, batch);
    if (!lay_out(self, matches, batch, value))
        return false;
    const char *items = self->items.data;
    const size_t count = value->count;
    value->items = value->kind == FC_KIND_TEXT
                       ? gather(self, items, sizeof(fc_text), matches, count, batch)
                   : value->kind == FC_KIND_FLOAT32
                       ? gather(self, items, sizeof(float), matches, count, batch)
                       : gather(self, items, sizeof(int64_t), matches, count, batch);
    if (self->has_missing) {
        const uint8_t *missing = gather(self, self->missing.data, 1, matches, count, batch);
        if (missing == NULL)
            return false;
        value->missing = memchr(missing, 1, count) != NULL ? missing : NULL;
    }
    fc_tally *tally = fc_tally_of(node, batch);
    for (size_t i = 0; self->has_counts && i < matches->count; i++) {
        counts known = ((const counts *)self->counts.data)[row_of(matches->integers[i])];
        tally->missing += known.missing;
        tally->oov += known.oov;
    }
    return value->items != NULL;
}

const fc_node *fc_memo_join(const fc_node *node) {
    return node->memo != NULL ? node->memo->join : NULL;
}

static bool always_serves(const fc_node *node) {
    return node->memo != NULL && !node->memo->has_irregular;
}

fc_status fc_spare_joined_fields(fc_program *program, fc_error *error) {
    bool *is_spared = fc_arena_alloc(&program->arena, program->step_count, sizeof *is_spared);
    if (is_spared == NULL)
        return fc_fail_memory(error);
    for (size_t slot = 0; slot < program->step_count; slot++) {
        const fc_node *node = program->steps[slot];
        is_spared[slot] = fc_is_field(node) && always_serves(node);
        bool reads_inputs = !always_serves(node) || node->memo->has_unknown_id;
        for (size_t i = 0; reads_inputs && i < node->input_count; i++)
            is_spared[fc_slot_of(program, node->inputs[i])] = false;
    }
    program->is_spared = is_spared;
    return FC_OK;
}

static void free_memo(fc_node *node) {
    memo *self = node->memo;
    if (self == NULL)
        return;
    fc_buffer *buffers[] = {&self->items, &self->missing, &self->offsets, &self->counts,
                            &self->is_irregular};
    for (size_t i = 0; i < FC_COUNT(buffers); i++)
        fc_buffer_free(buffers[i]);
    fc_arena_free(&self->texts);
    node->memo = NULL;
}

void fc_free_memos(fc_model *model) {
    for (size_t i = 0; i < model->field_count; i++)
        free_memo(model->fields[i]);
    for (size_t i = 0; i < model->column_count; i++)
        free_memo(model->columns[i]);
}

/* Adds the value of a batch of one row. Returns the bytes that took, or 0 if memory ran out. */
static size_t remember(memo *self, const fc_value *value, const fc_tally *tally, bool is_bad) {
    const size_t size = fc_kind_size(value->kind);
    const size_t texts_before = self->texts.used;
    const bool is_list = value->offsets != NULL && !fc_join_is_of_list(fc_join_of(self->join));
    self->layout = (fc_value){value->kind, .stride = is_list ? 0 : value->count};
    if (is_list && self->offsets.size == 0)
        fc_buffer_append(&self->offsets, &(uint32_t){0}, sizeof(uint32_t));
    char *items = fc_buffer_extend(&self->items, value->count * size);
    char *missing = fc_buffer_extend(&self->missing, value->count);
    if (items == NULL || missing == NULL)
        return 0;
    memcpy(items, value->items, value->count * size);
    for (size_t i = 0; i < value->count; i++) {
        self->has_missing |= missing[i] = (char)(value->missing != NULL && value->missing[i]);
        self->has_unknown_id |= value->kind == FC_KIND_INT64 && value->integers[i] == FC_UNKNOWN_ID;
        if (value->kind == FC_KIND_TEXT)
            ((fc_text *)items)[i].data = fc_arena_copy(&self->texts, value->texts[i]);
    }
    if (is_list)
        fc_buffer_append(&self->offsets, &(uint32_t){(uint32_t)self->missing.size},
                         sizeof(uint32_t));
    const bool is_irregular = is_bad || tally->rounded > 0 || tally->signs != 0;
    self->has_irregular |= is_irregular;
    self->has_counts |= tally->missing > 0 || tally->oov > 0;
    fc_buffer_append(&self->is_irregular, &is_irregular, sizeof is_irregular);
    fc_buffer_append(&self->counts, &(counts){(uint32_t)tally->missing, (uint32_t)tally->oov},
                     sizeof(counts));
    if (self->offsets.failed || self->is_irregular.failed || self->counts.failed ||
        self->texts.out_of_memory)
        return 0;
    return value->count * (size + 1) + self->texts.used - texts_before + sizeof(counts) +
           sizeof(uint32_t);
}

/* The memos of one join in the making. */
typedef struct {
    const fc_program *program;
    const fc_node *join;
    fc_node **nodes; /* each after those that it reads */
    size_t count;
    size_t bytes; /* of all the model's memos */
    fc_arena scratch;
} learning;

static bool learn_row(learning *self, int64_t match, fc_batch batch) {
    static const uint32_t ONE_ITEM[] = {0, 1};
    fc_arena_reset(&self->scratch, FC_MIB);
    *fc_value_of(self->join, &batch) =
        (fc_value){FC_KIND_INT64, 1, .integers = &match,
                   self->join->shape.is_list ? ONE_ITEM : NULL, .stride = 1};
    for (size_t i = 0; i < self->count; i++) {
        const fc_node *node = self->nodes[i];
        fc_tally *tally = fc_tally_of(node, &batch);
        *tally = (fc_tally){0};
        batch.faults[0] = NULL;
        batch.fingerprints[fc_slot_of(self->program, node)] = NULL;
        size_t bytes = fc_run_kernel(node, &batch)
                           ? remember(node->memo, fc_value_of(node, &batch), tally, batch.faults[0])
                           : 0;
        if (bytes == 0 || self->scratch.out_of_memory)
            return false;
        self->bytes += bytes;
    }
    return true;
}

/* Under a list, only what takes each item by itself can be had from one row. */
static bool depends_on_row_alone(const fc_node *node, const fc_node *join) {
    if (fc_is_field(node))
        return node->input_count > 0 && node->inputs[0] == join;
    bool does = (node->type->role == FC_ROLE_NUMERIC || node->type->role == FC_ROLE_CATEGORICAL) &&
                node->input_count > 0 && node->change != FC_TO_BE_FITTED && !node->is_weighted &&
                node->type->prepare == NULL && (!join->shape.is_list || node->reads_words);
    for (size_t i = 0; does && i < node->input_count; i++)
        does = node->inputs[i]->memo != NULL && node->inputs[i]->memo->join == join;
    return does;
}

static bool learn_join(learning *self, fc_model *model, const fc_batch *batch) {
    const size_t rows = fc_join_of(self->join)->table.rows + 1;
    const size_t bytes_before = self->bytes;
    self->count = 0;
    for (size_t slot = 0; slot < self->program->step_count; slot++) {
        fc_node *node = (fc_node *)self->program->steps[slot]; /* the model is not yet finished */
        if (!depends_on_row_alone(node, self->join))
            continue;
        if ((node->memo = fc_arena_zeroed(&model->arena, 1, sizeof(memo))) == NULL)
            return false;
        node->memo->join = self->join;
        self->nodes[self->count++] = node;
    }
    bool fits =
        self->count > 0 && self->bytes + rows * self->count * LEAST_BYTES_A_ROW < MOST_BYTES;
    for (size_t row = 0; fits && row < rows; row++) {
        if (!learn_row(self, (int64_t)row - 1, *batch))
            return false;
        fits = self->bytes < MOST_BYTES;
    }
    for (size_t i = 0; !fits && i < self->count; i++)
        free_memo(self->nodes[i]);
    self->bytes = fits ? self->bytes : bytes_before;
    return true;
}

static bool learn_joins(learning *self, fc_model *model, fc_arena *arena) {
    fc_batch batch;
    self->nodes = fc_arena_alloc(arena, self->program->step_count, sizeof(fc_node *));
    bool ok = self->nodes != NULL && fc_start_batch(self->program, 1, arena, &batch);
    batch.arena = &self->scratch;
    for (size_t i = 0; ok && i < model->join_count; i++) {
        self->join = model->joins[i];
        ok = self->join->shape.rank > 0 || learn_join(self, model, &batch);
    }
    return ok;
}

fc_status fc_make_memos(fc_model *model, fc_error *error) {
    if (model->join_count == 0)
        return FC_OK;
    fc_program program;
    learning self = {&program};
    fc_status status = fc_program_list(&program, model, (fc_names){0}, error);
    if (status == FC_OK && !learn_joins(&self, model, &program.arena))
        status = fc_fail_memory(error);
    fc_arena_free(&self.scratch);
    fc_program_free(&program);
    return status;
}
