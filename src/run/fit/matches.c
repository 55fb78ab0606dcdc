#include "run/fit/matches.h"

#include "base/threads.h"
#include "model/memo.h"
#include "model/pass.h"

typedef struct fc_match_counts {
    const fc_node *join;
    pthread_mutex_t lock;
    uint64_t *counts; /* of the keys without a match, and then of each row */
} match_counts;

bool fc_learns_by_matches(const fc_node *column) {
    return fc_fit_owner(column)->type->learner->add_repeated != NULL &&
           fc_is_field(column->inputs[0]) && fc_memo_join(column->inputs[0]) != NULL;
}

/* NULL if they are not counted. */
static const match_counts *counts_for(const fc_matches *matches, const fc_node *column) {
    for (size_t i = 0; i < matches->count; i++)
        if (matches->joins[i].join == fc_memo_join(column->inputs[0]))
            return &matches->joins[i];
    return NULL;
}

bool fc_matches_watch(fc_matches *matches, const fc_node *column) {
    const fc_node *join = fc_memo_join(column->inputs[0]);
    if (counts_for(matches, column) != NULL)
        return true;
    uint64_t *counts =
        fc_arena_zeroed(&matches->arena, fc_join_of(join)->table.rows + 1, sizeof *counts);
    return counts != NULL && FC_APPEND(&matches->arena, matches->joins, matches->count,
                                       {join, PTHREAD_MUTEX_INITIALIZER, counts});
}

void fc_matches_add(const fc_matches *matches, const fc_batch *batch) {
    for (size_t i = 0; i < matches->count; i++) {
        match_counts *self = &matches->joins[i];
        const fc_value rows = *fc_value_of(self->join, batch);
        fc_lock_eagerly(&self->lock);
        for (size_t item = 0; item < rows.count; item++)
            self->counts[FC_MAX(rows.integers[item], -1) + 1]++;
        pthread_mutex_unlock(&self->lock);
    }
}

/* Teaches as from a batch in which each row has matched one of those of the table. */
static bool teach_rows(const match_counts *self, const fc_value *rows, const fc_node *column,
                       fc_learner *learner, fc_batch *batch) {
    const fc_node *field = column->inputs[0];
    const fc_value *words = fc_value_of(field, batch);
    fc_value values;
    *fc_value_of(self->join, batch) = *rows;
    if (!fc_memo_recall(field, batch, fc_value_of(field, batch)) ||
        !learner->type->gather(column, batch, &values))
        return false;
    uint64_t *amounts = fc_batch_alloc(batch, words->count, sizeof *amounts);
    for (size_t row = 0, item = 0; amounts != NULL && row < batch->rows; row++)
        while (item < fc_value_start(words, row + 1))
            amounts[item++] = self->counts[rows->integers[row] + 1];
    return amounts != NULL && learner->type->add_repeated(learner, &values, amounts);
}

bool fc_matches_teach(const fc_matches *matches, const fc_node *column, fc_learner *learner) {
    const match_counts *self = counts_for(matches, column);
    const int64_t end = (int64_t)fc_join_of(self->join)->table.rows;
    fc_arena arena = {0};
    bool ok = true;
    for (int64_t row = -1; ok && row < end;) {
        int64_t rows[FC_WINDOW_ROWS];
        size_t count = 0;
        for (; row < end && count < FC_WINDOW_ROWS; row++)
            if (self->counts[row + 1] > 0)
                rows[count++] = row;
        fc_batch batch;
        fc_arena_reset(&arena, FC_MIB);
        ok = count == 0 ||
             (fc_start_batch(matches->program, count, &arena, &batch) &&
              teach_rows(self, &(fc_value){FC_KIND_INT64, count, .integers = rows, .stride = 1},
                         column, learner, &batch));
    }
    fc_arena_free(&arena);
    return ok;
}
