/* The distinct words of a column that a file stores as their numbers, and what is known of each. */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"

/* Any number of threads may use one. */
typedef struct {
    size_t count; /* its words are entries 1 to `count`, and entry 0 is a null */
    /* Whether all are UTF-8 within the limit, with no blanks around them. Only then are they kept,
     * each with a line end after it, so that they can be looked at as one text. */
    bool has_words;
    fc_buffer words;
    uint32_t *starts;              /* of each entry's, and then the end */
    bool is_ascii, lacks_odd_ends; /* as in a frame */
    _Atomic(struct fc_answers *) answers;
} fc_dictionary;

/* One cell of a batch's rows. */
typedef struct {
    fc_dictionary *dictionary;
    const uint32_t *entries;
} fc_coded;

/* A number for each entry, 0 at first, that is kept for whoever gives the same two keys again. NULL
 * if memory ran out. */
_Atomic uint64_t *fc_dictionary_answers(fc_dictionary *dictionary, const void *asker,
                                        const void *question);
/* Frees the dictionary itself too, unless it is NULL. */
void fc_dictionary_free(fc_dictionary *dictionary);
