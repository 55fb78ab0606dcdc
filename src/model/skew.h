/* Warnings that a field's words may differ between training and serving, or from file to file. */
#pragma once

#include "model/field/signs.h"
#include "model/program.h"

/* For a field whose tally has the sign: words a warning, if one is called for. */
bool fc_word_skew(const fc_program *program, const fc_node *field, fc_sign sign, fc_error *warning);
