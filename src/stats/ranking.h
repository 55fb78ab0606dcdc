/* The order of a vocabulary. */
#pragma once

#include "stats/counts.h"

/* Sorts in place by falling count, and ties by bytes or, if the words are int64, by value. */
void fc_rank_words(fc_counted *entries, size_t count, bool are_integers);
