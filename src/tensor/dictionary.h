/* The distinct words of a column that a file stores as their numbers, and what is known of each. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "base/cpu.h"

/* Any number of threads may use one. Its words are UTF-8 within the limit, and are trimmed. */
typedef struct {
    size_t count;     /* entry 0 is the empty word of a null */
    fc_buffer words;  /* each with a line end after it, so that all can be looked at as one text */
    uint32_t *starts; /* of each, and then the end */
    bool is_ascii, lacks_odd_ends; /* as in a frame */
    _Atomic(struct fc_answers *) answers;
} fc_dictionary;

static inline fc_text fc_dictionary_word(const fc_dictionary *dictionary, size_t entry) {
    const uint32_t *start = &dictionary->starts[entry];
    return (fc_text){dictionary->words.data + start[0], start[1] - start[0] - 1};
}

/* One cell of a batch's rows. */
typedef struct {
    fc_dictionary *dictionary;
    const uint32_t *entries;
} fc_coded;

/* Gives a number for each text, which depends on nothing but that and `question`. */
typedef void fc_answerer(const void *question, fc_simd simd, const fc_text *texts, size_t count,
                         uint64_t *answers);

/* The answer for each entry, worked out when the question is first asked. It is NULL while another
 * thread is at such work. Returns false if memory ran out. */
bool fc_dictionary_ask(fc_dictionary *dictionary, fc_answerer *answer, const void *question,
                       fc_simd simd, const uint64_t **answers) FC_CHECKED;
/* Frees the dictionary itself too, unless it is NULL. */
void fc_dictionary_free(fc_dictionary *dictionary);
