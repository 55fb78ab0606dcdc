#include "source/csv/order.h"

#include <stdlib.h>

/* Names that differ only in case pair up by their spelling, and equal ones by their position. */
static int compare_positions(const void *left, const void *right, void *header) {
    uint32_t i = *(const uint32_t *)left;
    uint32_t j = *(const uint32_t *)right;
    fc_text a = ((const fc_names *)header)->names[i];
    fc_text b = ((const fc_names *)header)->names[j];
    for (size_t at = 0; at < FC_MIN(a.size, b.size); at++)
        if (fc_lower(a.data[at]) != fc_lower(b.data[at]))
            return (uint8_t)fc_lower(a.data[at]) - (uint8_t)fc_lower(b.data[at]);
    int order = a.size != b.size ? (a.size < b.size ? -1 : 1) : fc_text_compare(a, b);
    return order != 0 ? order : (i > j) - (i < j);
}

/* The sorted positions of the first header with these names; NULL if memory ran out. */
static const uint32_t *first_of_set(fc_cell_orders *orders, fc_names header,
                                    const uint32_t *sorted) {
    fc_buffer key = {0};
    for (size_t i = 0; i < header.count; i++) {
        fc_buffer_append(&key, &header.names[sorted[i]].size, sizeof(size_t));
        fc_append_lowered(&key, header.names[sorted[i]]);
    }
    size_t earlier = orders->sets.count;
    int64_t set = key.failed ? -1 : fc_words_add(&orders->sets, fc_buffer_text(&key));
    fc_buffer_free(&key);
    if (orders->sets.count > earlier) {
        const char *copy = fc_arena_copy(
            &orders->arena, (fc_text){(const char *)sorted, header.count * sizeof *sorted});
        fc_buffer_append(&orders->firsts, &copy, sizeof copy);
    }
    return set < 0 || orders->firsts.failed ? NULL : ((const uint32_t **)orders->firsts.data)[set];
}

bool fc_cell_order(fc_cell_orders *orders, fc_names header, uint32_t *order) {
    uint32_t *sorted = calloc(header.count + 1, sizeof *sorted);
    if (sorted == NULL)
        return false;
    for (uint32_t i = 0; i < header.count; i++)
        sorted[i] = i;
    qsort_r(sorted, header.count, sizeof *sorted, compare_positions, &header);
    const uint32_t *first = first_of_set(orders, header, sorted);
    for (size_t i = 0; first != NULL && i < header.count; i++)
        order[first[i]] = sorted[i];
    free(sorted);
    return first != NULL;
}

void fc_cell_orders_free(fc_cell_orders *orders) {
    fc_words_free(&orders->sets);
    fc_buffer_free(&orders->firsts);
    fc_arena_free(&orders->arena);
}
