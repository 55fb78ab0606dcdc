#include "model/field/coded.h"

#include "model/field/signs.h"

bool fc_words_of_entries(const fc_node *node, fc_batch *batch, fc_value *value) {
    const fc_coded *coded = fc_coded_of(node, batch);
    const fc_dictionary *dictionary = coded->dictionary;
    const uint32_t *entries = coded->entries;
    fc_text *restrict texts = fc_batch_alloc(batch, batch->rows, sizeof *texts);
    if (texts == NULL)
        return false;
    for (size_t row = 0, rows = batch->rows; row < rows; row++)
        texts[row] = fc_dictionary_word(dictionary, entries[row]);
    *value = (fc_value){FC_KIND_TEXT, batch->rows, .texts = texts, .stride = 1};
    if (fc_gives_words(node) && !(dictionary->is_ascii && dictionary->lacks_odd_ends))
        fc_look_for_signs(fc_field_of(node), batch, value);
    return true;
}

uint64_t *fc_ask_of_words(const fc_node *input, const fc_value *words, fc_answerer *answer,
                          const void *question, fc_batch *batch) {
    const fc_coded *coded = fc_coded_of(input, batch);
    const uint64_t *known = NULL;
    if (coded != NULL &&
        !fc_dictionary_ask(coded->dictionary, answer, question, batch->simd, &known)) {
        batch->arena->out_of_memory = true;
        return NULL;
    }
    uint64_t *restrict answers = fc_batch_alloc(batch, words->count, sizeof *answers);
    if (answers != NULL && known == NULL)
        answer(question, batch->simd, words->texts, words->count, answers);
    else if (answers != NULL)
        for (size_t i = 0, count = words->count; i < count; i++)
            answers[i] = known[coded->entries[i]];
    return answers;
}
