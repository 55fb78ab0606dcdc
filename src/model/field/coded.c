#include "model/field/coded.h"

#include "model/field/signs.h"

/* Answers are kept with this bit flipped, so that 0 can mean none. The one answer that then reads
 * as none is merely worked out again. */
#define KEPT (UINT64_C(1) << 63)

bool fc_words_of_entries(const fc_node *node, fc_batch *batch, fc_value *value) {
    const fc_coded *coded = fc_coded_of(node, batch);
    const fc_dictionary *dictionary = coded->dictionary;
    fc_text *texts = fc_batch_alloc(batch, batch->rows, sizeof *texts);
    if (texts == NULL)
        return false;
    const char *words = dictionary->words.data;
    for (size_t row = 0, rows = batch->rows; row < rows; row++) {
        const uint32_t *start = &dictionary->starts[coded->entries[row]];
        texts[row] = (fc_text){words + start[0], start[1] - start[0] - 1};
    }
    *value = (fc_value){FC_KIND_TEXT, batch->rows, .texts = texts, .stride = 1};
    if (fc_gives_words(node) && !(dictionary->is_ascii && dictionary->lacks_odd_ends))
        fc_look_for_signs(fc_field_of(node), batch, value);
    return true;
}

/* Fills in the answers that are known, and lists the other rows without a branch. */
static size_t recall(const _Atomic uint64_t *kept, const uint32_t *entries, size_t rows,
                     uint64_t *restrict answers, uint32_t *restrict unknown) {
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        uint64_t known = atomic_load_explicit(&kept[entries[row]], memory_order_relaxed);
        answers[row] = known ^ KEPT;
        unknown[count] = (uint32_t)row;
        count += known == 0;
    }
    return count;
}

uint64_t *fc_ask_of_words(const fc_node *input, const fc_value *words, fc_answerer *answer,
                          const void *question, fc_batch *batch) {
    const fc_coded *coded = fc_coded_of(input, batch);
    uint64_t *answers = fc_batch_alloc(batch, words->count, sizeof *answers);
    if (answers != NULL && coded == NULL)
        answer(question, batch->simd, words->texts, words->count, answers);
    if (answers == NULL || coded == NULL)
        return answers;
    _Atomic uint64_t *kept = fc_dictionary_answers(coded->dictionary, input, question);
    uint32_t *unknown = fc_batch_alloc(batch, words->count, sizeof *unknown);
    batch->arena->out_of_memory |= kept == NULL;
    if (kept == NULL || unknown == NULL)
        return NULL;
    const size_t count = recall(kept, coded->entries, words->count, answers, unknown);
    fc_text *texts = fc_batch_alloc(batch, count, sizeof *texts);
    uint64_t *fresh = fc_batch_alloc(batch, count, sizeof *fresh);
    if (texts == NULL || fresh == NULL)
        return NULL;
    for (size_t i = 0; i < count; i++)
        texts[i] = words->texts[unknown[i]];
    answer(question, batch->simd, texts, count, fresh);
    /* A refusal of memory leaves a field with placeholders, whose answers must not be kept. */
    if (batch->arena->over_limit || batch->arena->out_of_memory)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        answers[unknown[i]] = fresh[i];
        atomic_store_explicit(&kept[coded->entries[unknown[i]]], fresh[i] ^ KEPT,
                              memory_order_relaxed);
    }
    return answers;
}
