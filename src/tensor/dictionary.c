#include "tensor/dictionary.h"

#include <stdlib.h>

typedef struct fc_answers {
    struct fc_answers *next;
    const void *question;
    atomic_bool are_ready;
    uint64_t numbers[];
} answers;

static void answer_all(const fc_dictionary *dictionary, fc_answerer *answer, fc_simd simd,
                       answers *made) {
    enum { STEP = 256 };
    for (size_t done = 0; done < dictionary->count; done += STEP) {
        fc_text words[STEP];
        const size_t count = FC_MIN(dictionary->count - done, STEP);
        for (size_t i = 0; i < count; i++)
            words[i] = fc_dictionary_word(dictionary, done + i);
        answer(made->question, simd, words, count, made->numbers + done);
    }
    made->are_ready = true;
}

bool fc_dictionary_ask(fc_dictionary *dictionary, fc_answerer *answer, const void *question,
                       fc_simd simd, const uint64_t **numbers) {
    answers *newest = dictionary->answers;
    const answers *found = newest;
    while (found != NULL && found->question != question)
        found = found->next;
    *numbers = found != NULL && found->are_ready ? found->numbers : NULL;
    if (found != NULL)
        return true;
    answers *made = malloc(sizeof *made + dictionary->count * sizeof(uint64_t));
    if (made == NULL)
        return false;
    *made = (answers){newest, question};
    if (!atomic_compare_exchange_strong(&dictionary->answers, &newest, made)) {
        free(made);
        return true;
    }
    answer_all(dictionary, answer, simd, made);
    *numbers = made->numbers;
    return true;
}

void fc_dictionary_free(fc_dictionary *dictionary) {
    if (dictionary == NULL)
        return;
    for (answers *at = dictionary->answers, *next; at != NULL; at = next) {
        next = at->next;
        free(at);
    }
    fc_buffer_free(&dictionary->words);
    free(dictionary->starts);
    free(dictionary);
}
