/* What to tell a user whose input lacks a name that a program reads. */
#pragma once

#include "model/program.h"

/* The hint of such a message: the nearest of the input's `names` if it is near, and the outputs
 * that can be had from those names. NULL if the arena gives no memory. */
const char *fc_advise_on_absent(const fc_program *program, fc_names names,
                                const fc_nearest *nearest, fc_arena *arena);

/* Fails if one of the input's names is that of a joined cell, so that either might be meant. */
fc_status fc_check_unjoined(const fc_model *model, fc_names names, fc_error *error) FC_CHECKED;
