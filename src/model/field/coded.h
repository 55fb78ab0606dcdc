/* Words that come as entries of a dictionary are hashed or looked up once for each entry. */
#pragma once

#include "model/field/typed.h"

/* Whether the node is a field whose word is its one cell of the input, as it stands. */
static inline bool fc_may_take_entries(const fc_node *node) {
    return fc_is_field(node) && node->kind == FC_KIND_TEXT && node->cell_count == 1 &&
           fc_field_of(node)->join == NULL && fc_takes_values_as_they_are(fc_field_of(node));
}

/* The entries of the node's words; NULL if they are not a dictionary's. */
static inline const fc_coded *fc_coded_of(const fc_node *node, const fc_batch *batch) {
    if (batch->coded == NULL || !fc_may_take_entries(node))
        return NULL;
    const fc_coded *coded = &batch->coded[batch->slots.of_cells[node->cells[0]]];
    return coded->entries != NULL && (coded->dictionary->is_ascii ||
                                      fc_field_of(node)->normalize == FC_NORMALIZE_NONE)
               ? coded
               : NULL;
}

/* The kernel of a field that has them. */
fc_kernel fc_words_of_entries;
/* The answer for each of the input's words. NULL if memory ran out. */
uint64_t *fc_ask_of_words(const fc_node *input, const fc_value *words, fc_answerer *answer,
                          const void *question, fc_batch *batch);
