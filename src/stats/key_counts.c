#include "stats/key_counts.h"

#include <stdlib.h>

bool fc_key_counts_add(fc_key_counts *counts, uint64_t *keys, size_t count) {
    if (count == 0)
        return true;
    uint64_t lowest = counts->count > 0 ? counts->lowest : UINT64_MAX;
    uint64_t highest = counts->highest;
    const int dropped = counts->dropped;
    for (size_t i = 0; i < count; i++) {
        lowest = FC_MIN(lowest, keys[i]);
        highest = FC_MAX(highest, keys[i]);
        keys[i] >>= dropped;
    }
    *counts = (fc_key_counts){counts->count + count, lowest, highest, counts->cells, dropped};
    fc_bins more = {0};
    const bool ok = fc_bins_of_keys(keys, count, &more) && fc_bins_add(&counts->cells, more);
    free(more.items);
    for (; counts->cells.count > FC_MOST_CELLS; counts->dropped++)
        fc_bins_drop_bits(&counts->cells, 1);
    return ok;
}

uint64_t fc_cell_start(const fc_key_counts *counts, size_t cell) {
    return FC_MAX(counts->cells.items[cell].key << counts->dropped, counts->lowest);
}

uint64_t fc_cell_end(const fc_key_counts *counts, size_t cell) {
    const uint64_t next = (counts->cells.items[cell].key + 1) << counts->dropped;
    return FC_MIN(next - 1, counts->highest);
}

size_t fc_cell_at(const fc_key_counts *counts, uint64_t position) {
    size_t cell = 0;
    for (; position >= counts->cells.items[cell].count; cell++)
        position -= counts->cells.items[cell].count;
    return cell;
}

void fc_key_counts_free(fc_key_counts *counts) {
    free(counts->cells.items);
    *counts = (fc_key_counts){0};
}
