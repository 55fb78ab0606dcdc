#include "tool/check/gatherer.h"

#include "base/threads.h"
#include "stats/quantiles.h"

enum { MOST_WAITING = 4096 };

static bool has_numbers(const fc_gatherer *self) {
    return self->column->num_ids == 0 || self->range.are_cut_as_numbers;
}

bool fc_gatherer_start(fc_gatherer *gatherer, const fc_node *column,
                       const fc_distribution *baseline, fc_arena *arena) {
    *gatherer = (fc_gatherer){column, baseline, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (column->num_ids > 0)
        gatherer->ids = fc_counts_of_range(gatherer->range = fc_id_range_of(column));
    if (!has_numbers(gatherer) || baseline == NULL)
        return true;
    const size_t bins = baseline->bin_count;
    gatherer->edge_keys = fc_arena_zeroed(arena, bins + 1, sizeof(uint64_t));
    gatherer->edge_counts = fc_arena_zeroed(arena, bins + 2, sizeof(uint64_t));
    for (size_t i = 0; gatherer->edge_keys != NULL && bins > 0 && i <= bins; i++)
        gatherer->edge_keys[i] =
            fc_key_of_number(fc_key_kind(column), baseline->edges[i]) + (i == bins);
    return !arena->out_of_memory;
}

/* A binary search whose steps depend only on the count, so that none is mispredicted. */
static void count_by_edges(fc_gatherer *self, const uint64_t *keys, size_t count) {
    const uint64_t *edges = self->edge_keys;
    const size_t places = self->baseline->bin_count + 2;
    for (size_t i = 0; i < count; i++) {
        size_t low = 0;
        for (size_t span = places; span > 1; span -= span / 2)
            low += (size_t)(edges[low + span / 2 - 1] <= keys[i]) * (span / 2);
        self->edge_counts[low]++;
    }
}

static bool count_waiting(fc_gatherer *self) {
    uint64_t *items = (uint64_t *)self->waiting.data;
    const size_t count = self->waiting.size / sizeof *items;
    self->waiting.size = 0;
    if (self->column->num_ids > 0 && !fc_id_counts_add(&self->ids, items, count))
        return false;
    if (!has_numbers(self))
        return true;
    for (size_t i = 0; self->range.are_cut_as_numbers && i < count; i++)
        items[i] =
            fc_key_of_number(FC_KIND_FLOAT64, (double)(items[i] + (uint64_t)self->range.first));
    if (self->edge_keys != NULL)
        count_by_edges(self, items, count);
    return fc_key_counts_add(&self->numbers, items, count);
}

/* What a batch has for the tables, and what it has besides. */
typedef struct {
    uint64_t *items;
    size_t count;
    uint64_t unknown;
} portion;

static void list_keys(fc_kind kind, fc_value numbers, portion *out) {
    size_t count = 0;
    for (size_t i = 0; i < numbers.count; i++) {
        out->items[count] = fc_key_of_number(kind, fc_value_number(&numbers, i));
        count += !fc_value_is_missing(&numbers, i);
    }
    out->count = count;
}

/* A reserved id lies before the first, as FC_NO_ID does. */
static void list_ids(int64_t first, fc_value ids, portion *out) {
    size_t count = 0;
    uint64_t unknown = 0;
    for (size_t i = 0; i < ids.count; i++) {
        out->items[count] = (uint64_t)ids.integers[i] - (uint64_t)first;
        count += ids.integers[i] >= first;
        unknown += ids.integers[i] == FC_UNKNOWN_ID;
    }
    *out = (portion){out->items, count, unknown};
}

bool fc_gatherer_add(fc_gatherer *gatherer, fc_batch *batch) {
    const fc_node *column = gatherer->column;
    fc_value seen = *fc_value_of(column, batch);
    const size_t values = seen.count + fc_value_count_empty_lists(&seen, batch->rows);
    portion taken = {fc_batch_alloc(batch, seen.count, sizeof *taken.items)};
    if (taken.items == NULL ||
        (column->type->observe != NULL && !column->type->observe(column, batch, &seen)))
        return false;
    if (column->num_ids > 0)
        list_ids(gatherer->range.first, seen, &taken);
    else
        list_keys(fc_key_kind(column), seen, &taken);
    fc_lock_eagerly(&gatherer->lock);
    gatherer->unknown += taken.unknown;
    gatherer->missing += values - taken.count - taken.unknown;
    const bool is_full = gatherer->waiting.size / sizeof *taken.items + taken.count > MOST_WAITING;
    bool ok = !is_full || count_waiting(gatherer);
    fc_buffer_append(&gatherer->waiting, taken.items, taken.count * sizeof *taken.items);
    ok &= !gatherer->waiting.failed;
    pthread_mutex_unlock(&gatherer->lock);
    return ok;
}

static void finish_numbers(const fc_gatherer *self, fc_arena *arena, fc_profile *profile) {
    fc_cut_at_quantiles(self->column, &self->numbers, arena, &profile->own);
    fc_cut_evenly(self->column, &self->numbers, arena, &profile->drawn);
    if (self->baseline == NULL)
        return;
    fc_distribution *recounted = &profile->recounted;
    recounted->edges = self->baseline->edges;
    recounted->bin_count = self->baseline->bin_count;
    recounted->below = self->edge_counts[0];
    recounted->counts = self->edge_counts + 1;
    recounted->above = self->edge_counts[recounted->bin_count + 1];
}

static void finish_ids(const fc_gatherer *self, fc_arena *arena, fc_profile *profile) {
    fc_rank_ids(self->range, &self->ids, arena, &profile->own);
    profile->drawn = profile->own;
    if (self->baseline != NULL)
        fc_recount_ids(self->range, &self->ids, self->baseline, arena, &profile->recounted);
}

bool fc_gatherer_finish(fc_gatherer *gatherer, fc_arena *arena, fc_profile *profile) {
    const fc_distribution start = {gatherer->missing, gatherer->unknown};
    *profile = (fc_profile){start, start, start};
    if (!count_waiting(gatherer))
        return false;
    if (has_numbers(gatherer))
        finish_numbers(gatherer, arena, profile);
    if (gatherer->column->num_ids > 0 && !arena->out_of_memory)
        finish_ids(gatherer, arena, profile);
    return !arena->out_of_memory;
}

void fc_gatherer_free(fc_gatherer *gatherer) {
    fc_buffer_free(&gatherer->waiting);
    fc_key_counts_free(&gatherer->numbers);
    fc_id_counts_free(&gatherer->ids);
}
