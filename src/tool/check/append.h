/* The changes that a trained model can follow: a column or an output has only gained, at its end.
 */
#pragma once

#include "tool/check/meaning.h"

typedef struct {
    const fc_part_meaning *part; /* in the newer spec */
    fc_growth growth;
    uint64_t new_ids;  /* that reach an output, so a model's table needs a row for each */
    const char *moved; /* what has made room, in words; NULL if nothing has */
} fc_append;

/* Where a column's ids end up. */
typedef enum { FC_IDS_UNREAD, FC_IDS_UNSEEN, FC_IDS_HASHED, FC_IDS_OUTPUT } fc_exposure;

/* Raises those of all that the part reads. They are by the nodes' indexes. */
void fc_expose_sources(const fc_part_meaning *part, fc_exposure exposure, fc_exposure *exposures);
/* Whether the part's facts that may grow have done just that. Lack of memory shows in the arena. */
bool fc_find_append(const fc_part_meaning *old, const fc_part_meaning *new,
                    const fc_exposure *exposures, fc_arena *arena, fc_append *append);
/* A column of the output that has grown so that its padding is now an id, or NULL. */
const fc_node *fc_find_overtaken_pad(const fc_output *old, const fc_output *new);
/* What a model must do to follow it. */
void fc_word_append(const fc_append *append, fc_buffer *out);
