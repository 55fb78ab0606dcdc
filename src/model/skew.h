/* Signs that typed values differ from the text that a model was trained on. */
#pragma once

#include "model/program.h"

typedef enum { FC_SKEW_BLANKS, FC_SKEW_BOOLS, FC_SKEW_KINDS } fc_skew_kind;

static inline uint64_t fc_skew_count(const fc_tally *tally, fc_skew_kind kind) {
    return kind == FC_SKEW_BLANKS ? tally->padded : tally->bools;
}

/* For a field whose count of that kind is not 0: words a warning, if one is called for. */
bool fc_word_skew(const fc_program *program, const fc_node *field, fc_skew_kind kind,
                  fc_error *warning);
