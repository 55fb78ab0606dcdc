#include "tensor/dictionary.h"

#include <stdlib.h>

typedef struct fc_answers {
    _Atomic(struct fc_answers *) next;
    const void *asker, *question;
    _Atomic uint64_t numbers[];
} answers;

_Atomic uint64_t *fc_dictionary_answers(fc_dictionary *dictionary, const void *asker,
                                        const void *question) {
    for (_Atomic(answers *) *link = &dictionary->answers;;) {
        answers *found = atomic_load(link);
        if (found == NULL) {
            answers *made = calloc(1, sizeof *made + (dictionary->count + 1) * sizeof(uint64_t));
            if (made == NULL)
                return NULL;
            made->asker = asker;
            made->question = question;
            if (atomic_compare_exchange_strong(link, &found, made))
                return made->numbers;
            free(made);
        }
        if (found->asker == asker && found->question == question)
            return found->numbers;
        link = &found->next;
    }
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
