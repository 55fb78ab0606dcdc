/* Words that come as entries of a dictionary are hashed or looked up once for each entry. */
#pragma once

#include "model/field/typed.h"

/* Whether the node is a field whose one word depends on one cell of the input alone. */
static inline bool fc_is_one_word(const fc_node *node) {
    return fc_is_field(node) && node->kind == FC_KIND_TEXT && node->cell_count == 1 &&
           fc_field_of(node)->join == NULL && !fc_field_of(node)->is_split;
}

/* The entries of such a field's cell; NULL if it has none. */
static inline const fc_coded *fc_coded_of(const fc_node *node, const fc_batch *batch) {
    if (batch->coded == NULL || !fc_is_one_word(node))
        return NULL;
    const fc_coded *coded = &batch->coded[batch->slots.of_cells[node->cells[0]]];
    return coded->entries != NULL ? coded : NULL;
}

/* Whether the dictionary's words are the field's. The kernel then gives its value. */
static inline bool fc_takes_entries(const fc_node *node, const fc_batch *batch) {
    const fc_coded *coded = fc_coded_of(node, batch);
    return coded != NULL && coded->dictionary->has_words &&
           fc_takes_values_as_they_are(fc_field_of(node)) &&
           (coded->dictionary->is_ascii || fc_field_of(node)->normalize == FC_NORMALIZE_NONE);
}
fc_kernel fc_words_of_entries;

/* Gives a number for each text, which depends on nothing but that and `question`. */
typedef void fc_answerer(const void *question, fc_simd simd, const fc_text *texts, size_t count,
                         uint64_t *answers);
/* The answer for each of the input's words. `question` outlives the job. NULL if memory ran out. */
uint64_t *fc_ask_of_words(const fc_node *input, const fc_value *words, fc_answerer *answer,
                          const void *question, fc_batch *batch);
